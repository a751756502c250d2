#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/cli/terminal_watcher.hpp"
#include "coordinator/export/diff_report.hpp"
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
    options.texts({"-D", "NAME[=VALUE]", "Define a macro in both"}, old_.defines);
    options.texts({"-I", "DIR", "Look for included files there"}, old_.include_folders);
    options.group("Search for the impact and for a run that differs");
    options.count({"--depth", "N", "Follow no run for more than N steps"}, limits_.depth, 0, max_depth_bound);
    options.count({"--max-nodes", "N", "Store at most N states in each search (default: 100000)"},
                  limits_.nodes, 1, unlimited);
    options.choice({"--merge", "none|equal", "Whether a path ends at a state met before (default: equal)"},
                   merge_);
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
    constexpr double default_seconds = 10;
    limits_.tree = merge_ == "none";
    ImportOptions new_version = old_;
    new_version.path = new_path_;
    const double seconds = resources_.budget.seconds > 0 ? resources_.budget.seconds : default_seconds;
    const ModelDiff diff = diff_models(old_, new_version, limits_, seconds);
    fmt::print("{}", json_ ? diff_json(diff) : diff_text(diff));
    return diff.comparison.same() ? ExitStatus::done : ExitStatus::violated;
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
  DiffLimits limits_;
  std::string merge_;
  bool json_ = false;
};

}  // namespace

NamedCommand diff_command() {
  return {"diff", "Tell what has changed between two versions of a model", std::make_unique<Diff>()};
}

}  // namespace trawl
