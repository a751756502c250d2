#include "worker/solver/clock_bounds.hpp"

#include <unordered_map>

#include "common/model/walk.hpp"
#include "common/term/cell_map.hpp"
#include "worker/solver/coarse_zones.hpp"

namespace trawl {
namespace {

/// Statements visited for bounds by location, in all. After that a clock has one bound for all locations.
constexpr std::int64_t max_visits = 2'000'000;
/// What the walks for all clocks share is forgotten once it holds this many results.
constexpr std::int64_t max_shared = 200'000;
constexpr std::uint32_t max_clocks = 1000;

/// In ascending order.
using Locations = std::vector<std::uint32_t>;
/// Marks a location at which the step has stopped, so that nothing more runs.
constexpr std::uint32_t stopped = 1U << 31;
/// From this location, a walk follows only what happens at all locations alike.
constexpr std::uint32_t whichever = 1U << 30;

/// Returns whether `into` grew.
bool unite(Locations& into, const Locations& more) {
  const std::size_t before = into.size();
  for (const std::uint32_t location : more) {
    const auto place = std::ranges::lower_bound(into, location);
    if (place == into.end() || *place != location) into.insert(place, location);
  }
  return into.size() > before;
}

ExprId without_conversion(const Model& model, ExprId id) {
  return model.exprs[id].op == Op::to_rational ? model.exprs[id].operands[0] : id;
}

/// Follows statements from a location of a machine, along the paths that have not yet reset a clock.
/// Everything else in the state is unknown, and so is the location if there is no machine.
class StepWalk {
 public:
  /// It ignores all clocks.
  StepWalk(const Model& model, MachineId machine) : model_(model), machine_(machine) {}
  /// It leaves to `plain` the statements that are not `concerned` with `clock`, so all clocks share that
  /// work.
  StepWalk(StepWalk& plain, ClockReads& reads, Clock clock, const std::vector<bool>& concerned)
      : model_(plain.model_),
        machine_(plain.machine_),
        plain_(&plain),
        reads_(&reads),
        clock_(clock),
        concerned_(&concerned) {}

  /// Where the statement can leave the machine with the clock still running.
  const Locations& after(StmtId id, std::uint32_t at) {
    // A loop meets its own unfinished result, so the walk is repeated until nothing grows.
    for (first_round_ = round_ + 1;;) {
      ++round_;
      looped_ = grew_ = false;
      const Locations& found = walk(id, at, false);
      if (!looped_ || !grew_) return found;
    }
  }

  Horizon compared;
  std::int64_t visits = 0;

 private:
  struct Memo {
    Locations after;
    std::int64_t round = 0;
    bool open = false;
  };

  /// Under `negated`, it also matters where the statement fails.
  const Locations& walk(StmtId id, std::uint32_t at, bool negated) {
    if (plain_ != nullptr && (id == none<StmtId> || !(*concerned_)[index_of(id)]))
      return plain_->after(id, at);
    Memo& memo =
        memos_[std::uint64_t{index_of(id)} << 32 | at << 1 | (negated && plain_ != nullptr ? 1U : 0U)];
    looped_ |= memo.open;
    const bool finished_earlier = memo.round > 0 && memo.round < first_round_;
    if (finished_earlier || memo.round == round_ || id == none<StmtId>) return memo.after;
    ++visits;
    memo.round = round_;
    memo.open = true;
    const Stmt& stmt = model_.stmts[id];
    note_reads(stmt, negated);
    grew_ |= unite(memo.after, follow(stmt, at, negated));
    memo.open = false;
    return memo.after;
  }

  void note_reads(const Stmt& stmt, bool negated) {
    if (reads_ == nullptr || stmt.kind == StmtKind::observe) return;
    for (const ExprId expr : stmt.exprs) {
      const Horizon read = reads_->horizon(expr, clock_);
      compared = compared.join(stmt.kind == StmtKind::check                ? read.negated()
                               : stmt.kind == StmtKind::assume && !negated ? read
                                                                           : read.either_way());
    }
  }

  Locations follow(const Stmt& stmt, std::uint32_t at, bool negated) {
    if (at == whichever && asks_for_location(stmt)) return {};
    switch (stmt.kind) {
      case StmtKind::sequence: return in_sequence(stmt, at, negated);
      case StmtKind::assume: return truth(stmt.exprs[0], at) == false ? Locations{} : Locations{at};
      case StmtKind::assign:
      case StmtKind::fresh: return after_write(stmt, at);
      case StmtKind::stop: return {at | stopped};
      case StmtKind::fault: return {};
      default: break;
    }
    if (const StmtId only = decided_part(stmt, at); only != none<StmtId>) return walk(only, at, negated);
    Locations after;
    bool leaf = stmt.kind != StmtKind::choice;
    std::size_t index = 0;
    for_each_part(model_, stmt, [&](StmtId part) {
      unite(after, walk(part, at, negated || failure_matters(stmt, index++)));
      leaf = false;
    });
    return leaf ? Locations{at} : after;
  }

