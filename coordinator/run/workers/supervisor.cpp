#include "coordinator/run/workers/supervisor.hpp"

#include <fmt/core.h>

#include "common/wire/search_codec.hpp"
#include "coordinator/run/stopwatch.hpp"
#include "coordinator/run/workers/attempt.hpp"
#include "coordinator/run/workers/orders.hpp"
#include "storage/sealed_file.hpp"
#include "storage/search_folder.hpp"

namespace trawl {
namespace {

constexpr int most_relaunches = 100;
constexpr int most_relaunches_from_one_checkpoint = 8;

/// Empty if the search ran to its end, else what went wrong. No worker is left when it returns.
std::optional<std::string> launch(const Start& start, const Placement& placement, Watcher& watcher) {
  const SearchFolder folder(start.folder);
  folder.await_workers_gone();
  remove_path(folder.path() / stop_file);
  write_sealed(folder.path() / start_file, encode(start).words(), Durability::cached);
  auto mishap = attempt_search(folder, placement, watcher);
  folder.await_workers_gone();
  remove_path(folder.path() / start_file);
  return mishap;
}

}  // namespace

Checkpoint supervise_workers(const Start& start, const Placement& placement, Watcher& watcher) {
  const SearchFolder folder(start.folder);
  const Stopwatch stopwatch;
  Start next = start;
  for (int relaunches = 0, fruitless = 0;; ++relaunches, ++fruitless) {
    const std::optional<std::string> mishap = launch(next, placement, watcher);
    std::optional<Checkpoint> latest = folder.latest();
    if (latest && (!next.from || latest->number > next.from->number)) {
      if (latest->ending != Ending::running) return std::move(*latest);
      next.from = std::move(latest);
      fruitless = 0;
    }

    const double seconds_left = start.budget.seconds - stopwatch.seconds();
    const bool timed = start.budget.seconds > 0;
    // Workers that are stopped while they still load a checkpoint commit no other.
    if (next.from && (watcher.wants_stop() || (timed && seconds_left <= 0))) {
      if (mishap) watcher.tell(*mishap + "; stopping at the last checkpoint");
      next.from->ending = Ending::interrupted;
      return std::move(*next.from);
    }
    if (!mishap) throw Failure(fmt::format("the workers' last checkpoint is not in {}", start.folder));
    if (relaunches == most_relaunches || fruitless == most_relaunches_from_one_checkpoint) {
      throw Failure(fmt::format("gave up after {} relaunches: {}", relaunches, *mishap));
    }
    if (timed) next.budget.seconds = std::max(seconds_left, 1e-3);
    watcher.tell(fmt::format("{}; relaunching from {}", *mishap,
                             next.from ? fmt::format("checkpoint {}", next.from->number) : "the start"));
  }
}

}  // namespace trawl
