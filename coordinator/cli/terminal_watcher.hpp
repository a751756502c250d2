#pragma once

#include "coordinator/run/driver.hpp"

namespace trawl {

/// Shows a run on standard error, and turns Ctrl-C, SIGTERM and SIGUSR1 into a request to stop once the
/// first search has begun. A second Ctrl-C ends the process.
class TerminalWatcher final : public RunWatcher {
 public:
  TerminalWatcher();
  ~TerminalWatcher() override { clear_line(); }

  void begin(const std::string& property) override;
  void show(const Progress& progress) override;
  void tell(const std::string& message) override;
  bool wants_stop() override;

  void clear_line();

 private:
  bool on_terminal_;
  bool line_shown_ = false;
  std::string property_;
  Progress sampled_;
  double rate_ = 0;
  double stalled_told_at_ = 0;
};

}  // namespace trawl
