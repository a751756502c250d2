#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/inventory.hpp"

namespace trawl {
namespace {

class Clean final : public Command {
 public:
  void declare(Options& options) override {
    options.texts({"RUN", "", "The runs to remove, with their traces (default: every finished one)"}, names_);
    options.flag("--all", "Also remove the runs that could be resumed", all_);
    options.flag("--dry-run", "Say what would go, and remove nothing", dry_run_);
    declare_store(options, store_);
    declare_json(options, json_);
  }

  ExitStatus run() override {
    std::vector<std::string> kept;
    std::vector<std::string> removed;
    std::uint64_t bytes = 0;
    for (RunFolder& run : chosen(kept)) {
      bytes += run.bytes();
      removed.push_back(run.name());
      if (!dry_run_) run.remove();
    }
    if (json_) {
      fmt::print("{}",
                 json_text({{"removed", removed}, {"kept", kept}, {"bytes", bytes}, {"dry_run", dry_run_}}));
      return ExitStatus::done;
    }
    fmt::print("{} {}, {}{}{}\n", dry_run_ ? "Would remove" : "Removed", counted(removed.size(), "run"),
               size_text(bytes), removed.empty() ? "" : ": ", one_line(joined(removed, ", "), 400));
    if (!kept.empty()) {
      fmt::print("Kept, as {}: {}\n",
                 all_ ? "running" : "running or unfinished (--all removes the unfinished)",
                 one_line(joined(kept, ", "), 400));
    }
    return ExitStatus::done;
  }

 private:
  // Named runs are all taken first, so that a mistyped name or a run in use removes nothing.
  std::vector<RunFolder> chosen(std::vector<std::string>& kept) const {
    std::vector<RunFolder> runs;
    for (const std::string& name : names_) {
      RunFolder run = RunFolder::open(store_, name);
      if (std::ranges::count(runs, run.path(), &RunFolder::path) == 0)
        runs.emplace_back(std::move(run)).take();
    }
    if (!names_.empty()) return runs;
    for (RunFolder& run : RunFolder::list(store_)) {
      const RunState state = describe_run(run).state;
      if (state == RunState::finished || state == RunState::repeated ||
          (all_ && state != RunState::running)) {
        runs.push_back(std::move(run));
      } else {
        kept.push_back(run.name());
      }
    }
    return runs;
  }

  std::vector<std::string> names_;
  std::string store_ = default_store;
  bool all_ = false;
  bool dry_run_ = false;
  bool json_ = false;
};

}  // namespace

NamedCommand clean_command() { return {"clean", "Remove stored runs", std::make_unique<Clean>()}; }

}  // namespace trawl
