// Backward flow analysis, for up to 64 slots of one machine at a time, on the statements that concern them.

#include "common/reduce/liveness.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"

namespace trawl {
namespace {

using Mask = std::uint64_t;
constexpr std::size_t group_size = 64;
constexpr std::size_t max_groups_per_machine = 16;
constexpr std::uint32_t nowhere = UINT32_MAX;

bool stores_zero(const Model& model, const Stmt& stmt) {
  if (stmt.kind != StmtKind::assign) return false;
  const Expr& value = model.exprs[stmt.exprs[0]];
  return value.op == Op::constant && value.value == 0;
}

/// What all groups look up.
struct Index {
  Index(Model& model, Slots& slots)
      : users(slots.size()), movers(model.machines.size() + 1), written(slots.size()) {
    parents = reversed(statement_graph(model));
    std::vector<std::uint32_t> stops;
    std::vector<bool> in_step(model.stmts.size());
    for (const StmtId id : reachable_statements(model, {model.step})) in_step[index_of(id)] = true;
    for (const StmtId id : reachable_statements(model, {model.init, model.step})) {
      const Stmt& stmt = model.stmts[id];
      if (stmt.kind == StmtKind::stop) stops.push_back(index_of(id));
      for (const MachineId machine : {slots.moved_by(stmt), slots.switched_on(stmt)}) {
        if (machine != none<MachineId>) movers[index_of(machine)].push_back(id);
      }
      if (slots.moved_by(stmt) != none<MachineId>) movers.back().push_back(id);
      for (const Span span : slots.reads(stmt)) {
        for (const Slot slot : span) users[slot].push_back({id});
      }
      for (const Span span : slots.writes(stmt)) {
        for (const Slot slot : span) {
          users[slot].push_back({id, true, span.exact, span.exact && stores_zero(model, stmt)});
          written[slot] = written[slot] || in_step[index_of(id)];
        }
      }
    }
    may_stop = reachable(parents, stops);
  }

  struct Use {
    StmtId stmt;
    bool writes = false;
    bool exact = false;
    bool zeroes = false;
  };
  Graph parents;
  std::vector<std::vector<Use>> users;
  /// The statements that move a machine or choose by its location; last, those that move any.
  std::vector<std::vector<StmtId>> movers;
  std::vector<bool> written;
  std::vector<bool> may_stop;
};

/// A set of slots: `sure`, and those of `if_live` that are live where the machine is.
struct Flow {
  Mask sure = 0;
  Mask if_live = 0;

  bool add(Flow other) {
    const Flow old = std::exchange(*this, {sure | other.sure, if_live | other.if_live});
    return old.sure != sure || old.if_live != if_live;
  }
};

struct Point {
  Mask reads = 0;
  Mask writes = 0;
  Mask overwrites = 0;
  Mask zeroes = 0;
  std::uint32_t found_at = nowhere;  ///< The machine is known to be at this location.
  std::uint32_t goes_to = nowhere;
  bool assigns = false;
  Flow live_after;
  /// The slots that are live at some location where the machine can be before this point.
  Mask live_here = 0;
  Mask nonzero_before = 0;
};

class Group {
 public:
  /// `machine` is `none` for slots without a home.
  Group(const Model& model, Slots& slots, const Index& index, MachineId machine, std::vector<Slot> members)
      : model_(&model), slots_(&slots), index_(&index), machine_(machine), members_(std::move(members)) {
    points_.resize(before_init + 1);
    next_.resize(points_.size());
    const bool housed = machine != none<MachineId>;
    live_at_.resize(housed ? model.machines[machine].locations.size() : 0);
    arrivals_.resize(live_at_.size());
    for (const StmtId id : housed ? index.movers[index_of(machine)] : index.movers.back()) note_mover(id);
    for (std::size_t bit = 0; bit < members_.size(); ++bit) {
      for (const Index::Use& use : index.users[members_[bit]]) {
        Point& point = points_[include(use.stmt)];
        (use.writes ? point.writes : point.reads) |= Mask{1} << bit;
        point.overwrites |= Mask{use.exact} << bit;
        point.zeroes |= Mask{use.zeroes} << bit;
      }
    }
    for (std::size_t next = 0; next < statements_.size();) {
      for (const std::uint32_t parent : index.parents[index_of(statements_[next++])]) include(StmtId{parent});
    }
    for (const StmtId id : statements_) connect(id);
    link(link_through(between_steps, model.step), between_steps);
    link(link_through(before_init, model.init), between_steps);
  }

  void report(DeadSlots& dead) {
    flow_backward();
    const Mask always = points_[between_steps].live_after.sure;
    if (machine_ == none<MachineId>) append(dead.between_steps, ~always);
    Mask somewhere = 0;
    for (std::size_t location = 0; location < live_at_.size(); ++location) {
      append(dead.at_location[index_of(machine_)][location], ~(always | live_at_[location]));
      somewhere |= live_at_[location];
    }
    points_[before_init].live_here = live_at_.empty() ? 0 : live_at_.front();
    flow_forward(&Point::live_here, somewhere, [&](const Point& point) { return live_here_after(point); });
    flow_forward(&Point::nonzero_before, always | somewhere,
                 [&](const Point& point) { return nonzero(point) & ~cleared(point); });
    for (const StmtId id : statements_) {
      const Point& point = points_[entries_.at(id)];
      append(dead.after_assignment[index_of(id)], cleared(point));
      if (point.overwrites != 0 && (point.writes & live(point)) == 0) dead.dead_stores[index_of(id)] = true;
    }
  }

