#include <fmt/core.h>

#include <cstdio>
#include <thread>

#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/cli/terminal_watcher.hpp"
#include "coordinator/dashboard/site.hpp"

namespace trawl {
namespace {

class Serve final : public Command {
 public:
  void declare(Options& options) override {
    options.text({"FILE", "", "A campaign or a model to check (default: only show the stored runs)"},
                 given_.path);
    options.count({"--port", "N", "The port on 127.0.0.1 (default: a free one)"}, port_, 0, UINT16_MAX);
    options.flag("--paused", "Check nothing until Start is pressed", paused_);
    declare_reading(options, given_);
    declare_resources(options, resources_);
  }

  ExitStatus run() override {
    TerminalWatcher watcher;
    std::optional<campaign::Runner> runner;
    if (!given_.path.empty()) runner.emplace(given_, resources_, watcher);
    if (runner && paused_) runner->order(campaign::Runner::Order::stop, "");
    dashboard::Site site(runner ? &*runner : nullptr, resources_.store);
    const dashboard::Server server(port_, [&](const dashboard::Query& query) { return site.answer(query); });
    watcher.begin("");
    fmt::print("{}\n", server.address());
    std::fflush(stdout);
    watcher.tell("Open that address in a browser. Ctrl-C ends the server.");
    if (runner) runner->watch([&](const campaign::Board& /*board*/) { watcher.clear_line(); });
    while (!watcher.wants_stop()) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return ExitStatus::done;
  }

 private:
  ImportOptions given_;
  Resources resources_;
  std::uint16_t port_ = 0;
  bool paused_ = false;
};

}  // namespace

NamedCommand serve_command() {
  return {"serve", "Show a campaign and the stored runs in a browser, live", std::make_unique<Serve>()};
}

}  // namespace trawl