  [[nodiscard]] bool asks_for_location(const Stmt& stmt) const {
    if (stmt.kind == StmtKind::run) return MachineId{stmt.id} == machine_;
    return std::ranges::any_of(stmt.exprs, [&](ExprId expr) {
      return value(expr, whichever) == whichever || truth(expr, whichever).has_value();
    });
  }

  [[nodiscard]] bool failure_matters(const Stmt& stmt, std::size_t child) const {
    switch (stmt.kind) {
      case StmtKind::prefer:
      case StmtKind::or_else:
      case StmtKind::probe: return child == 0;
      case StmtKind::together: return stmt.id == 1;
      case StmtKind::meet:
        return stmt.id == 1 || std::ranges::any_of(model_.links, [](const Link& link) {
                 return link.kind == Link::Kind::all_ready;
               });
      default: return false;
    }
  }

  Locations in_sequence(const Stmt& stmt, std::uint32_t at, bool negated) {
    Locations now{at};
    Locations next;
    for (const StmtId child : stmt.children) {
      next.clear();
      for (const std::uint32_t location : now) {
        location >= stopped ? unite(next, {location}) : unite(next, walk(child, location, negated));
      }
      now.swap(next);
    }
    return now;
  }

  [[nodiscard]] Locations after_write(const Stmt& stmt, std::uint32_t at) const {
    const VarId variable{stmt.id};
    if (is_control(variable)) return {static_cast<std::uint32_t>(model_.exprs[stmt.exprs[0]].value)};
    if (variable != clock_.variable) return {at};
    const std::size_t index = stmt.kind == StmtKind::assign ? 1 : 0;
    const bool resets = stmt.exprs.size() <= index || value(stmt.exprs[index], at) == clock_.cell;
    return resets ? Locations{} : Locations{at};
  }

  /// The one part of `stmt` that runs, if the location settles that.
  [[nodiscard]] StmtId decided_part(const Stmt& stmt, std::uint32_t at) const {
    if (stmt.kind == StmtKind::run && MachineId{stmt.id} == machine_) {
      return model_.machines[machine_].locations[at].moves;
    }
    if (stmt.kind == StmtKind::branch) {
      if (const std::optional<bool> holds = truth(stmt.exprs[0], at)) return stmt.children[*holds ? 0 : 1];
    }
    if (stmt.kind == StmtKind::select) {
      if (const std::optional<std::int64_t> key = value(stmt.exprs[0], at)) {
        return stmt.children[std::ranges::find(stmt.keys, *key) - stmt.keys.begin()];
      }
    }
    return none<StmtId>;
  }

  [[nodiscard]] bool is_control(VarId variable) const {
    return machine_ != none<MachineId> && variable == model_.machines[machine_].control;
  }

  [[nodiscard]] std::optional<std::int64_t> value(ExprId id, std::uint32_t at) const {
    const Expr& expr = model_.exprs[id];
    if (expr.op == Op::constant) return expr.value;
    return expr.op == Op::load && is_control(expr.variable) ? std::optional<std::int64_t>(at) : std::nullopt;
  }

  [[nodiscard]] std::optional<bool> truth(ExprId id, std::uint32_t at) const {
    const Expr& expr = model_.exprs[id];
    if (expr.op != Op::equal && expr.op != Op::not_equal) return std::nullopt;
    const std::optional<std::int64_t> a = value(expr.operands[0], at);
    const std::optional<std::int64_t> b = value(expr.operands[1], at);
    return a && b ? std::optional((*a == *b) == (expr.op == Op::equal)) : std::nullopt;
  }