 private:
  static constexpr std::uint32_t between_steps = 0;
  static constexpr std::uint32_t before_init = 1;

  void append(std::vector<Slot>& list, Mask mask) const {
    for (std::size_t bit = 0; bit < members_.size(); ++bit) {
      if ((mask >> bit & 1) != 0) list.push_back(members_[bit]);
    }
  }

  std::uint32_t add_point() {
    points_.emplace_back();
    next_.emplace_back();
    return points_.size() - 1;
  }

  /// The point before the statement. The one after it has the next number.
  std::uint32_t include(StmtId id) {
    const auto [entry, added] = entries_.try_emplace(id, points_.size());
    if (added) {
      add_point();
      add_point();
      statements_.push_back(id);
      points_[entry->second].assigns = model_->stmts[id].kind == StmtKind::assign;
    }
    return entry->second;
  }

  void note_mover(StmtId id) {
    const std::uint32_t entry = include(id);
    const Stmt& stmt = model_->stmts[id];

    if (stmt.kind != StmtKind::assign || machine_ == none<MachineId>) return;
    points_[entry].goes_to = slots_->destination(stmt);
    arrivals_[points_[entry].goes_to].push_back(entry);
  }

  void link(std::uint32_t from, std::uint32_t to) {
    if (from != nowhere) next_[from].push_back(to);
  }

  /// Runs `id` from the point `from`. Returns the point after it, or `nowhere` if it never gets there.
  std::uint32_t link_through(std::uint32_t from, StmtId id) {
    if (id == none<StmtId>) return from;
    if (const auto entry = entries_.find(id); entry != entries_.end()) {
      link(from, entry->second);
      return entry->second + 1;
    }
    if (index_->may_stop[index_of(id)]) link(from, between_steps);
    const Stmt& stmt = model_->stmts[id];
    const bool ends = stmt.kind == StmtKind::fault || stmt.kind == StmtKind::stop ||
                      (stmt.kind == StmtKind::choice && stmt.children.empty());
    return ends ? nowhere : from;
  }

  void connect(StmtId id) {
    const Stmt& stmt = model_->stmts[id];
    const std::uint32_t entry = entries_.at(id);
    if (stmt.kind == StmtKind::sequence ||
        (stmt.children.empty() && stmt.kind != StmtKind::call && stmt.kind != StmtKind::run)) {
      std::uint32_t point = entry;
      for (const StmtId child : stmt.children) point = link_through(point, child);
      return link(point, entry + 1);
    }
    const bool by_location = machine_ != none<MachineId> && slots_->switched_on(stmt) == machine_;
    std::size_t part = 0;
    for_each_part(*model_, stmt, [&](StmtId child) {
      std::uint32_t start = entry;
      if (by_location && (stmt.kind == StmtKind::run || part < stmt.keys.size())) {
        start = add_point();
        points_[start].found_at = stmt.kind == StmtKind::run ? part : stmt.keys[part];
        link(entry, start);
      }
      const std::uint32_t end = link_through(start, child);
      if (stmt.kind != StmtKind::probe || part > 0) link(end, entry + 1);
      ++part;
    });
  }

  [[nodiscard]] Flow live_before(const Point& point) const {
    const auto [sure, if_live] = point.live_after;
    if (point.found_at != nowhere) return {0, sure | if_live};
    if (point.goes_to != nowhere) return {sure | (if_live & live_at_[point.goes_to]), 0};
    return {(sure & ~point.overwrites) | point.reads, if_live & ~point.overwrites};
  }

  void flow_backward() {
    const Graph previous = reversed(next_);
    points_[between_steps].live_after.if_live = ~Mask{0};
    std::vector<std::uint32_t> open(points_.size());
    std::iota(open.rbegin(), open.rend(), 0);
    while (!open.empty()) {
      const std::uint32_t id = open.back();
      open.pop_back();
      const Point& point = points_[id];
      if (point.found_at != nowhere && (point.live_after.sure & ~live_at_[point.found_at]) != 0) {
        live_at_[point.found_at] |= point.live_after.sure;
        open.insert(open.end(), arrivals_[point.found_at].begin(), arrivals_[point.found_at].end());
      }
      const Flow before = live_before(point);
      for (const std::uint32_t earlier : previous[id]) {
        if (points_[earlier].live_after.add(before)) open.push_back(earlier);
      }
    }
  }

  [[nodiscard]] Mask live_here_after(const Point& point) const {
    const std::uint32_t location = std::min(point.found_at, point.goes_to);
    return location == nowhere ? point.live_here : live_at_[location];
  }

  [[nodiscard]] Mask live(const Point& point) const {
    return point.live_after.sure | (point.live_after.if_live & live_here_after(point));
  }

