#include <algorithm>

#include "worker/reuse/lockstep.hpp"

namespace trawl {
namespace {

bool is_identity(const std::vector<std::uint32_t>& partners, std::size_t count) {
  for (std::uint32_t i = 0; i < partners.size(); ++i) {
    if (partners[i] != unpaired && partners[i] != i) return false;
  }
  return partners.size() == count;
}

/// Whether all but the step is the same too. It spoils the marks of `lockstep`.
bool same_search(const Job& earlier, const Job& job, Lockstep& lockstep) {
  const Model& a = earlier.model;
  const Model& b = job.model;
  lockstep.walk(a.init, b.init);
  const auto same_predicate = [&](const Predicate& x, const Predicate& y) {
    return lockstep.same(x.condition, y.condition);
  };
  const auto same_kind = [](const Site& x, const Site& y) { return x.kind == y.kind && x.key == y.key; };
  return !lockstep.parted() && earlier.options == job.options && a.recurrence == b.recurrence &&
         std::ranges::equal(a.predicates, b.predicates, same_predicate) &&
         std::ranges::equal(a.sites, b.sites, same_kind) &&
         is_identity(lockstep.result().sites, b.sites.size()) &&
         is_identity(lockstep.result().transitions, b.transitions.size());
}

}  // namespace

Alignment align(const Job& earlier, const Job& job) {
  const Translated before(earlier);
  const Translated now(job);
  const Renaming renaming(earlier.model, job.model);
  if (std::string obstacle = difference_in_nodes(before, now, renaming); !obstacle.empty())
    return {std::move(obstacle)};
  Lockstep lockstep(before, now, renaming);
  if (!lockstep.same_site(earlier.model.deadlock, job.model.deadlock))
    return {"only one of the searches looks for deadlocks"};
  lockstep.walk(earlier.model.step, job.model.step);
  if (!lockstep.same(earlier.model.valid_end, job.model.valid_end)) lockstep.mark(deadlock_region);
  Alignment alignment{.steps = lockstep.result()};
  alignment.steps.written_alike = written_alike(before, now, renaming);
  alignment.identical = alignment.steps.written_alike && same_search(earlier, job, lockstep);
  return alignment;
}

}  // namespace trawl
