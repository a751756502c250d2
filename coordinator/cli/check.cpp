#include "coordinator/cli/run_command.hpp"
#include "coordinator/cli/shared_options.hpp"

namespace trawl {
namespace {

class Check final : public RunCommand {
 public:
  void declare(Options& options) override {
    declare_model(options, request_.import);
    declare_search(options, request_);
    options.group("Properties");
    options.flag("--keep-going", "Find each distinct violation, not only the first", request_.keep_going);
    declare_run(options);
  }

 private:
  RunReport drive(const Session& session) override { return start_run(request_, session); }

  Request request_{.command = "check"};
};

}  // namespace

NamedCommand check_command() {
  return {"check", "Decide safety and every property that the model states", std::make_unique<Check>()};
}

}  // namespace trawl
