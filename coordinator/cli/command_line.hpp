#pragma once

namespace trawl {

/// Runs the command that the arguments name, prints any error, and returns the exit status.
int run_command_line(int argc, char** argv);

}  // namespace trawl
