#pragma once

#include <memory>

#include "coordinator/cli/options.hpp"

namespace trawl {

enum class ExitStatus : std::uint8_t { done = 0, violated = 1, bad_input = 2, unknown = 3, failed = 4 };

/// One word after `trawl`. To add one, write a file with its class, and list it in `commands.cpp`.
class Command {
 public:
  virtual ~Command() = default;

  /// Binds the command's options to its own members.
  virtual void declare(Options& options) = 0;

  /// Throws InputError or Failure.
  virtual ExitStatus run() = 0;
};

struct NamedCommand {
  std::string name;
  std::string summary;
  std::unique_ptr<Command> command;
};

/// In the order of `trawl --help`.
std::vector<NamedCommand> all_commands();

}  // namespace trawl
