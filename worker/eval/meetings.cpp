// Keeping the paths of children as ways, and merging them.
#include "worker/eval/meetings.hpp"

#include <algorithm>
#include <utility>

#include "worker/eval/interpreter.hpp"

namespace trawl {
namespace {

/// Each level of nesting takes native stack.
constexpr std::uint32_t max_depth = 500;
constexpr std::uint32_t max_rounds = 1000;
/// Matching compares every two groups.
constexpr std::size_t max_groups = 20'000;
constexpr std::size_t max_pooled = 8'000'000;

}  // namespace

Meetings::Meetings(const Model& model, const CellMap& map, Terms& terms, Store& store,
                   Interpreter& interpreter)
    : model_(model),
      map_(map),
      terms_(terms),
      store_(store),
      interpreter_(interpreter),
      has_multicast_(
          std::ranges::any_of(model.links, [](const Link& link) { return link.kind != Link::Kind::pair; })) {}

void Meetings::clear() {
  ways_.clear();
  writes_.clear();
  values_.clear();
  notes_.clear();
  returns_.clear();
  parties_.clear();
  ids_.clear();
  lists_.used = meetings_.used = 0;
  overflowed_ = false;
}

Meetings::Ids& Meetings::new_ids(std::size_t size, std::uint32_t value) {
  Ids& list = lists_.take();
  list.clear();
  if (size > 0) list.resize(size, value);
  return list;
}

bool Meetings::overflows(const Meeting& meeting) {
  const std::size_t pooled = 4 * (ways_.size() + lists_.used) + writes_.size() + values_.size() +
                             notes_.size() + returns_.size() + ids_.size();
  overflowed_ |= pooled > max_pooled || meeting.groups.size() > meeting.singles + max_groups;
  return overflowed_;
}

[[gnu::flatten]] const Meetings::Ids& Meetings::gather(const Instruction& at) {
  Meeting& meeting = meetings_.take();
  meeting.at = &at;
  meeting.enclosed = collecting();
  meeting.groups.clear();
  meeting.singles = 0;
  overflowed_ = overflows(meeting) || depth_ >= max_depth;

  Ids& ways = new_ids();
  for (std::uint32_t child = 0; child < at.count && !overflowed_; ++child) {
    explore(at.targets[child], {}, {store_.mark(), &ways, child, 0, 0});
  }
  const bool parallel = at.stmt->kind == StmtKind::together || at.id == 1;
  Ids& results = new_ids();
  for (const std::uint32_t way : ways) {
    if (!parallel && !waits(way)) {
      results.push_back(way);
      continue;
    }
    ++meeting.singles;
    add_group(meeting, append(ids_, std::array{way}));
  }
  close(meeting, 0);

  for (const Group& group : meeting.groups) {
    if (group.way != no_way && (!parallel || ending(group.way) != PathEnd::done))
      results.push_back(group.way);
  }
  if (parallel) combine(meeting, results);
  if (overflowed_) {
    interpreter_.note_cut("a parallel step is too large");
    ways_.emplace_back().ending = PathEnd::dropped;
    results.push_back(ways_.size() - 1);
  }
  return results;
}

void Meetings::explore(const Instruction* from, Slice returns, const Collector& collector) {
  const Collector* const outer = std::exchange(collector_, &collector);
  ++depth_;
  interpreter_.explore(from, {returns_.data() + returns.begin, returns.size()});
  --depth_;
  collector_ = outer;
}

std::uint32_t Meetings::capture(Mark base) {
  Way& way = ways_.back();
  way.writes.begin = writes_.size();
  store_.for_each_change(
      base, [&](Change change) { writes_.emplace_back(change.cell, change.old, store_.cells[change.cell]); });
  way.writes.end = writes_.size();
  way.path = append(values_, std::span(store_.path).subspan(base.path));
  way.log = append(notes_, std::span(store_.log).subspan(base.log));
  return ways_.size() - 1;
}

[[gnu::flatten]] void Meetings::collect(const Collector& collector) {
  Way& kept = ways_.back();
  if (collector.rounds > max_rounds) {
    interpreter_.note_cut("a step has too many rendezvous");
    kept = {.ending = PathEnd::dropped};
  }
  kept.child = collector.child;
  kept.rounds = collector.rounds;
  capture(collector.base);
  // Which paths a resumed way has may depend on the order of matches, so its contents count too.
  kept.lineage = mix(collector.lineage, collector.rounds == 0 ? ways_.size() : collector.ways->size());
  if (collector.rounds > 0) {
    for (auto i = kept.path.begin; i < kept.path.end; ++i)
      kept.lineage = mix(kept.lineage, values_[i].hash());
    for (auto i = kept.writes.begin; i < kept.writes.end; ++i) {
      kept.lineage = mix(kept.lineage + writes_[i].cell, writes_[i].value.hash());
    }
  }
  collector.ways->push_back(ways_.size() - 1);
}

void Meetings::keep(PathEnd ending) {
  ways_.emplace_back().ending = ending;
  collect(*collector_);
}

[[gnu::flatten]] void Meetings::keep_waiting(const Instruction& at, std::span<const Value> values,
                                             Returns returns) {
  const auto self = static_cast<std::uint32_t>(ways_.size());
  Way& way = ways_.emplace_back();
  way.at = &at;
  way.returns = append(returns_, returns);
  way.values = append(values_, values);
  way.leaves = append(ids_, std::array{self});
  collect(*collector_);
}

void Meetings::keep_inner(std::uint32_t inner_way, Returns returns) {
  ways_.push_back(ways_[inner_way]);
  ways_.back().returns = append(returns_, returns);
  collect(*collector_);
}

void Meetings::append_log(const Way& way) {
  for (auto i = way.log.begin; i < way.log.end; ++i) store_.log.push_back(notes_[i]);
}

[[gnu::flatten]] void Meetings::apply(std::uint32_t id) {
  const Way& way = ways_[id];
  for (auto i = way.writes.begin; i < way.writes.end; ++i) store_.set(writes_[i].cell, writes_[i].value);
  for (auto i = way.path.begin; i < way.path.end; ++i) store_.path.push_back(values_[i]);
  append_log(way);
}

bool Meetings::join_paths(Slice members) {
  Value joint = Value::boolean(true);
  std::uint32_t guarded = 0;
  for (const std::uint32_t member : ids(members)) {
    const Slice path = ways_[member].path;
    if (path.size() == 0) continue;
    joint = terms_.both(joint, terms_.conjunction({values_.data() + path.begin, path.size()}));
    ++guarded;
  }
  // One way's guards were found feasible when it ran, unless a match has added more since.
  if (guarded > 1 || resuming_ > 0) return store_.assume(joint);
  store_.add(joint);
  return true;
}

bool Meetings::join_writes(const Way& way) {
  for (auto i = way.writes.begin; i < way.writes.end; ++i) {
    const auto [cell, old, value] = writes_[i];
    const Value other = store_.cells[cell];
    if (other == old || other == value || cell >= map_.state_cells) {
      store_.set(cell, value);
      continue;
    }
    // Terms that differ may still be equal, or leave the cell as it was.
    const Sort sort = model_.variables[map_.variable[cell]].sort;
    const Value kept = terms_.equal(other, old, sort);
    const std::array agreement{kept, terms_.equal(value, old, sort), terms_.equal(value, other, sort)};
    if (!store_.assume(terms_.disjunction(agreement))) return false;
    store_.set(cell, terms_.conditional(kept, value, other, sort));
  }
  return true;
}

// The way that a group is to the outside, or `no_way` if its members clash, or wait and nobody else can come.
std::uint32_t Meetings::merge(const Meeting& meeting, Slice members) {
  PathEnd worst = PathEnd::done;
  bool waiting = false;
  for (const std::uint32_t member : ids(members)) {
    worst = std::max(worst, ending(member));
    waiting |= waits(member);
  }
  waiting &= worst == PathEnd::done;
  if (waiting && !meeting.enclosed) return no_way;
  if (!waiting && members.size() == 1) return ids_[members.begin];

  const Mark base = store_.mark();
  bool feasible = join_paths(members);
  Way& merged = ways_.emplace_back();
  merged.ending = worst;
  if (waiting) {
    merged.at = meeting.at;
    merged.inner = &meeting;
    merged.members = members;
    Ids& leaves = new_ids();
    for (const std::uint32_t member : ids(members)) append(leaves, ids(ways_[member].leaves));
    merged.leaves = append(ids_, leaves);
  } else {
    for (const bool faulted : {false, true}) {  // A fault is the last entry of a log.
      for (const std::uint32_t member : ids(members)) {
        if ((ending(member) == PathEnd::faulted) != faulted) continue;
        feasible = feasible && (merged.ending >= PathEnd::faulted || join_writes(ways_[member]));
        append_log(ways_[member]);
      }
    }
  }
  const std::uint32_t result = feasible ? capture(base) : no_way;
  store_.undo(base);
  return result;
}

}  // namespace trawl
