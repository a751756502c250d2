#include "coordinator/cli/run_command.hpp"
#include "coordinator/cli/shared_options.hpp"

namespace trawl {
namespace {

class Explore final : public RunCommand {
 public:
  void declare(Options& options) override {
    declare_model(options, request_.import);
    declare_search(options, request_);
    declare_route(options, request_);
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