  /// The slots that may be other than zero after the point. Were it wrong, states would only fail to merge.
  [[nodiscard]] Mask nonzero(const Point& point) const {
    if (point.found_at == nowhere) return (point.nonzero_before | point.writes) & ~point.zeroes;
    return point.nonzero_before & (points_[between_steps].live_after.sure | live_at_[point.found_at]);
  }

  /// Slots are cleared at a `go`, and at other assignments only if no `go` need follow.
  [[nodiscard]] Mask cleared(const Point& point) const {
    if (!point.assigns) return 0;
    return nonzero(point) & ~live(point) & (point.goes_to != nowhere ? ~Mask{0} : point.live_after.if_live);
  }

  template <class Transfer>
  void flow_forward(Mask Point::*before, Mask at_start, Transfer after) {
    points_[between_steps].*before = at_start;
    std::vector<std::uint32_t> open(points_.size());
    std::iota(open.rbegin(), open.rend(), 0);
    while (!open.empty()) {
      const std::uint32_t id = open.back();
      open.pop_back();
      const Mask flowing = after(points_[id]);
      for (const std::uint32_t later : next_[id]) {
        if (later == between_steps || (flowing & ~(points_[later].*before)) == 0) continue;
        points_[later].*before |= flowing;
        open.push_back(later);
      }
    }
  }

  const Model* model_;
  Slots* slots_;
  const Index* index_;
  MachineId machine_;
  std::vector<Slot> members_;
  std::vector<StmtId> statements_;
  std::unordered_map<StmtId, std::uint32_t> entries_;
  std::vector<Point> points_;
  Graph next_;
  std::vector<Mask> live_at_;

  Graph arrivals_;
};

/// The slots worth clearing, by home; last, those without one.
std::vector<std::vector<Slot>> members_by_home(const Model& model, Slots& slots, const Index& index,
                                               const std::vector<ExprId>& observed) {
  std::vector<bool> kept(slots.size());
  for (const std::vector<Span>& spans : {slots.reads(observed), clashing_slots(model, slots)}) {
    for (const Span span : spans) std::fill(kept.begin() + span.first, kept.begin() + span.last, true);
  }
  // A cell that others write would be zero or not by who came last, and so split states.
  const std::vector<MachineId> homes = slots.homes(Slots::By::accesses);
  std::vector<std::vector<Slot>> members(model.machines.size() + 1);
  for (Slot slot = 0; slot < slots.size(); ++slot) {
    const Variable& variable = model.variables[slots.variable(slot)];
    if (kept[slot] || !slots.is_one_cell(slot) || variable.range == Range{0, 0}) continue;
    // The operations on queues promise to commute only as they are written.
    if (variable.role == Role::control || variable.role == Role::scratch || variable.role == Role::queue)
      continue;
    const bool housed = homes[slot] != none<MachineId>;
    if (housed || index.written[slot] || variable.role == Role::clock) {
      (housed ? members[index_of(homes[slot])] : members.back()).push_back(slot);
    }
  }
  return members;
}

}  // namespace

std::vector<Span> clashing_slots(const Model& model, Slots& slots) {
  std::vector<Span> clashing;
  for (const StmtId id : reachable_statements(model, {model.init, model.step})) {
    if (!merges(model.stmts[id])) continue;
    std::unordered_map<Slot, std::size_t> writer;
    const auto note = [&](Span span, std::size_t child) {
      for (const Slot slot : span) {
        const bool shared = writer.try_emplace(slot, child).first->second != child;
        if (shared && slots.role(slot) != Role::scratch) clashing.push_back({slot, slot + 1});
      }
    };
    for (std::size_t child = 0; child < model.stmts[id].children.size(); ++child) {
      for (const StmtId part : reachable_statements(model, {model.stmts[id].children[child]})) {
        for (const Span span : slots.writes(model.stmts[part])) note(span, child);
        if (model.stmts[part].kind != StmtKind::elapse) continue;
        for (const VarId clock : model.variables.ids()) {
          if (model.variables[clock].role == Role::clock) note(slots.span(clock), child);
        }
      }
    }
  }
  return clashing;
}

DeadSlots find_dead_slots(Model& model, Slots& slots, const std::vector<ExprId>& observed) {
  DeadSlots dead;
  dead.after_assignment.resize(model.stmts.size());
  dead.dead_stores.resize(model.stmts.size());
  for (const Machine& machine : model.machines) dead.at_location.emplace_back(machine.locations.size());
  const Index index(model, slots);
  const std::vector<std::vector<Slot>> members = members_by_home(model, slots, index, observed);
  for (std::uint32_t home = 0; home < members.size(); ++home) {
    const MachineId machine = home < model.machines.size() ? MachineId{home} : none<MachineId>;
    const std::size_t count = std::min(members[home].size(), group_size * max_groups_per_machine);
    for (std::size_t first = 0; first < count; first += group_size) {
      const auto begin = members[home].begin();
      Group(model, slots, index, machine, {begin + first, begin + std::min(first + group_size, count)})
          .report(dead);
    }
  }
  return dead;
}

}  // namespace trawl
