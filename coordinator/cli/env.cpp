#include <fmt/core.h>

#include <filesystem>

#include "common/errors.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/cli/terminal_watcher.hpp"
#include "coordinator/export/environment/environments.hpp"
#include "coordinator/export/output_file.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/import/protocol/environment.hpp"
#include "coordinator/import/protocol/ports.hpp"
#include "coordinator/run/protocol_runs.hpp"

namespace trawl {
namespace {

using protocol::Component;
using protocol::Shrunk;
using protocol::TermPtr;

constexpr std::uint64_t most_printed = 1'000'000;
constexpr std::uint64_t most_in_a_program = 500;

class Env final : public Command {
 public:
  void declare(Options& options) override {
    options.text({"FRAME", "", "A frame protocol, or an architecture"}, import_.path,
                 Options::Times::required);
    options.text({"--component", "PATH", "Whose frame in an architecture (default: the root's)"}, component_);
    options.text({"--lang", "NAME", "The language, whatever the extension"}, import_.language);
    options.texts({"-D", "NAME[=VALUE]", "Define a macro for the implementation"}, import_.defines);
    options.texts({"-I", "DIR", "Look for its included files there"}, import_.include_folders);
    options.flag("--full", "Only invert the frame; do not shrink it", full_);
    options.count({"--alternative", "N", "One alternative of the shrunk environment, from 0"}, alternative_,
                  0, unlimited - 1);
    options.group("Output");
    options.choice({"--format", "bp|promela|c|java|bandera|values",
                    "A protocol (default), a driver, assumptions or value sets"},
                   format_);
    options.text({"-o,--output", "PATH", "A file instead of standard output; for java, a folder"}, output_);
    options.text({"--class", "NAME", "The component's Java class (default: its name and Impl)"}, class_);
    declare_store(options, resources_.store);
  }

  ExitStatus run() override {
    if (full_ && alternative_ != unlimited)
      throw InputError("trawl: error: --full has no alternatives to pick from");
    if (format_ == "java" && output_.empty())
      throw InputError("trawl: error: --format java writes several files; name a folder with --output");
    if (format_ != "java" && !output_.empty()) require_writable(output_);
    const Component root = protocol::read_architecture(sources_, import_);
    const Component& component = chosen(root);
    const TermPtr full = protocol::full_environment(sources_, component.frame);
    if (format_ == "values") return print(value_sets(root, component));
    if (format_ == "bp") return print(protocol_text(full));
    const TermPtr environment =
        protocol::combine(protocol::Term::Kind::alternative, alternatives(full), full->position);
    if (format_ == "bandera") return print(protocol::bandera_assumptions(sources_, *environment));
    const protocol::Driver driver{sources_, component, environment,
                                  protocol::signatures_of(component, import_, sources_),
                                  protocol::prototypes_of(component, import_, sources_)};
    if (format_ == "c") return print(protocol::c_driver(driver));
    return format_ == "java" ? write_java(driver) : print(protocol::promela_driver(driver));
  }

 private:
  [[nodiscard]] const Component& chosen(const Component& root) const {
    std::vector<std::string> paths;
    for (const Component* component : protocol::all_components(root)) {
      if (!component->frame) continue;
      if (component->path == (component_.empty() ? root.path : component_)) return *component;
      paths.push_back(component->path);
    }
    throw InputError(
        fmt::format("{}: error: name one of these with --component: {}", import_.path, joined(paths, ", ")));
  }

  /// The numbers of the alternatives that were asked for: from the first up to the second.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> range(const Shrunk& shrunk,
                                                              std::uint64_t most) const {
    if (alternative_ < shrunk.count) return {alternative_, alternative_ + 1};
    if (alternative_ == unlimited && shrunk.count <= most) return {0, shrunk.count};
    throw InputError(fmt::format(
        "{}: error: the shrunk environment has {}{}; pick an --alternative from 0 to {}, or --full",
        import_.path, counted(shrunk.count, "alternative"),
        alternative_ == unlimited ? fmt::format(", and the limit for this format is {}", grouped(most)) : "",
        shrunk.count - 1));
  }

