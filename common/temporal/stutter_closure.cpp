// A letter gives a truth to each atom of a claim. Where a letter repeats, the closure makes any number of the
// claim's moves on the first one, and may stay on the others at a location to which that letter can lead.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "common/model/walk.hpp"
#include "common/temporal/automaton.hpp"

namespace trawl {
namespace {

constexpr std::size_t max_atoms = 8;
constexpr std::size_t max_locations = 40;
constexpr int max_visits_in_a_move = 500;
constexpr std::size_t max_compared_sets = 1000;

/// Bit i is the truth of atom i.
using Letter = std::uint32_t;

/// The claim is of a kind that has no closure here.
struct Unsuited {};

/// How a move, or a part of one, ends.
struct Arrival {
  static constexpr std::uint32_t unmoved = UINT32_MAX;
  std::uint32_t location = unmoved;
  bool accepted = false;  ///< It passed an accepting location.
  bool violated = false;
  auto operator<=>(const Arrival&) const = default;

  [[nodiscard]] Arrival then(Arrival next) const {
    return {next.location == unmoved ? location : next.location, accepted || next.accepted, next.violated};
  }
};
using Arrivals = std::set<Arrival>;
/// On one letter, by location.
using Moves = std::vector<Arrivals>;

bool is_connective(Op op) { return op == Op::logical_not || op == Op::logical_and || op == Op::logical_or; }

/// Runs the moves of a claim on letters.
class ClaimReader {
 public:
  ClaimReader(Builder& builder, const Property& property)
      : builder_(builder), model_(builder.model()), claim_(model_.machines[property.claim]) {
    if (claim_.locations.size() > max_locations) throw Unsuited();
    std::vector<StmtId> moves;
    moves.reserve(claim_.locations.size());
    for (const Location& location : claim_.locations) moves.push_back(location.moves);
    std::vector<ExprId> guards;
    for (const StmtId id : reachable_statements(model_, moves)) {
      const Stmt& stmt = model_.stmts[id];
      if (stmt.kind == StmtKind::assume || stmt.kind == StmtKind::check || stmt.kind == StmtKind::branch)
        guards.push_back(stmt.exprs[0]);
    }
    for (const bool split : {true, false}) {
      atoms.clear();
      for (const ExprId guard : guards) add_atoms(guard, split);
      if (atoms.size() <= max_atoms) break;
    }
    const auto may_fault = [&](ExprId id) { return builder.bounds().may_fault(id); };
    if (atoms.size() > max_atoms || std::ranges::any_of(guards, may_fault) ||
        reads_location(reachable_expressions(model_, guards)) ||
        reads_location(searched_expressions(model_))) {
      throw Unsuited();
    }
    accepting_.resize(claim_.locations.size());
    if (property.condition != none<ExprId>) note_accepting(property.condition);
  }

  std::vector<ExprId> atoms;

  [[nodiscard]] std::uint32_t locations() const { return claim_.locations.size(); }

  /// The system must put it at one location, and leave both it and acceptance alone afterwards.
  [[nodiscard]] std::uint32_t start() const {
    for (const StmtId id : reachable_statements(model_, {model_.step})) {
      if (model_.stmts[id].kind == StmtKind::pass_accepting || is_jump(model_.stmts[id])) throw Unsuited();
    }
    std::vector<StmtId> jumps = reachable_statements(model_, {model_.init});
    std::erase_if(jumps, [&](StmtId id) { return !is_jump(model_.stmts[id]); });
    if (jumps.size() != 1 || !builder_.is_fail(claim_.locations[0].moves)) throw Unsuited();
    return model_.exprs[model_.stmts[jumps[0]].exprs[0]].value;
  }

  Arrivals move(std::uint32_t location, Letter letter) {
    visits_ = 0;
    Arrivals arrivals;
    for (const Arrival effect : run(claim_.locations[location].moves, letter)) {
      Arrival arrival = Arrival{location}.then(effect);
      arrival.accepted |= accepting_[arrival.location];
      arrivals.insert(arrival);
    }
    return arrivals;
  }

 private:
  [[nodiscard]] bool is_jump(const Stmt& stmt) const {
    return stmt.kind == StmtKind::assign && VarId{stmt.id} == claim_.control;
  }

  [[nodiscard]] bool reads_location(const std::vector<ExprId>& parts) const {
    return std::ranges::any_of(parts, [&](ExprId id) { return model_.exprs[id].variable == claim_.control; });
  }

