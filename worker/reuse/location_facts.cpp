#include "worker/reuse/location_facts.hpp"

#include <algorithm>
#include <utility>

#include "common/model/walk.hpp"
#include "worker/reuse/renaming.hpp"

namespace trawl {
namespace {

constexpr std::size_t most_spots = 32;
constexpr int most_visits = 1000;

bool compare(Op op, std::int64_t left, std::int64_t right) {
  switch (op) {
    case Op::equal: return left == right;
    case Op::not_equal: return left != right;
    case Op::less: return left < right;
    default: return left <= right;
  }
}

void unite(LocationFacts::Spots& spots, const LocationFacts::Spots& more) {
  if (!spots) return;
  if (more && spots->size() + more->size() <= most_spots) {
    spots->insert(spots->end(), more->begin(), more->end());
  } else {
    spots.reset();
  }
}

}  // namespace

/// One question to `spots_needed`. It gives up after so many visits, which also bounds its depth.
class LocationFacts::Inquiry {
 public:
  explicit Inquiry(const LocationFacts& facts) : facts_(facts), model_(facts.model_) {}

  Spots needed(StmtId id, Movers moved) {
    if (id == none<StmtId>) return std::vector<Spot>{};
    const Stmt& stmt = model_.stmts[id];
    if (++visits_ > most_visits || leaves_a_trace(stmt)) return std::nullopt;
    switch (stmt.kind) {
      case StmtKind::sequence: return of_sequence(stmt, moved);
      case StmtKind::assume: return where(stmt.exprs[0], true, moved);
      case StmtKind::branch: return of_branch(stmt, moved);
      case StmtKind::select: return of_select(stmt, moved);
      case StmtKind::choice:
      case StmtKind::or_else:
      case StmtKind::prefer: return of_any(stmt, moved);
      default: return std::nullopt;
    }
  }

 private:
  /// Whether it may, of itself, do more than go on or fail.
  [[nodiscard]] bool leaves_a_trace(const Stmt& stmt) const {
    if (stmt.kind == StmtKind::observe) return false;
    if (stmt.site != none<SiteId> ||
        std::ranges::any_of(stmt.exprs, [&](ExprId id) { return facts_.may_fault_[index_of(id)]; })) {
      return true;
    }
    switch (stmt.kind) {
      case StmtKind::fresh: return facts_.counts_unknowns_;
      case StmtKind::sequence:
      case StmtKind::choice:
      case StmtKind::assume:
      case StmtKind::assign:
      case StmtKind::branch:
      case StmtKind::select:
      case StmtKind::or_else:
      case StmtKind::prefer:
      case StmtKind::fire: return false;
      default: return true;
    }
  }

  bool is_quiet(StmtId id) {
    const Stmt& stmt = model_.stmts[id];
    return ++visits_ <= most_visits && !leaves_a_trace(stmt) &&
           std::ranges::all_of(stmt.children, [&](StmtId child) { return is_quiet(child); });
  }

  /// Where the condition can have this truth.
  Spots where(ExprId id, bool truth, Movers moved) {
    const Test& test = facts_.test(id);
    const Expr& expr = model_.exprs[id];
    if (++visits_ > most_visits) return std::nullopt;
    if (test.control == none<VarId>) {
      if (expr.op != (truth ? Op::logical_and : Op::logical_or)) return std::nullopt;
      Spots first = where(expr.operands[0], truth, moved);
      return first ? first : where(expr.operands[1], truth, moved);
    }
    if ((facts_.bit(test.control) & moved) != 0) return std::nullopt;
    Spots spots{std::in_place};
    for (std::uint32_t location = 0; location < test.holds.size(); ++location) {
      if (test.holds[location] == truth) unite(spots, std::vector<Spot>{{test.control, location}});
    }
    return spots;
  }

  Spots of_sequence(const Stmt& stmt, Movers moved) {
    for (const StmtId child : stmt.children) {
      if (Spots spots = needed(child, moved)) return spots;
      if (!is_quiet(child)) break;
      moved |= facts_.movers(model_.stmts[child]);
    }
    return std::nullopt;
  }

  Spots of_any(const Stmt& stmt, Movers moved) {
    Spots spots{std::in_place};
    for (const StmtId child : stmt.children) unite(spots, needed(child, moved));
    return spots;
  }

