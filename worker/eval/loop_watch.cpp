#include "worker/eval/loop_watch.hpp"

#include <algorithm>
#include <map>

namespace trawl {
namespace {

constexpr std::uint32_t max_calls = 10'000'000;
/// Shorter paths are the rule, and pay nothing.
constexpr std::uint32_t first_watched_call = 8;
/// Past any of these, a loop that adds guards is taken to have no bound: the untried alternatives of a path,
/// its guards, and the rounds that add one over all paths of the step.
constexpr std::size_t max_forks = 500;
constexpr std::size_t max_guards = 2000;
constexpr std::uint32_t max_split_rounds = 200'000;
/// From then on long paths are cut, and all are after this many more rounds.
constexpr std::uint32_t max_short_split_rounds = 10'000;
/// How many cells an endless step may hash before it is given up, counting each context as at least 64.
constexpr std::size_t max_followed_cells = 50'000'000;

}  // namespace

void LoopWatch::begin_step() {
  kept_.count = UINT32_MAX;
  splits_ = store_.splits();
  split_rounds_ = 0;
  first_guard_ = store_.path.size();
  if (endless_) followed_ = {};
  endless_ = exhausted_ = unbounded_ = false;
}

LoopWatch::Verdict LoopWatch::enter(const Call& call) {
  exhausted_ |= call.crowded;
  if (exhausted_) return Verdict::too_long;
  if (call.count > max_calls) {
    exhausted_ = true;
    return Verdict::too_long;
  }
  if (const Verdict verdict = compare_with_kept(call); verdict != Verdict::go_on) {
    endless_ |= !call.probing;
    return verdict;
  }
  if (splits_too_often(call)) return Verdict::too_many_splits;
  return endless_ && !call.probing ? follow_once(call) : Verdict::go_on;
}

LoopWatch::Verdict LoopWatch::compare_with_kept(const Call& call) {
  if (call.count < first_watched_call) return Verdict::go_on;
  const bool same_path = call.count > kept_.count;  // Else the step has backed up past the copy.
  if (same_path && call.place == kept_.place && store_.path.size() == kept_path_) {
    if (has_kept_cells()) return Verdict::endless;
    // A replay must find a loop endless that the search found so without the unknowns that nothing reads.
    if (store_.recording && can_have_kept_cells()) return Verdict::can_be_endless;
  }
  if (same_path && call.count - kept_.count < distance_) return Verdict::go_on;
  distance_ = same_path ? 2 * distance_ : first_watched_call;
  kept_ = call;
  kept_cells_ = store_.cells;
  kept_path_ = store_.path.size();
  kept_symbols_ = store_.symbols;
  return Verdict::go_on;
}

bool LoopWatch::has_kept_cells() {
  const auto& cells = store_.cells;
  if (cells.empty()) return true;
  if (cells[differing_cell_] != kept_cells_[differing_cell_]) return false;
  const auto difference = std::ranges::mismatch(cells, kept_cells_).in1;
  if (difference == cells.end()) return true;
  differing_cell_ = difference - cells.begin();
  return false;
}

// The path has not grown, so nothing constrains the unknowns made since the copy.
bool LoopWatch::can_have_kept_cells() const {
  if (store_.symbols == kept_symbols_) return false;
  std::map<std::uint32_t, Value> taken_for;
  return std::ranges::equal(store_.cells, kept_cells_, [&](Value now, Value kept) {
    if (!now.is_symbol() || now.number() < kept_symbols_) return now == kept;
    return kept.is_symbol() && kept.sort() == now.sort() &&
           taken_for.try_emplace(now.number(), kept).first->second == kept;
  });
}

bool LoopWatch::splits_too_often(const Call& call) {
  if (splits_ == store_.splits()) return false;
  splits_ = store_.splits();
  ++split_rounds_;
  if (!unbounded_) {
    unbounded_ = call.forks > max_forks || store_.path.size() > first_guard_ + max_guards ||
                 split_rounds_ > max_split_rounds;
    if (!unbounded_) return false;
    split_rounds_ = 0;
  }
  return call.count >= first_watched_call || split_rounds_ > max_short_split_rounds;
}

// A clash of hashes can only lose outcomes of a step that is reported anyway.
LoopWatch::Verdict LoopWatch::follow_once(const Call& call) {
  std::uint64_t hash = reinterpret_cast<std::uintptr_t>(call.place.first) ^ call.place.second << 40;
  for (const auto* values : {&store_.cells, &store_.path}) {
    for (const Value value : *values) hash = (hash ^ hash >> 32 ^ value.hash()) * 0x9E3779B97F4A7C15;
  }
  exhausted_ = followed_.size() * (store_.cells.size() + 64) > max_followed_cells;
  return followed_.insert(hash).second ? Verdict::go_on : Verdict::repeated;
}

}  // namespace trawl