  /// The condition must be a list of the claim's own locations.
  void note_accepting(ExprId id) {
    const Expr& expr = model_.exprs[id];
    if (expr.op == Op::constant && expr.value == 0) return;
    if (expr.op == Op::logical_or) {
      note_accepting(expr.operands[0]);
      return note_accepting(expr.operands[1]);
    }
    if (expr.op != Op::equal || model_.exprs[expr.operands[0]].variable != claim_.control) throw Unsuited();
    const std::optional<std::int64_t> location = builder_.constant_value(expr.operands[1]);
    if (!location) throw Unsuited();
    accepting_.at(*location) = true;
  }

  void add_atoms(ExprId id, bool split) {
    const Expr& expr = model_.exprs[id];
    if (expr.op == Op::constant || atoms.size() > max_atoms || std::ranges::count(atoms, id) > 0) return;
    if (expr.op != Op::logical_not && !(split && is_connective(expr.op))) return atoms.push_back(id);
    add_atoms(expr.operands[0], split);
    if (expr.op != Op::logical_not) add_atoms(expr.operands[1], split);
  }

  [[nodiscard]] bool holds(ExprId id, Letter letter) const {
    if (const auto atom = std::ranges::find(atoms, id); atom != atoms.end())
      return (letter >> (atom - atoms.begin()) & 1) != 0;
    const Expr& expr = model_.exprs[id];
    if (expr.op == Op::constant) return expr.value != 0;
    const bool first = holds(expr.operands[0], letter);
    if (expr.op == Op::logical_not) return !first;
    return first == (expr.op == Op::logical_or) ? first : holds(expr.operands[1], letter);
  }

  Arrivals run(StmtId id, Letter letter) {
    if (id == none<StmtId> || ++visits_ > max_visits_in_a_move) throw Unsuited();
    const Stmt& stmt = model_.stmts[id];
    switch (stmt.kind) {
      case StmtKind::sequence: return run_in_turn(stmt.children, letter);
      case StmtKind::choice:
      case StmtKind::or_else: {
        Arrivals all;
        for (const StmtId child : stmt.children) {
          if (all.empty() || stmt.kind == StmtKind::choice) all.merge(run(child, letter));
        }
        return all;
      }
      case StmtKind::assume: return holds(stmt.exprs[0], letter) ? Arrivals{Arrival{}} : Arrivals{};
      case StmtKind::check: return {Arrival{.violated = !holds(stmt.exprs[0], letter)}};
      case StmtKind::fault: return {Arrival{.violated = true}};
      case StmtKind::branch: return run(stmt.children[holds(stmt.exprs[0], letter) ? 0 : 1], letter);
      case StmtKind::call: return run(model_.routines[RoutineId{stmt.id}].body, letter);
      case StmtKind::pass_accepting: return {Arrival{.accepted = true}};
      case StmtKind::fire:
      case StmtKind::observe: return {Arrival{}};
      default:
        if (!is_jump(stmt)) throw Unsuited();
        return {Arrival{static_cast<std::uint32_t>(model_.exprs[stmt.exprs[0]].value)}};
    }
  }

  Arrivals run_in_turn(const std::vector<StmtId>& statements, Letter letter) {
    Arrivals arrivals{Arrival{}};
    for (const StmtId id : statements) {
      if (arrivals.empty()) break;
      const Arrivals effects = run(id, letter);
      for (const Arrival before : std::exchange(arrivals, {})) {
        if (before.violated) arrivals.insert(before);
        for (const Arrival effect : effects) arrivals.insert(before.then(effect));
      }
    }
    return arrivals;
  }