  Spots of_branch(const Stmt& stmt, Movers moved) {
    Spots spots{std::in_place};
    for (const bool truth : {true, false}) {
      const Spots inner = needed(stmt.children[truth ? 0 : 1], moved);
      unite(spots, inner ? inner : where(stmt.exprs[0], truth, moved));
    }
    return spots;
  }

  Spots of_select(const Stmt& stmt, Movers moved) {
    const VarId control = facts_.control_in(stmt.exprs[0]);
    if (control == none<VarId> || (facts_.bit(control) & moved) != 0) return of_any(stmt, moved);
    const Spots otherwise = needed(stmt.children.back(), moved);
    Spots spots{std::in_place};
    const std::size_t count = facts_.machines_[index_of(control)]->locations.size();
    for (std::uint32_t location = 0; location < count; ++location) {
      const auto key = std::ranges::find(stmt.keys, location);
      const Spots inner =
          key == stmt.keys.end() ? otherwise : needed(stmt.children[key - stmt.keys.begin()], moved);
      unite(spots, inner ? inner : std::vector<Spot>{{control, location}});
    }
    return spots;
  }

  const LocationFacts& facts_;
  const Model& model_;
  int visits_ = 0;
};

LocationFacts::LocationFacts(const Model& model, std::vector<Movers> bits, bool counts_unknowns)
    : model_(model),
      machines_(machines_by_control(model)),
      bits_(std::move(bits)),
      counts_unknowns_(counts_unknowns) {
  for (const Expr& expr : model.exprs) {
    tests_.push_back(test_of(expr));
    may_fault_.push_back(expr.site != none<SiteId> || std::ranges::any_of(expr.operands, [&](ExprId id) {
                           return id != none<ExprId> && may_fault_[index_of(id)];
                         }));
  }
  find_movers();
}

VarId LocationFacts::control_in(ExprId id) const {
  const Expr& expr = model_.exprs[id];
  const bool is_control = expr.op == Op::load && expr.operands[0] == none<ExprId> &&
                          machines_[index_of(expr.variable)] != nullptr;
  return is_control ? expr.variable : none<VarId>;
}

LocationFacts::Spots LocationFacts::spots_needed(StmtId id, Movers moved) const {
  return Inquiry(*this).needed(id, moved);
}

LocationFacts::Test LocationFacts::test_of(const Expr& expr) const {
  const auto [left, right, third] = expr.operands;
  Test result;
  switch (expr.op) {
    case Op::logical_not:
      result = test(left);
      result.holds.flip();
      break;
    case Op::logical_and:
    case Op::logical_or:
      if (test(left).control != test(right).control) break;
      result = test(left);
      for (std::size_t i = 0; i < result.holds.size(); ++i) {
        if (result.holds[i] == (expr.op == Op::logical_and)) result.holds[i] = test(right).holds[i];
      }
      break;
    case Op::equal:
    case Op::not_equal:
    case Op::less:
    case Op::less_equal: {
      const bool mirrored = model_.exprs[left].op == Op::constant;
      const Expr& bound = model_.exprs[mirrored ? left : right];
      if (bound.op == Op::constant) result.control = control_in(mirrored ? right : left);
      if (result.control == none<VarId>) break;
      const std::int64_t count = std::ssize(machines_[index_of(result.control)]->locations);
      for (std::int64_t i = 0; i < count; ++i)
        result.holds.push_back(mirrored ? compare(expr.op, bound.value, i)
                                        : compare(expr.op, i, bound.value));
      break;
    }
    default: break;
  }
  return result;
}

// Each round follows one more call. Past a few, anything may move anybody.
void LocationFacts::find_movers() {
  constexpr int most_rounds = 16;
  movers_.assign(model_.stmts.size(), 0);
  for (int round = 0; round < most_rounds; ++round) {
    bool grown = false;
    for (const StmtId id : model_.stmts.ids()) {
      const Stmt& stmt = model_.stmts[id];
      const bool moves =
          stmt.kind == StmtKind::assign && model_.variables[VarId{stmt.id}].role == Role::control;
      Movers movers = moves ? bits_[stmt.id] : 0;
      for_each_part(model_, stmt, [&](StmtId part) {
        if (part != none<StmtId>) movers |= movers_[index_of(part)];
      });
      grown |= std::exchange(movers_[index_of(id)], movers) != movers;
    }
    if (!grown) return;
  }
  std::ranges::fill(movers_, ~Movers{0});
}

}  // namespace trawl
