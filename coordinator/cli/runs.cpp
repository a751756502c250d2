#include <fmt/core.h>

#include "common/errors.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/export/inventory_reports.hpp"

namespace trawl {
namespace {

class Runs final : public Command {
 public:
  void declare(Options& options) override {
    options.text(
        {"ACTION", "", "list (the default), or show: one run's searches and workers, live if it runs"},
        action_);
    options.text({"RUN", "", "The name or number of the run to show (default: the latest)"}, name_);
    declare_store(options, store_);
    declare_json(options, json_);
  }

  ExitStatus run() override {
    if (action_ == "show") {
      const RunEntry entry = describe_run(RunFolder::open(store_, name_));
      fmt::print("{}", json_ ? run_json(entry) : run_text(entry));
    } else if (action_ == "list" && name_.empty()) {
      list();
    } else {
      throw InputError("trawl: error: write `trawl runs` for the list, or `trawl runs show RUN`");
    }
    return ExitStatus::done;
  }

 private:
  void list() const {
    std::vector<RunEntry> entries;
    std::uint64_t bytes = 0;
    for (const RunFolder& run : RunFolder::list(store_))
      bytes += entries.emplace_back(describe_run(run)).bytes;
    fmt::print("{}", json_             ? runs_json(entries)
                     : entries.empty() ? "There are no runs in " + store_ + ".\n"
                                       : runs_text(entries));
    if (const std::string notice = size_notice(store_, bytes); !notice.empty())
      fmt::print(stderr, "{}\n", notice);
  }

  std::string action_ = "list";
  std::string name_;
  std::string store_ = default_store;
  bool json_ = false;
};

}  // namespace

NamedCommand runs_command() {
  return {"runs", "List the stored runs, or show one", std::make_unique<Runs>()};
}

}  // namespace trawl