  Builder& builder_;
  const Model& model_;
  const Machine& claim_;
  std::vector<bool> accepting_;
  int visits_ = 0;
};

/// Where one or more of `moves` lead from `start`.
Arrivals after_some(const Moves& moves, std::uint32_t start) {
  Arrivals found;
  for (std::vector<Arrival> open{{start}}; !open.empty();) {
    const Arrival from = open.back();
    open.pop_back();
    for (const Arrival move : moves[from.location]) {
      if (move.violated) return {move};
      if (found.insert(from.then(move)).second) open.push_back(from.then(move));
    }
  }
  return found;
}

/// Where the closure goes on a letter on which the claim has `moves`.
Moves closed_moves(const Moves& moves) {
  std::vector<bool> entered(moves.size());
  for (const Arrivals& arrivals : moves) {
    for (const Arrival move : arrivals) {
      if (!move.violated) entered[move.location] = true;
    }
  }
  Moves closed;
  for (std::uint32_t location = 0; location < moves.size(); ++location) {
    Arrivals arrivals = after_some(moves, location);
    const bool violated = !arrivals.empty() && arrivals.begin()->violated;
    if (entered[location] && !violated) arrivals.insert({location});
    for (std::uint32_t target = 0; target < moves.size(); ++target) {
      if (arrivals.contains({target, true})) arrivals.erase({target, false});
    }
    closed.push_back(std::move(arrivals));
  }
  return closed;
}

/// Whether the closure follows a run that the claim gives up, as one does that counts steps. The search would
/// then be larger, or even endless. Both tables are by letter.
bool follows_further(const std::vector<Moves>& closed, const std::vector<Moves>& exact, std::uint32_t start) {
  using Locations = std::uint64_t;
  constexpr Locations violation = Locations{1} << max_locations;
  const auto after = [](Locations from, const Moves& moves) {
    Locations to = 0;
    for (; from != 0; from &= from - 1) {
      for (const Arrival move : moves[std::countr_zero(from)])
        to |= move.violated ? violation : Locations{1} << move.location;
    }
    return to;
  };
  std::vector<std::pair<Locations, Locations>> open{{Locations{1} << start, Locations{1} << start}};
  std::set seen(open.begin(), open.end());
  while (!open.empty() && seen.size() <= max_compared_sets) {
    const auto [of_closure, of_claim] = open.back();
    open.pop_back();
    for (Letter letter = 0; letter < exact.size(); ++letter) {
      const std::pair next{after(of_closure, closed[letter]), after(of_claim, exact[letter])};
      if (next.first == 0 || (next.first & violation) != 0) continue;
      if (next.second == 0) return true;
      if (seen.insert(next).second) open.push_back(next);
    }
  }
  return !open.empty();
}

/// Adds edges like `edge` whose guards are true of just the letters in `truths`, a table over the atoms from
/// `atom` on.
void add_edges(const std::vector<bool>& truths, std::uint32_t atom, Automaton::Edge edge,
               std::vector<Automaton::Edge>& edges) {
  if (std::ranges::count(truths, true) == 0) return;
  if (truths.size() == 1) return edges.push_back(std::move(edge));
  std::vector<bool> where_false;
  std::vector<bool> where_true;
  for (std::size_t i = 0; i < truths.size(); ++i)
    (i % 2 == 0 ? where_false : where_true).push_back(truths[i]);
  if (where_false != where_true) {
    edge.guard.push_back(2 * atom + 1);
    add_edges(where_false, atom + 1, edge, edges);
    --edge.guard.back();
  }
  add_edges(where_true, atom + 1, std::move(edge), edges);
}

/// A state is a location, and whether the moves that led there accepted.
Automaton closure_of(ClaimReader& claim) {
  Automaton automaton;
  for (const ExprId atom : claim.atoms)
    automaton.atoms.push_back({fmt::format("condition {}", automaton.atoms.size() + 1), atom});
  std::vector<Arrival> states{{claim.start()}};
  std::vector<Moves> exact(1U << claim.atoms.size());
  std::vector<Moves> by_letter;
  for (Letter letter = 0; letter < exact.size(); ++letter) {
    for (std::uint32_t location = 0; location < claim.locations(); ++location)
      exact[letter].push_back(claim.move(location, letter));
    by_letter.push_back(closed_moves(exact[letter]));
  }
  if (follows_further(by_letter, exact, states[0].location)) throw Unsuited();

  const auto number_of = [&](Arrival arrival) -> std::uint32_t {
    if (arrival.violated) return Automaton::accept_all;
    if (std::ranges::count(states, arrival) == 0) states.push_back(arrival);
    return std::ranges::find(states, arrival) - states.begin();
  };
  while (automaton.states.size() < states.size()) {
    const Arrival state = states[automaton.states.size()];
    std::map<std::uint32_t, std::vector<bool>> letters_to;
    for (Letter letter = 0; letter < by_letter.size(); ++letter) {
      for (const Arrival arrival : by_letter[letter][state.location])
        letters_to.try_emplace(number_of(arrival), by_letter.size()).first->second[letter] = true;
    }
    std::vector<Automaton::Edge> edges;
    for (const auto& [target, letters] : letters_to) add_edges(letters, 0, {target, {}}, edges);
    automaton.states.push_back({state.accepted, std::move(edges)});
  }
  merge_alike_states(automaton.states);
  return automaton;
}

}  // namespace

std::optional<Automaton> stutter_closure(Builder& builder, const Property& property) {
  try {
    ClaimReader claim(builder, property);
    return closure_of(claim);
  } catch (const Unsuited&) {
    return std::nullopt;
  }
}

}  // namespace trawl
