#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "storage/files.hpp"

namespace trawl {

struct CommandLine {
  /// The first is the program, which is looked up in PATH. No shell sees them.
  std::vector<std::string> arguments;
  /// NAME=VALUE, for the names that the environment does not have.
  std::vector<std::string> default_environment;
};

/// A program that runs out of the terminal's reach, and dies with the thread that started it.
class ChildProcess {
 public:
  /// If the program cannot be run, the child says why and exits with status 127.
  explicit ChildProcess(const CommandLine& command);
  /// Asks it to end, and kills it if it does not.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// The whole lines that it has written to either stream. Waits up to `most` for some.
  std::vector<std::string> read_lines(std::chrono::milliseconds most);

  /// As `waitpid` gives it; empty while the child runs.
  std::optional<int> status();

 private:
  bool ends_within(std::chrono::milliseconds patience);

  pid_t id_ = 0;
  Descriptor output_;
  std::string unfinished_line_;
  std::optional<int> status_;
};

}  // namespace trawl
