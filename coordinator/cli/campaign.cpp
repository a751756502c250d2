#include <fmt/core.h>

#include <cstdio>

#include "coordinator/campaign/reports.hpp"
#include "coordinator/campaign/runner.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/cli/terminal_watcher.hpp"
#include "coordinator/export/output_file.hpp"

namespace trawl {
namespace {

using campaign::Board;

ExitStatus exit_status(const Board& board) {
  if (!board.error.empty()) return ExitStatus::bad_input;
  if (board.verdict() == Verdict::holds) return ExitStatus::done;
  if (board.verdict() == Verdict::violated) return ExitStatus::violated;
  const auto failed = [&](const campaign::Check& check) { return !board[check].failure.empty(); };
  return std::ranges::any_of(board.list->checks, failed) ? ExitStatus::failed : ExitStatus::unknown;
}

class Campaign final : public Command {
 public:
  void declare(Options& options) override {
    options.text({"FILE", "", "A campaign in TOML, or a model with properties of its own"}, given_.path,
                 Options::Times::required);
    options.texts({"MORE", "", "Further protocols, which are composed with the first"}, given_.more_paths);
    declare_reading(options, given_);
    options.group("Campaign");
    options.flag("--watch", "Stay, and check again whatever an edit affects", watch_);
    options.flag("--afresh", "Check everything again, whatever is known", afresh_);
    options.flag("--history", "Search nothing; show when each property broke and was mended", history_);
    declare_resources(options, resources_);
    options.group("Output");
    declare_json(options, json_);
    options.text({"--html", "FILE", "Write a report with every counterexample, as one file"}, html_);
    options.text({"--junit", "FILE", "Write JUnit XML"}, junit_);
  }

  ExitStatus run() override {
    for (const std::string& path : {html_, junit_}) {
      if (!path.empty()) require_writable(path);
    }
    TerminalWatcher watcher;
    campaign::Runner runner(given_, resources_, watcher);
    if (afresh_) runner.order(campaign::Runner::Order::again, "");
    const auto rested = [&](const Board& board) {
      watcher.clear_line();
      report(board);
    };
    if (history_) {
      report(runner.board());
      return ExitStatus::done;
    }
    watcher.begin("");
    if (watch_) {
      runner.watch(rested);
    } else {
      runner.run();
      rested(runner.board());
    }
    return exit_status(runner.board());
  }

 private:
  void report(const Board& board) const {
    if (!html_.empty()) write_output(html_, board_html(board));
    if (!junit_.empty()) write_output(junit_, board_junit(board));
    fmt::print("{}", json_ ? board_json(board) : history_ ? history_text(board) : board_text(board));
    std::fflush(stdout);
  }

  ImportOptions given_;
  Resources resources_;
  bool watch_ = false;
  bool afresh_ = false;
  bool history_ = false;
  bool json_ = false;
  std::string html_;
  std::string junit_;
};

}  // namespace

NamedCommand campaign_command() {
  return {"campaign", "Check many properties in widening rounds, and keep the results",
          std::make_unique<Campaign>()};
}

}  // namespace trawl
