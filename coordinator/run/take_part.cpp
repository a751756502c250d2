#include "coordinator/run/take_part.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "coordinator/run/conductor.hpp"
#include "coordinator/run/memory_budget.hpp"
#include "coordinator/run/stopwatch.hpp"
#include "storage/search_folder.hpp"
#include "worker/reuse/old_steps.hpp"
#include "worker/search/run_lanes.hpp"

namespace trawl {
namespace {

void publish(const SearchFolder& folder, const Progress& progress) {
  try {
    folder.publish(progress);
  } catch (const Failure&) {
    // No reason to end the search. If the disk is full, the next block of nodes will say so.
  }
}

Checkpoint coordinate(const Start& start, Transport& transport, Watcher& watcher) {
  using Seconds = std::chrono::duration<double>;
  constexpr double progress_interval = 0.25;
  const SearchFolder folder(start.folder);
  Conductor conductor(start, transport, [&](const Checkpoint& checkpoint) { folder.commit(checkpoint); });
  const Stopwatch stopwatch;
  try {
    for (double shown = 0;;) {
      const double now = stopwatch.seconds();
      if (watcher.wants_stop()) conductor.interrupt();
      const double due = conductor.work(now);
      if (conductor.result()) return *conductor.result();
      if (now - shown >= progress_interval) {
        const Progress progress = conductor.progress();
        watcher.show(progress);
        publish(folder, progress);
        shown = now;
      }
      transport.wait(transport.topology().coordinator(),
                     std::chrono::ceil<std::chrono::microseconds>(Seconds(due - now)));
    }
  } catch (...) {
    conductor.dismiss();
    throw;
  }
}

}  // namespace

std::optional<Checkpoint> take_part(const Start& start, Transport& transport, Watcher& watcher) {
  const Topology& topology = transport.topology();
  const std::uint32_t worker = transport.worker();
  const std::uint32_t lanes = topology.first_lane[worker + 1] - topology.first_lane[worker];
  const auto store = create_node_database(std::filesystem::path(start.folder) / database_name(start, worker),
                                          record_format(start.job));
  const StepperFactory steppers(start.job.model, start.job.options.merge, start.budget.native);
  std::size_t lane_bytes = lane_memory(start.budget.memory, lanes, topology.workers_here,
                                       record_format(start.job).node.symbolic());
  const OldSteps old_steps(start, lanes * lane_bytes / 16);
  lane_bytes -= old_steps.index_bytes() / lanes;

  std::optional<Checkpoint> result;
  run_lanes({start, transport, steppers, *store, lane_bytes, &old_steps}, [&] {
    if (worker == 0) result = coordinate(start, transport, watcher);
  });
  if (result && !result->resumable()) SearchFolder(start.folder).discard_graph();
  return result;
}

}  // namespace trawl
