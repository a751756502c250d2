#pragma once

#include "coordinator/cli/command.hpp"
#include "coordinator/run/driver.hpp"

namespace trawl {

/// A command that starts or resumes a run, shows its progress, and prints its report.
class RunCommand : public Command {
 public:
  ExitStatus run() final;

 protected:
  /// Declares the options on resources and output.
  void declare_run(Options& options);
  virtual RunReport drive(const Session& session) = 0;

 private:
  Resources resources_;
  bool json_ = false;
  bool coverage_ = false;
  std::string lcov_;
};

}  // namespace trawl
