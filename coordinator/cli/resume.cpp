#include "coordinator/cli/run_command.hpp"

namespace trawl {
namespace {

class Resume final : public RunCommand {
 public:
  void declare(Options& options) override {
    options.text({"RUN", "", "The name or folder of a run (default: the latest in the store)"}, name_);
    declare_run(options);
  }

 private:
  RunReport drive(const Session& session) override { return resume_run(name_, session); }

  std::string name_;
};

}  // namespace

NamedCommand resume_command() {
  return {"resume", "Go on with a run from its last checkpoint", std::make_unique<Resume>()};
}

}  // namespace trawl
