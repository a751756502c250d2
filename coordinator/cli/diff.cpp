#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/cli/terminal_watcher.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/protocol_runs.hpp"

namespace trawl {
namespace {

class Diff final : public Command {
 public:
  void declare(Options& options) override {
    options.text({"OLD", "", "The first file"}, old_.path, Options::Times::required);
    options.text({"NEW", "", "The second file, in the same language"}, new_path_, Options::Times::required);
    options.text({"--lang", "NAME", "The language of both, whatever their extensions"}, old_.language);
    declare_resources(options, resources_);
    options.group("Output");
    declare_json(options, json_);
  }

  ExitStatus run() override {
    const std::string& language = language_for(old_).name;
    const std::string& other = language_for({new_path_, old_.language}).name;
    if (language != other) {
      throw InputError(
          fmt::format("{}: error: this is {}, and {} is {}", new_path_, other, old_.path, language));
    }
    if (language == "protocol") return diff_protocols();
    throw InputError(fmt::format("{}: error: diff compares protocols, and this is {}", old_.path, language));
  }

 private:
  ExitStatus diff_protocols() {
    ImportOptions both = old_;
    both.more_paths = {new_path_};
    TerminalWatcher watcher;
    const auto [verdict, reasons, trace, owner] = protocol::compare(both, {resources_, &watcher});
    watcher.clear_line();
    if (verdict == Verdict::holds)
      return answer(ExitStatus::done, {{"equal", true}}, "equal: both have the same traces");
    if (verdict == Verdict::unknown) {
      const std::string reason = joined(reasons, "; ");
      return answer(ExitStatus::unknown, {{"equal", nullptr}, {"reason", reason}}, "unknown: " + reason);
    }
    return answer(ExitStatus::violated, {{"equal", false}, {"only_in", owner}, {"trace", trace}},
                  fmt::format("different: only {} has the trace\n  {}", one_line(owner),
                              trace.empty() ? "NULL" : joined(trace, " ; ")));
  }

  [[nodiscard]] ExitStatus answer(ExitStatus status, const Json& json, const std::string& text) const {
    fmt::print("{}", json_ ? json_text(json) : text + '\n');
    return status;
  }

  ImportOptions old_;
  std::string new_path_;
  Resources resources_;
  bool json_ = false;
};

}  // namespace

NamedCommand diff_command() {
  return {"diff", "Tell whether two protocols have the same traces", std::make_unique<Diff>()};
}

}  // namespace trawl
