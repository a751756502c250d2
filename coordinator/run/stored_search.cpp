#include "coordinator/run/stored_search.hpp"

#include "common/errors.hpp"

namespace trawl {

StoredSearch::StoredSearch(const StoredRun& run) {
  const std::string prefix = "error: run " + run.folder().name();
  if (!run.record().request.route.waypoints.empty()) {
    throw InputError(prefix + " has no stored states, since Hit-or-Jump keeps none");
  }
  const SearchFolder search = run.folder().search(0);
  std::optional<Checkpoint> latest = search.has_job() ? search.latest() : std::nullopt;
  if (!latest) throw InputError(prefix + " ended before its first checkpoint; resume it first");
  folder = search.path();
  job = search.job();
  last = std::move(*latest);
}

}  // namespace trawl