  [[nodiscard]] protocol::Terms alternatives(const TermPtr& full) const {
    if (full_) return {full};
    const protocol::ShrunkPtr shrunk = protocol::shrink(full);
    protocol::Terms terms;
    for (auto [number, end] = range(*shrunk, most_in_a_program); number < end; ++number)
      terms.push_back(shrunk->alternative(number));
    return terms;
  }

  [[nodiscard]] std::string protocol_text(const TermPtr& full) const {
    if (full_) return text_of(*full) + '\n';
    const protocol::ShrunkPtr shrunk = protocol::shrink(full);
    const auto [first, end] =
        range(*shrunk,
              std::min(most_printed, 20 * most_printed / (shrunk->alternative(shrunk->count - 1)->size + 1)));
    std::string text =
        fmt::format("# Shrunk to {}. An error that they find is real; finding none proves nothing.\n",
                    counted(shrunk->count, "alternative"));
    if (protocol::hides_reactions(full))
      text = "# Not shrunk: the component may answer one call in the ways of several branches.\n";
    for (std::uint64_t number = first; number < end; ++number) {
      text += fmt::format("{} {}  # {}\n", number == first ? ' ' : '+', text_of(*shrunk->alternative(number)),
                          number);
    }
    return text;
  }

  [[nodiscard]] std::string value_sets(const Component& root, const Component& component) const {
    TerminalWatcher watcher;
    const protocol::Suggestion suggestion =
        protocol::suggest_values(import_, sources_, component, {resources_, &watcher});
    watcher.clear_line();
    std::string text = fmt::format(
        "# These values reach {} of {} transitions and branches{}.\n", suggestion.reached, suggestion.paths,
        suggestion.reached == suggestion.paths ? ""
        : suggestion.complete                  ? "; no values reach the others"
                                               : "; the search was cut short, so others may be reachable");
    std::string table = &component == &root ? "" : "components.";
    for (const char c : &component == &root ? "" : component.path + '.')
      table += c == '.' ? ".components." : std::string(1, c);
    if (!table.empty()) table.erase(table.rfind("components."));
    for (const auto& [method, sets] : suggestion.values) {
      text += fmt::format("\n[{}values.{}]\n", table, method);
      for (const auto& [type, values] : sets)
        text += fmt::format("{} = [{}]\n", name_of(type), joined(values, ", "));
    }
    return text;
  }

  [[nodiscard]] ExitStatus write_java(const protocol::Driver& driver) const {
    std::string name = class_.empty() ? driver.component.name + "Impl" : class_;
    if (class_.empty()) name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
    const auto files = protocol::java_driver(driver, name);
    std::error_code ignored;  // `require_writable` says what is wrong.
    std::filesystem::create_directories(output_, ignored);
    // An interface may have the name of a file that the user wrote.
    for (const auto& [file, text] : files) {
      const std::string path = std::filesystem::path(output_) / file;
      require_writable(path);
      Sources old;
      const auto known = old.open(path);
      if (known && !old[*known].text.empty() &&
          !old[*known].text.starts_with(text.substr(0, text.find('\n')))) {
        throw InputError(
            fmt::format("{}: error: trawl did not write this file, and will not replace it", path));
      }
    }
    for (const auto& [file, text] : files) {
      const std::string path = std::filesystem::path(output_) / file;
      write_output(path, text);
      fmt::print("{}\n", path);
    }
    return ExitStatus::done;
  }

  [[nodiscard]] ExitStatus print(const std::string& text) const {
    output_.empty() ? fmt::print("{}", text) : write_output(output_, text);
    return ExitStatus::done;
  }

  ImportOptions import_;
  Sources sources_;
  std::string component_;
  bool full_ = false;
  std::uint64_t alternative_ = unlimited;
  std::string format_ = "bp";
  std::string output_;
  std::string class_;
  Resources resources_;
};

}  // namespace

NamedCommand env_command() {
  return {"env", "Generate the environment of a frame protocol", std::make_unique<Env>()};
}

}  // namespace trawl
