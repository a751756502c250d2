#include "coordinator/run/launch.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdlib>

#include "common/deep_stack.hpp"
#include "common/errors.hpp"
#include "coordinator/run/take_part.hpp"
#include "coordinator/run/workers/errand.hpp"
#include "coordinator/run/workers/orders.hpp"
#include "coordinator/run/workers/rank.hpp"
#include "coordinator/run/workers/supervisor.hpp"
#include "partition/cores.hpp"
#include "partition/local_transport.hpp"
#include "partition/mpi/job.hpp"
#include "storage/search_folder.hpp"

namespace trawl {

Checkpoint run_search(const Start& start, const Placement& placement, Watcher& watcher) {
  if (mpi::joined()) {
    if (!placement.hostfile.empty() || (placement.workers != 0 && placement.workers != mpi::ranks())) {
      watcher.tell(fmt::format("the workers are the {} ranks of this job", mpi::ranks()));
    }
    return lead_ranks(start, placement.threads, watcher);
  }
  if (placement.workers > 1 || !placement.hostfile.empty())
    return supervise_workers(start, placement, watcher);

  const cpu_set_t cores = allowed_cores();
  LocalTransport transport(placement.threads != 0 ? placement.threads : share_of_cores(cores, {&cores, 1}));
  return take_part(start, transport, watcher).value();
}

Checkpoint search(Job job, const std::string& folder, const Placement& placement, const Budget& budget) {
  if (job.model.init == none<StmtId> || job.model.step == none<StmtId>)
    throw Failure("a model needs both `init` and `step` to be searched");
  const Start start{std::filesystem::absolute(folder) / "search-0", std::move(job), std::nullopt, budget};
  SearchFolder(start.folder).create(start.job);
  Watcher nobody;
  return run_search(start, placement, nobody);
}

int with_workers(int argc, char** argv, int (*command)(int, char**)) {
  deepen_main_stack();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files then fails a write, as a full disk does.
  if (argc == 4 && std::string_view(argv[1]) == worker_flag) {
    return serve_launcher(argv[2], std::strtoul(argv[3], nullptr, 10));
  }
  if (argc == 4 && std::string_view(argv[1]) == errand_flag) return serve_job(argc, argv, lead_errand);
  return mpi::started_among_ranks() ? serve_job(argc, argv, command) : command(argc, argv);
}

}  // namespace trawl
