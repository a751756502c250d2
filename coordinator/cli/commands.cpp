#include "coordinator/cli/command.hpp"

namespace trawl {

NamedCommand check_command();
NamedCommand explore_command();
NamedCommand resume_command();
NamedCommand replay_command();
NamedCommand simulate_command();
NamedCommand query_command();
NamedCommand export_command();
NamedCommand info_command();
NamedCommand runs_command();
NamedCommand clean_command();
NamedCommand campaign_command();
NamedCommand serve_command();
NamedCommand env_command();
NamedCommand extract_command();
NamedCommand diff_command();
NamedCommand testgen_command();
NamedCommand workflow_command();
NamedCommand verdict_command();
NamedCommand project_command();
NamedCommand reference_command();

std::vector<NamedCommand> all_commands() {
  std::vector<NamedCommand> commands;
  for (const auto make : {
           check_command,    explore_command,  resume_command,  replay_command,  simulate_command,
           query_command,    export_command,   info_command,    runs_command,    clean_command,
           campaign_command, serve_command,    env_command,     extract_command, diff_command,
           testgen_command,  workflow_command, verdict_command, project_command, reference_command,
       }) {
    commands.push_back(make());
  }
  return commands;
}

}  // namespace trawl
