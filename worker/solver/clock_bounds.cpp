#include "worker/solver/clock_bounds.hpp"

#include <set>

#include "common/model/walk.hpp"
#include "common/term/cell_map.hpp"
#include "worker/solver/coarse_zones.hpp"

namespace trawl {
namespace {

/// Statements visited for bounds by location, in all. After that a clock has one bound for all locations.
constexpr std::int64_t max_visits = 2'000'000;
constexpr std::uint32_t max_clocks = 1000;

using Locations = std::set<std::uint32_t>;

ExprId without_conversion(const Model& model, ExprId id) {
  return model.exprs[id].op == Op::to_rational ? model.exprs[id].operands[0] : id;
}

/// Follows one step from one location of a machine, along the paths that have not yet reset a clock.
/// Everything else in the state is unknown, and so is the location if there is no machine.
class StepWalk {
 public:
  StepWalk(const Model& model, ClockReads& reads, Clock clock, MachineId machine, std::uint32_t start)
      : model_(model), reads_(reads), clock_(clock), machine_(machine) {
    // A loop meets its own unfinished result, so the walk is repeated until nothing grows.
    do {
      ++round_;
      looped_ = grew_ = false;
      const Locations& after = walk(model.step, start, false);
      ends.insert(after.begin(), after.end());
    } while (looped_ && grew_);
  }

  Horizon compared;
  /// Where the step can leave the machine with the clock still running.
  Locations ends;
  std::int64_t visits = 0;

 private:
  struct Memo {
    Locations after;
    int round = 0;
    bool open = false;
  };

  /// Under `negated`, it also matters where the statement fails.
  const Locations& walk(StmtId id, std::uint32_t at, bool negated) {
    Memo& memo = memos_[{id, at, negated}];
    looped_ |= memo.open;
    if (memo.round == round_ || id == none<StmtId>) return memo.after;
    ++visits;
    memo.round = round_;
    memo.open = true;
    const Stmt& stmt = model_.stmts[id];
    note_reads(stmt, negated);
    for (const std::uint32_t location : follow(stmt, at, negated))
      grew_ |= memo.after.insert(location).second;
    memo.open = false;
    return memo.after;
  }

  void note_reads(const Stmt& stmt, bool negated) {
    if (stmt.kind == StmtKind::observe) return;
    for (const ExprId expr : stmt.exprs) {
      const Horizon read = reads_.horizon(expr, clock_);
      compared = compared.join(stmt.kind == StmtKind::check                ? read.negated()
                               : stmt.kind == StmtKind::assume && !negated ? read
                                                                           : read.either_way());
    }
  }

  Locations follow(const Stmt& stmt, std::uint32_t at, bool negated) {
    switch (stmt.kind) {
      case StmtKind::sequence: return in_sequence(stmt, at, negated);
      case StmtKind::assume: return truth(stmt.exprs[0], at) == false ? Locations{} : Locations{at};
      case StmtKind::assign:
      case StmtKind::fresh: return after_write(stmt, at);
      case StmtKind::stop: ends.insert(at); return {};
      case StmtKind::fault: return {};
      default: break;
    }
    if (const StmtId only = decided_part(stmt, at); only != none<StmtId>) return walk(only, at, negated);
    Locations after;
    bool leaf = stmt.kind != StmtKind::choice;
    std::size_t index = 0;
    for_each_part(model_, stmt, [&](StmtId part) {
      const Locations& each = walk(part, at, negated || failure_matters(stmt, index++));
      after.insert(each.begin(), each.end());
      leaf = false;
    });
    return leaf ? Locations{at} : after;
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
    for (const StmtId child : stmt.children) {
      Locations next;
      for (const std::uint32_t location : now) {
        const Locations& each = walk(child, location, negated);
        next.insert(each.begin(), each.end());
      }
      now = std::move(next);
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
  ClockReads& reads_;
  Clock clock_;
  MachineId machine_;
  std::map<std::tuple<StmtId, std::uint32_t, bool>, Memo> memos_;
  int round_ = 0;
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

/// Those that own the clock, or whose moves write or read it.
std::vector<MachineId> users_of(const Model& model, ClockReads& reads, Clock clock,
                                const std::vector<std::vector<StmtId>>& statements_by_machine) {
  const auto uses = [&](StmtId id) {
    const Stmt& stmt = model.stmts[id];
    return (stmt.kind == StmtKind::assign && VarId{stmt.id} == clock.variable) ||
           std::ranges::any_of(stmt.exprs, [&](ExprId expr) { return !reads.horizon(expr, clock).unread(); });
  };
  std::vector<MachineId> users;
  for (const MachineId machine : model.machines.ids()) {
    if (machine == model.variables[clock.variable].owner ||
        std::ranges::any_of(statements_by_machine[index_of(machine)], uses)) {
      users.push_back(machine);
    }
  }
  return users;
}

std::vector<std::vector<StmtId>> statements_by_machine(const Model& model) {
  std::vector<std::vector<StmtId>> statements;
  for (const Machine& machine : model.machines) {
    std::vector<StmtId> moves;
    moves.reserve(machine.locations.size());
    for (const Location& location : machine.locations) moves.push_back(location.moves);
    statements.push_back(reachable_statements(model, moves));
  }
  return statements;
}

class HorizonFinder {
 public:
  HorizonFinder(const Model& model, ClockReads& reads, bool forward)
      : model_(model),
        reads_(reads),
        forward_(forward),
        exact_deadlocks_(model.deadlock != none<SiteId> && !doubts_deadlocks(model)) {}

  Horizon anywhere(Clock clock) {
    return settled(StepWalk(model_, reads_, clock, none<MachineId>, 0), clock);
  }

  /// Empty once the budget is spent.
  std::vector<Horizon> by_location(Clock clock, MachineId machine) {
    const std::size_t count = model_.machines[machine].locations.size();
    std::vector<Horizon> horizons;
    std::vector<Locations> successors;
    for (std::uint32_t location = 0; location < count; ++location) {
      if (visits_ > max_visits) return {};
      StepWalk walk(model_, reads_, clock, machine, location);
      visits_ += walk.visits;
      horizons.push_back(settled(walk, clock));
      successors.push_back(std::move(walk.ends));
    }
    for (std::vector<Horizon> before; before != horizons;) {
      before = horizons;
      for (std::size_t from = count; from-- > 0;) {
        for (const std::uint32_t to : successors[from]) horizons[from] = horizons[from].join(horizons[to]);
      }
    }
    return horizons;
  }

 private:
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
  bool forward_;
  bool exact_deadlocks_;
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
  const std::vector<std::vector<StmtId>> statements = statements_by_machine(model);
  const CellMap cells(model);
  for (const Clock clock : clocks) {
    Entry entry{cells.first[clock.variable] + clock.cell,
                model.variables[clock.variable].sort == Sort::integer, finder.anywhere(clock)};
    for (const MachineId machine : users_of(model, reads, clock, statements)) {
      std::vector<Horizon> horizons = finder.by_location(clock, machine);
      if (horizons.empty()) break;
      entry.by_machine.push_back({cells.first[model.machines[machine].control], std::move(horizons)});
    }
    clocks_.push_back(std::move(entry));
  }
}

}  // namespace trawl
