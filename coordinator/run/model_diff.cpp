#include "coordinator/run/model_diff.hpp"

#include "coordinator/run/stopwatch.hpp"
#include "worker/search/sample.hpp"

namespace trawl {
namespace {

/// Imports it again with as much room as a brief sample of its runs needs.
void make_room(Model& model, ImportOptions& options) {
  constexpr int most_rounds = 8;
  for (int round = 0; round < most_rounds; ++round) {
    const std::vector<std::uint32_t> keys = sample_outgrowth(model, true);
    if (keys.empty()) break;
    options.outgrown.insert(options.outgrown.end(), keys.begin(), keys.end());
    model = import_model(options);
  }
}

}  // namespace

ModelDiff diff_models(ImportOptions old_version, ImportOptions new_version, DiffLimits limits,
                      double seconds) {
  ModelDiff diff{import_model(old_version), import_model(new_version)};
  const auto compare = [&] {
    adopt_instance_names(diff.old_model, diff.new_model);
    diff.comparison = compare_models(diff.old_model, diff.new_model);
  };
  compare();
  if (diff.comparison.same()) return diff;
  // Both get the same room, or else the room would look like an edit.
  make_room(diff.old_model, old_version);
  new_version.outgrown = old_version.outgrown;
  if (!new_version.outgrown.empty()) diff.new_model = import_model(new_version);
  make_room(diff.new_model, new_version);
  if (!new_version.outgrown.empty()) {
    old_version.outgrown = new_version.outgrown;
    diff.old_model = import_model(old_version);
    compare();
  }

  const Stopwatch stopwatch;
  double share = 0.25;
  limits.must_stop = [&, told = limits.must_stop] { return stopwatch.seconds() > share * seconds || told(); };
  std::vector<TransitionId> new_changes = diff.comparison.added;
  std::vector<TransitionId> old_changes = diff.comparison.removed;
  for (const TransitionId id : diff.comparison.edited) {
    new_changes.push_back(id);
    old_changes.push_back(diff.comparison.former[index_of(id)]);
  }
  diff.impact = impact_of(diff.new_model, new_changes, limits);
  share = 0.5;
  const Impact before = old_changes.empty() ? Impact{} : impact_of(diff.old_model, old_changes, limits);
  if (before.share() > diff.impact.share()) diff.impact = before;
  share = 1;
  diff.distinction = distinguish(diff.old_model, diff.new_model, limits);
  return diff;
}

}  // namespace trawl
