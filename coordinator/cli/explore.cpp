#include "coordinator/cli/run_command.hpp"
#include "coordinator/cli/shared_options.hpp"

namespace trawl {
namespace {

class Explore final : public RunCommand {
 public:
  void declare(Options& options) override {
    declare_model(options, request_.import);
    declare_search(options, request_);
    options.group("Hit-or-Jump");
    options.texts(
        {"--through", "WHAT", "Seek a path through a transition, state, message or condition; repeatable"},
        request_.route.waypoints);
    options.flag("--any-order", "Pass them in any order, not as given", request_.route.any_order);
    options.count({"--jump-height", "N", "Look N steps ahead before each jump (default: 5)"},
                  request_.jump.height, 1, 10'000);
    options.count({"--jump-width", "N", "Go on from the N best states (default: 2)"}, request_.jump.width, 1,
                  10'000);
    options.count({"--jump-trials", "N", "Give up after N jumps without a gain (default: 1000)"},
                  request_.jump.trials, 1, INT32_MAX);
    declare_run(options);
  }

 private:
  RunReport drive(const Session& session) override { return start_run(request_, session); }

  Request request_{.command = "explore"};
};

}  // namespace

NamedCommand explore_command() {
  return {"explore", "Build the whole state graph, and report counts and coverage",
          std::make_unique<Explore>()};
}

}  // namespace trawl