  const Model& model_;
  MachineId machine_;
  StepWalk* plain_ = nullptr;
  ClockReads* reads_ = nullptr;
  Clock clock_{none<VarId>, 0};
  const std::vector<bool>* concerned_ = nullptr;
  std::unordered_map<std::uint64_t, Memo> memos_;
  std::int64_t round_ = 0;
  std::int64_t first_round_ = 0;
  bool looped_ = false;
  bool grew_ = false;
};

/// Whether `condition` says that `amount` is not negative.
bool bounds_from_below(const Model& model, ClockReads& reads, ExprId condition, ExprId amount) {
  const Expr& expr = model.exprs[condition];
  const auto [a, b, c] = expr.operands;
  if (expr.op == Op::logical_and) {
    return bounds_from_below(model, reads, a, amount) || bounds_from_below(model, reads, b, amount);
  }
  return (expr.op == Op::less || expr.op == Op::less_equal) && without_conversion(model, b) == amount &&
         reads.never_negative(a);
}

/// Whether the `elapse` at `index` of `parent` adds nothing negative: by its range, or by an `assume` before.
bool goes_forward(const Model& model, ClockReads& reads, const Stmt& parent, std::size_t index) {
  const ExprId amount = without_conversion(model, model.stmts[parent.children[index]].exprs[0]);
  if (reads.never_negative(amount)) return true;
  while (parent.kind == StmtKind::sequence && index-- > 0) {
    const Stmt& before = model.stmts[parent.children[index]];
    if (before.kind != StmtKind::assume) break;
    if (bounds_from_below(model, reads, before.exprs[0], amount)) return true;
  }
  return false;
}

bool time_goes_forward(const Model& model, ClockReads& reads, const std::vector<StmtId>& statements) {
  const auto fine = [&](const Stmt& parent, std::size_t index) {
    const StmtId child = parent.children[index];
    return child == none<StmtId> || model.stmts[child].kind != StmtKind::elapse ||
           goes_forward(model, reads, parent, index);
  };
  bool forward = fine({.children = {model.step}}, 0);
  for (const StmtId id : statements) {
    const Stmt& stmt = model.stmts[id];
    for (std::size_t i = 0; i < stmt.children.size(); ++i) forward &= fine(stmt, i);
    if (stmt.children.empty()) {
      for_each_part(model, stmt, [&](StmtId part) { forward &= fine({.children = {part}}, 0); });
    }
  }
  return forward;
}

/// Finds the statements that write or read a clock, or may run one that does.
class ClockUses {
 public:
  ClockUses(const Model& model, ClockReads& reads)
      : model_(model), reads_(reads), parents_(model.stmts.size()) {
    std::vector<StmtId> roots{model.step};
    for (const Machine& machine : model.machines) {
      for (const Location& location : machine.locations) roots.push_back(location.moves);
    }
    for (const StmtId id : reachable_statements(model, roots)) {
      const Stmt& stmt = model.stmts[id];
      for_each_part(model, stmt, [&](StmtId part) {
        if (part != none<StmtId>) parents_[index_of(part)].push_back(id);
      });
      const bool writes = stmt.kind == StmtKind::assign || stmt.kind == StmtKind::fresh;
      if (writes && model.variables[VarId{stmt.id}].role == Role::clock)
        writers_[VarId{stmt.id}].push_back(id);
      if (std::ranges::any_of(stmt.exprs, [&](ExprId expr) { return reads.is_timed(expr); }))
        readers_.push_back(id);
    }
  }

  std::vector<bool> of(Clock clock) {
    std::vector<StmtId> open = writers_[clock.variable];
    std::ranges::copy_if(readers_, std::back_inserter(open), [&](StmtId id) {
      return std::ranges::any_of(model_.stmts[id].exprs,
                                 [&](ExprId expr) { return !reads_.horizon(expr, clock).unread(); });
    });
    std::vector<bool> concerned(parents_.size());
    while (!open.empty()) {
      const std::size_t next = index_of(open.back());
      open.pop_back();
      if (concerned[next]) continue;
      concerned[next] = true;
      open.insert(open.end(), parents_[next].begin(), parents_[next].end());
    }
    return concerned;
  }

 private:
  const Model& model_;
  ClockReads& reads_;
  std::vector<std::vector<StmtId>> parents_;
  std::map<VarId, std::vector<StmtId>> writers_;
  std::vector<StmtId> readers_;
};

class HorizonFinder {
 public:
  HorizonFinder(const Model& model, ClockReads& reads, bool forward)
      : model_(model),
        reads_(reads),
        uses_(model, reads),
        cells_(model),
        forward_(forward),
        exact_deadlocks_(model.deadlock != none<SiteId> && !doubts_deadlocks(model)) {}

  ClockBounds::Entry entry_for(Clock clock) {
    clock_ = clock;
    concerned_ = uses_.of(clock);
    const Variable& variable = model_.variables[clock.variable];
    ClockBounds::Entry entry{cells_.first[clock.variable] + clock.cell, variable.sort == Sort::integer,
                             step_from(none<MachineId>, 0).horizon};
    const auto concerns = [&](const Location& at) {
      return at.moves != none<StmtId> && concerned_[index_of(at.moves)];
    };
    for (const MachineId id : model_.machines.ids()) {
      const Machine& machine = model_.machines[id];
      if (id != variable.owner && std::ranges::none_of(machine.locations, concerns)) continue;
      if (visits_ > max_visits) break;
      // Locations tell nothing about a clock that every step compares in full, as it does a chart's timers.
      if (step_from(id, whichever).horizon == entry.anywhere) continue;
      std::vector<Horizon> horizons = by_location(id);
      if (!horizons.empty()) entry.by_machine.push_back({cells_.first[machine.control], std::move(horizons)});
    }
    return entry;
  }

