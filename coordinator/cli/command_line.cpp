#include "coordinator/cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <numeric>

#include "common/errors.hpp"
#include "coordinator/cli/command.hpp"

namespace trawl {
namespace {

class ParserOptions final : public Options {
 public:
  explicit ParserOptions(CLI::App& parser) : parser_(&parser) {}

  void group(const std::string& title) override { group_ = title; }

  void flag(const std::string& name, const std::string& help, bool& target, bool value) override {
    const auto set = [&target, value] { target = value; };
    parser_->add_flag_callback(name, set, help)->group(group_);
  }

  void add(const OptionName& name, Times times, Reader reader) override {
    const CLI::callback_t read_all = [name = name.name, reader = std::move(reader)](const auto& texts) {
      try {
        for (const std::string& text : texts) {
          if (name.starts_with('-') && text.starts_with("--"))
            throw InputError("it lacks its value before " + text);
          reader(text);
        }
      } catch (const InputError& error) {
        throw InputError(fmt::format("trawl: error: {}: {}", name, error.what()));
      }
      return true;
    };
    using Policy = CLI::MultiOptionPolicy;
    parser_->add_option(name.name, read_all, name.help)
        ->type_name(name.placeholder)
        ->expected(times == Times::any && !name.name.starts_with('-') ? -1 : 1)
        ->required(times == Times::required)
        ->multi_option_policy(times == Times::any ? Policy::TakeAll : Policy::TakeLast)
        ->group(group_);
  }

 private:
  CLI::App* parser_;
  std::string group_ = "Options";
};

/// The fewest letters to insert, delete or replace.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

/// Empty if `word` is no slip for any of the names.
std::string suggestion(const std::string& word, const std::vector<std::string>& names) {
  const auto distance = [&](const std::string& name) { return edit_distance(word, name); };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (nearest == names.end() || distance(*nearest) > std::min<std::size_t>(2, word.size() / 3)) return "";
  return fmt::format("; did you mean {}?", *nearest);
}

std::string no_such_command(const CLI::App& parser, const std::string& word) {
  if (word.starts_with('-')) return "write the command first, and its options after it";
  std::vector<std::string> names;
  for (const CLI::App* command : parser.get_subcommands({})) names.push_back(command->get_name());
  const bool is_file = std::filesystem::path(word).has_extension();
  return fmt::format("'{}' is not a command{}", word,
                     is_file ? "; to check a model, write: trawl check " + word : suggestion(word, names));
}

std::string no_such_option(const CLI::App& parser, const CLI::App& command, const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  const std::string cause = fmt::format("{} has no option {}", command.get_name(), name);
  std::vector<std::string> owners;
  for (const CLI::App* other : parser.get_subcommands({})) {
    if (other->get_option_no_throw(name) != nullptr) owners.push_back(other->get_name());
  }
  if (!owners.empty()) return fmt::format("{}; it belongs to {}", cause, fmt::join(owners, ", "));
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& own : option->get_lnames()) names.push_back("--" + own);
  }
  const std::string hint = suggestion(name, names);
  if (!hint.empty() || name.starts_with("--")) return cause + hint;
  return cause + "; the manual's page on Promela translates the flags of Spin";
}

/// A word that the parser did not know is the likelier cause than what it then found missing.
[[noreturn]] void refuse_usage(const CLI::App& parser, const std::string& first_word, std::string cause) {
  const auto chosen = parser.get_subcommands();
  if (chosen.empty() || chosen[0]->get_name() != first_word) {
    throw InputError(
        fmt::format("trawl: error: {}\nSee 'trawl --help'.", no_such_command(parser, first_word)));
  }
  const std::vector<std::string> unknown = chosen[0]->remaining();
  const auto option = std::ranges::find_if(
      unknown, [](const std::string& word) { return word.starts_with('-') && word != "-" && word != "--"; });
  if (option != unknown.end()) cause = no_such_option(parser, *chosen[0], *option);
  throw InputError(fmt::format("trawl: error: {}\nSee 'trawl {} --help'.", cause, first_word));
}

ExitStatus parse_and_run(int argc, char** argv) {
  CLI::App parser("trawl checks and explores models of concurrent systems.", "trawl");
  parser.get_formatter()->column_width(32);
  parser.get_formatter()->label("SUBCOMMAND", "COMMAND");
  parser.get_formatter()->label("Positionals", "Arguments");
  parser.get_formatter()->label("REQUIRED", "(required)");
  parser.set_version_flag("--version", "trawl " TRAWL_VERSION);
  parser.require_subcommand(0, 1);
  parser.footer("Exit status: 0 holds or done, 1 violated, 2 bad input or usage, 3 unknown, 4 failure.");
  const std::vector<NamedCommand> commands = all_commands();
  for (const NamedCommand& entry : commands) {
    ParserOptions options(*parser.add_subcommand(entry.name, entry.summary)->group("Commands"));
    entry.command->declare(options);
  }
  std::vector<std::string> words(argv + 1, argv + argc);
  if (words.empty()) throw InputError(parser.help());
  if (words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  try {
    parser.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    parser.exit(request);
    return ExitStatus::done;
  } catch (const CLI::ParseError& error) {
    refuse_usage(parser, words[0], error.what());
  }
  for (const NamedCommand& entry : commands) {
    if (parser.got_subcommand(entry.name)) return entry.command->run();
  }
  throw InputError(parser.help());
}

ExitStatus run_and_report(int argc, char** argv) {
  try {
    const ExitStatus status = parse_and_run(argc, argv);
    if (std::fflush(stdout) == 0) return status;
    fmt::print(stderr, "trawl: cannot write the output: {}\n", std::strerror(errno));
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    fmt::print(stderr, "{}{}\n", message.starts_with("error: ") ? "trawl: " : "", message);
    return ExitStatus::bad_input;
  } catch (const std::bad_alloc&) {
    std::fputs("trawl: out of memory\n", stderr);
  } catch (const std::exception& error) {
    fmt::print(stderr, "trawl: {}\n", error.what());
  }
  return ExitStatus::failed;
}

}  // namespace

int run_command_line(int argc, char** argv) { return static_cast<int>(run_and_report(argc, argv)); }

}  // namespace trawl
