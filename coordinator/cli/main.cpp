#include "coordinator/cli/command_line.hpp"
#include "coordinator/run/launch.hpp"

int main(int argc, char** argv) { return trawl::with_workers(argc, argv, trawl::run_command_line); }