 private:
  struct Step {
    Horizon horizon;
    Locations ends;
  };

  Step step_from(MachineId machine, std::uint32_t location) {
    if (shared_ > max_shared) {
      plain_walks_.clear();
      shared_ = 0;
    }
    StepWalk& plain = plain_walks_.try_emplace(machine, model_, machine).first->second;
    StepWalk walk(plain, reads_, clock_, concerned_);
    Locations ends = walk.after(model_.step, location);
    for (std::uint32_t& end : ends) end &= ~stopped;
    const std::int64_t shared = std::exchange(plain.visits, 0);
    if (machine != none<MachineId>) {
      shared_ += shared;
      visits_ += shared + walk.visits;
    }
    return {settled(walk, clock_), std::move(ends)};
  }

  /// Empty once the budget is spent.
  std::vector<Horizon> by_location(MachineId machine) {
    const std::size_t count = model_.machines[machine].locations.size();
    std::vector<Horizon> horizons;
    std::vector<Locations> successors;
    for (std::uint32_t location = 0; location < count; ++location) {
      if (visits_ > max_visits) return {};
      Step step = step_from(machine, location);
      horizons.push_back(step.horizon);
      successors.push_back(std::move(step.ends));
    }
    for (std::vector<Horizon> before; before != horizons;) {
      before = horizons;
      for (std::size_t from = count; from-- > 0;) {
        for (const std::uint32_t to : successors[from]) horizons[from] = horizons[from].join(horizons[to]);
      }
    }
    return horizons;
  }

  /// Adds what is asked of a node to what its step compares.
  Horizon settled(const StepWalk& walk, Clock clock) {
    Horizon horizon = walk.compared.join(reads_.horizon(model_.valid_end, clock).either_way());
    for (const Predicate& predicate : model_.predicates) {
      horizon = horizon.join(reads_.horizon(predicate.condition, clock).either_way());
    }
    if (!forward_ && !horizon.unread()) return {Horizon::endless, Horizon::endless};
    return exact_deadlocks_ ? horizon.either_way() : horizon;
  }

  const Model& model_;
  ClockReads& reads_;
  ClockUses uses_;
  CellMap cells_;
  bool forward_;
  bool exact_deadlocks_;
  std::map<MachineId, StepWalk> plain_walks_;
  std::int64_t shared_ = 0;
  /// The clock in hand, and its uses.
  Clock clock_{};
  std::vector<bool> concerned_;
  std::int64_t visits_ = 0;
};

}  // namespace

Horizon ClockBounds::Entry::at(std::span<const Value> cells) const {
  Horizon horizon = anywhere;
  for (const ByLocation& machine : by_machine) {
    horizon = horizon.meet(machine.horizons[cells[machine.control_cell].as_small()]);
  }
  return horizon;
}

bool ClockBounds::one_sided() const {
  const auto uneven = [](Horizon horizon) { return horizon != horizon.either_way(); };
  return std::ranges::any_of(clocks_, [&](const Entry& clock) {
    return uneven(clock.anywhere) || std::ranges::any_of(clock.by_machine, [&](const ByLocation& machine) {
             return std::ranges::any_of(machine.horizons, uneven);
           });
  });
}

ClockBounds::ClockBounds(const Model& model) {
  std::vector<Clock> clocks;
  for (const VarId id : model.variables.ids()) {
    if (model.variables[id].role != Role::clock) continue;
    for (std::uint32_t cell = 0; cell < model.variables[id].cells(); ++cell) clocks.push_back({id, cell});
  }
  if (clocks.empty() || clocks.size() > max_clocks) return;
  const std::vector<StmtId> in_step = reachable_statements(model, {model.step});
  bool timed = false;
  for (const StmtId id : in_step) {
    if (model.stmts[id].kind != StmtKind::elapse) continue;
    timed = true;
    discrete_ &= model.exprs[without_conversion(model, model.stmts[id].exprs[0])].sort == Sort::integer;
  }
  if (!timed) return;

  ClockReads reads(model, reachable_statements(model, {model.init, model.step}));
  HorizonFinder finder(model, reads, time_goes_forward(model, reads, in_step));
  for (const Clock clock : clocks) clocks_.push_back(finder.entry_for(clock));
}

}  // namespace trawl
