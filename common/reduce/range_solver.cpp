#include "common/reduce/range_solver.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "common/model/walk.hpp"

namespace trawl {
namespace {

constexpr std::size_t max_lodgers = 48;
constexpr std::uint32_t largest_inlined = 24;
constexpr int max_depth = 200;
/// An interval grows exactly at first, then to thresholds, and at last to all that is declared.
constexpr int exact_growths = 3;
constexpr int max_growths = 20;
constexpr std::array<std::int64_t, 11> common_thresholds{-32768, -128, -1, 0, 1, 3, 7, 15, 63, 255, 65535};

}  // namespace

RangeSolver::RangeSolver(const Model& model, Slots& slots, const std::vector<bool>& pinned,
                         const std::vector<MachineId>& homes)
    : Intervals(model, slots),
      pinned_(pinned),
      homes_(slots.size(), none<MachineId>),
      ranks_(slots.size()),
      lodgers_(model.machines.size()),
      anywhere_(slots.size()),
      readers_(slots.size()),
      assigned_(model.variables.size(), no_values) {
  for (const bool scalars : {true, false}) {
    for (Slot slot = 0; slot < homes.size(); ++slot) {
      const Variable& variable = model.variables[slots.variable(slot)];
      if (homes[slot] == none<MachineId> || pinned[slot] || variable.dimensions.empty() != scalars) continue;
      std::vector<Slot>& lodgers = lodgers_[index_of(homes[slot])];
      if (variable.role == Role::control || variable.role == Role::scratch || lodgers.size() == max_lodgers)
        continue;
      homes_[slot] = homes[slot];
      ranks_[slot] = lodgers.size();
      lodgers.push_back(slot);
    }
  }
  for (const MachineId id : model.machines.ids()) {
    const std::vector<Location>& locations = model.machines[id].locations;
    places_.emplace_back(locations.size());
    first_moves_.push_back(units_.size());
    for (std::uint32_t at = 0; at < locations.size(); ++at) units_.push_back({locations[at].moves, id, at});
  }
  find_thresholds();
  find_units();
}

/// A variable is likely to stop near a constant with which it is compared.
void RangeSolver::find_thresholds() {
  thresholds_.resize(model().variables.size());
  for (const Expr& expr : model().exprs) {
    if (expr.op < Op::equal || expr.op > Op::less_equal) continue;
    for (const int side : {0, 1}) {
      const Expr& load = model().exprs[expr.operands[side]];
      const Expr& limit = model().exprs[expr.operands[1 - side]];
      if (load.op != Op::load || limit.op != Op::constant ||
          !Range{INT32_MIN, INT32_MAX}.contains(limit.value))
        continue;
      std::vector<std::int64_t>& own = thresholds_[index_of(load.variable)];
      own.insert(own.end(), {limit.value - 1, limit.value, limit.value + 1});
    }
  }
  for (std::vector<std::int64_t>& own : thresholds_) {
    own.insert(own.end(), common_thresholds.begin(), common_thresholds.end());
    std::ranges::sort(own);
  }
}

void RangeSolver::find_units() {
  std::vector<std::uint32_t> uses(model().stmts.size());
  for (const StmtId id : reachable_statements(model(), {model().init, model().step})) {
    for (const StmtId child : model().stmts[id].children) ++uses[index_of(child)];
  }
  std::vector<std::uint32_t> sizes;
  for (const Stmt& stmt : model().stmts) {
    std::uint32_t size = 1;
    for (const StmtId child : stmt.children)
      size = std::min(size + sizes[index_of(child)], largest_inlined + 1);
    is_unit_.push_back(size > largest_inlined && uses[sizes.size()] > 1);
    sizes.push_back(size);
  }
}

void RangeSolver::start_from_zero() {
  for (Growing& value : anywhere_) value.range = {0, 0};
  for (std::vector<Place>& places : places_) {
    for (Place& place : places) place.reached = true;
  }
}

void RangeSolver::start_after(RangeSolver& earlier) {
  for (Slot slot = 0; slot < slots().size(); ++slot) {
    anywhere_[slot].range =
        slots().role(slot) == Role::scratch ? Range{0, 0} : earlier.value_of(slot, earlier.outcomes_);
  }
  for (const MachineId machine : model().machines.ids()) {
    const Slot control = slots().control(machine);
    const Range starts = std::exchange(anywhere_[control].range, declared(control));
    for (std::int64_t location = starts.low; location <= starts.high; ++location) {
      places_[index_of(machine)][location].reached = true;
      for (const Slot slot : lodgers_[index_of(machine)]) record(slot, location, anywhere_[slot].range);
    }
  }
}

void RangeSolver::solve(const std::vector<StmtId>& roots) {
  for (const StmtId root : roots) {
    units_.push_back({.body = root, .root = true, .before = {}});
    enqueue(units_.size() - 1);
  }
  // A root spans the whole model, so it waits until its parts are stable.
  while (!queue_.empty() || !waiting_roots_.empty()) {
    std::deque<std::uint32_t>& queue = queue_.empty() ? waiting_roots_ : queue_;
    current_ = queue.front();
    queue.pop_front();
    run_unit(current_);
  }
  current_ = none_running;
}

Range RangeSolver::recorded(Slot slot, const Facts& facts) {
  if (pinned_[slot]) return declared(slot);
  const MachineId home = homes_[slot];
  const Fact* control = home == none<MachineId> ? nullptr : facts.find(slots().control(home));
  if (control == nullptr || control->range.low != control->range.high) {
    watch(readers_[slot]);
    return anywhere_[slot].range;
  }
  Place& place = places_[index_of(home)][control->range.low];
  watch(place.readers);
  return place.values.empty() ? no_values : place.values[ranks_[slot]].range;
}

Range RangeSolver::widened(Slot slot, Range old, Range range, int growths) const {
  if (growths < exact_growths || is_empty(old)) return range;
  const std::vector<std::int64_t>& stops = thresholds_[index_of(slots().variable(slot))];
  if (range.high > old.high) {
    const auto stop = std::ranges::lower_bound(stops, range.high);
    range.high = stop == stops.end() || growths >= max_growths ? INT64_MAX : *stop;
  }
  if (range.low < old.low) {
    const auto stop = std::ranges::upper_bound(stops, range.low);
    range.low = stop == stops.begin() || growths >= max_growths ? INT64_MIN : *(stop - 1);
  }
  return meet(range, declared(slot));
}

bool RangeSolver::grow(Slot slot, Growing& value, Range range) {
  if (value.range.join(range) == value.range) return false;
  value.range = widened(slot, value.range, value.range.join(range), value.growths);
  value.growths += value.growths < max_growths;
  return true;
}

bool RangeSolver::grow(Facts& known, std::uint8_t& growths, const Facts& facts) {
  Facts joined = known;
  joined.join(facts);
  spend(joined.known.size());
  if (joined == known) return false;
  for (Fact& fact : joined.known) {
    const Fact* old = known.find(fact.slot);
    // Many slots share this count, so it is given more time.
    if (old != nullptr) fact.range = widened(fact.slot, old->range, fact.range, growths / 2);
  }
  growths += growths < 2 * max_growths;
  known = std::move(joined);
  return true;
}

void RangeSolver::watch(Readers& readers) const {
  if (current_ != none_running && (readers.empty() || readers.back() != current_))
    readers.push_back(current_);
}

void RangeSolver::wake(Readers& readers) {
  for (const std::uint32_t unit : readers) enqueue(unit);
  readers.clear();
}

void RangeSolver::enqueue(std::uint32_t unit) {
  if (!std::exchange(units_[unit].queued, true))
    (units_[unit].root ? waiting_roots_ : queue_).push_back(unit);
}

void RangeSolver::run_unit(std::uint32_t id) {
  Unit& unit = units_[id];
  unit.queued = false;
  if (unit.machine != none<MachineId>) {
    Place& place = places_[index_of(unit.machine)][unit.location];
    if (!place.reached) return watch(place.readers);
  }
  Facts facts = unit.before;
  written_ = unit.writes;
  if (unit.body != none<StmtId>) execute(model().stmts[unit.body], facts);
  if (unit.root) return finish(facts);
  if (unit.machine != none<MachineId>) record_pending(unit.machine, facts);
  spend(written_.size());
  std::ranges::sort(written_);
  written_.erase(std::unique(written_.begin(), written_.end()), written_.end());
  std::erase_if(facts.known,
                [&](const Fact& fact) { return !std::ranges::binary_search(written_, fact.slot); });
  const bool writes_more = written_.size() > unit.writes.size();
  if (writes_more) {
    // Earlier facts said nothing of the new slots. The paths that gave them were just run again.
    unit.writes = written_;
    unit.after = Facts::unreached();
  }
  if (grow(unit.after, unit.growths_after, facts)) wake(unit.readers);
}

/// The caller keeps its own facts about the slots that the unit does not write.
void RangeSolver::enter(std::uint32_t id, Facts& facts) {
  Unit& unit = units_[id];
  if (grow(unit.before, unit.growths_before, facts)) enqueue(id);
  watch(unit.readers);
  facts.reached = unit.after.reached;
  if (!facts.reached) return;
  spend(unit.writes.size());
  std::erase_if(facts.known,
                [&](const Fact& fact) { return std::ranges::binary_search(unit.writes, fact.slot); });
  for (const Fact& fact : unit.after.known) facts.set(fact);
  if (!units_[current_].root) written_.insert(written_.end(), unit.writes.begin(), unit.writes.end());
}

std::uint32_t RangeSolver::unit_of(StmtId body) {
  const auto [entry, added] = unit_ids_.try_emplace(body, units_.size());
  if (added) units_.push_back({body});
  return entry->second;
}

void RangeSolver::visit(StmtId id, Facts& facts) {
  if (!facts.reached) return;
  if (is_unit_[index_of(id)] || depth_ == max_depth) return enter(unit_of(id), facts);
  ++depth_;
  execute(model().stmts[id], facts);
  --depth_;
}

void RangeSolver::execute(const Stmt& stmt, Facts& facts) {
  spend(1);
  switch (stmt.kind) {
    case StmtKind::assume: return assume(stmt.exprs[0], true, facts);
    case StmtKind::assign:
    case StmtKind::fresh: {
      const MachineId moved = slots().moved_by(stmt);
      if (moved != none<MachineId>) return go(moved, slots().destination(stmt), facts);
      const Range range = stmt.kind == StmtKind::assign ? value(stmt.exprs[0], facts) : Range{};
      return store(target(VarId{stmt.id}, written_index(stmt), facts), range, facts);
    }
    case StmtKind::accept:
      for (const Span span : slots().writes(stmt)) store(span, {}, facts);
      return;
    case StmtKind::stop: finish(facts); [[fallthrough]];
    case StmtKind::fault: facts = Facts::unreached(); return;
    case StmtKind::call: return enter(unit_of(model().routines[RoutineId{stmt.id}].body), facts);
    case StmtKind::run: return run_machine(MachineId{stmt.id}, facts);
    case StmtKind::choice:
    case StmtKind::branch:
    case StmtKind::select:
    case StmtKind::or_else:
    case StmtKind::prefer:
    case StmtKind::probe:
    case StmtKind::together:
    case StmtKind::meet: return alternatives(stmt, facts);
    default:
      for (const ExprId expr : stmt.exprs) value(expr, facts);
      for (const StmtId child : stmt.children) visit(child, facts);
  }
}

/// After a merge too, each cell has the value that one of the children left in it.
void RangeSolver::alternatives(const Stmt& stmt, Facts& facts) {
  Facts result = merges(stmt) && stmt.children.empty() ? facts : Facts::unreached();
  for (std::size_t i = 0; i < stmt.children.size(); ++i) {
    spend(1 + facts.known.size() + result.known.size());
    Facts inside = facts;
    if (stmt.kind == StmtKind::branch) assume(stmt.exprs[0], i == 0, inside);
    if (stmt.kind == StmtKind::select) {
      Range keys = i < stmt.keys.size() ? Range{stmt.keys[i], stmt.keys[i]} : value(stmt.exprs[0], facts);
      if (i == stmt.keys.size()) {
        while (!is_empty(keys) && std::ranges::binary_search(stmt.keys, keys.low)) ++keys.low;
        while (!is_empty(keys) && std::ranges::binary_search(stmt.keys, keys.high)) --keys.high;
      }
      restrict(stmt.exprs[0], keys, inside);
    }
    visit(stmt.children[i], inside);
    if (const MachineId chosen = slots().switched_on(stmt); chosen != none<MachineId>)
      record_pending(chosen, inside);
    if (stmt.kind != StmtKind::probe || i > 0) result.join(inside);
  }
  facts = std::move(result);
}

void RangeSolver::run_machine(MachineId machine, Facts& facts) {
  const Slot control = slots().control(machine);
  const Range locations = value_of(control, facts);
  Facts result = Facts::unreached();
  for (std::int64_t location = locations.low; location <= locations.high; ++location) {
    spend(1 + facts.known.size() + result.known.size());
    Facts inside = facts;
    inside.set({control, {location, location}});
    enter(first_moves_[index_of(machine)] + location, inside);
    result.join(inside);
  }
  facts = std::move(result);
}

void RangeSolver::store(Span span, Range range, Facts& facts) {
  if (span.first != span.last) range = meet(range, declared(span.first));
  if (span.first == span.last || is_empty(range)) facts = Facts::unreached();
  if (!facts.reached) return;
  Range& assigned = assigned_[index_of(slots().variable(span.first))];
  assigned = assigned.join(range);
  for (const Slot slot : span) {
    if (grow(slot, anywhere_[slot], range)) wake(readers_[slot]);
    written_.push_back(slot);
    const bool pending = homes_[slot] != none<MachineId>;
    if (span.exact) {
      facts.set({slot, range, pending});
    } else if (pending || facts.find(slot) != nullptr) {
      facts.set({slot, range.join(value_of(slot, facts)), pending});
    }
  }
}

void RangeSolver::go(MachineId machine, std::uint32_t location, Facts& facts) {
  Place& place = places_[index_of(machine)][location];
  if (!std::exchange(place.reached, true)) wake(place.readers);
  const std::vector<Slot>& lodgers = lodgers_[index_of(machine)];
  spend(lodgers.size() / 4);
  for (const Slot slot : lodgers) {
    const Range range = value_of(slot, facts);
    record(slot, location, range);
    if (facts.find(slot) != nullptr) facts.set({slot, range});
    written_.push_back(slot);
  }
  store(slots().span(model().machines[machine].control), {location, location}, facts);
}

void RangeSolver::record(Slot slot, std::uint32_t location, Range range) {
  Place& place = places_[index_of(homes_[slot])][location];
  place.values.resize(lodgers_[index_of(homes_[slot])].size());
  if (grow(slot, place.values[ranks_[slot]], range)) wake(place.readers);
}

/// For writes that no `go` follows. With `only` at `none` it does so for all machines.
void RangeSolver::record_pending(MachineId only, Facts& facts) {
  if (!facts.reached) return;
  for (Fact& fact : facts.known) {
    if (!fact.pending || (only != none<MachineId> && homes_[fact.slot] != only)) continue;
    const Range locations = value_of(slots().control(homes_[fact.slot]), facts);
    for (std::int64_t location = locations.low; location <= locations.high; ++location) {
      spend(1);
      record(fact.slot, location, fact.range);
    }
    fact.pending = false;
  }
}

void RangeSolver::finish(Facts& facts) {
  record_pending(none<MachineId>, facts);
  outcomes_.join(facts);
}

}  // namespace trawl
