#include "coordinator/run/launch.hpp"

#include "coordinator/run/take_part.hpp"
#include "partition/cores.hpp"
#include "partition/local_transport.hpp"

namespace trawl {

Checkpoint run_search(const Start& start, const Placement& placement, Watcher& watcher) {
  const cpu_set_t cores = allowed_cores();
  LocalTransport transport(placement.threads != 0 ? placement.threads : share_of_cores(cores, {&cores, 1}));
  return take_part(start, transport, watcher).value();
}

int with_workers(int argc, char** argv, int (*command)(int, char**)) { return command(argc, argv); }

}  // namespace trawl
