#include "common/change/fingerprints.hpp"

#include <algorithm>
#include <span>

namespace trawl {
namespace {

/// How many calls or steps ahead a routine or a place is told from others.
constexpr int rounds = 12;

template <class Enum>
Fingerprint tag(Enum value) {
  return joined_print(0x51ED, static_cast<Fingerprint>(value));
}

/// Fit to be added up with others.
Fingerprint spread(Fingerprint print) { return joined_print(0xADD, print); }

bool is_equality(const Expr& expr) { return expr.op == Op::equal || expr.op == Op::not_equal; }

/// Queues and links are numbered as they are declared. What the code does with them names them too.
bool starts_with_a_serial_number(const Model& model, const Stmt& stmt) {
  if (stmt.exprs.empty() || model.exprs[stmt.exprs[0]].op != Op::constant) return false;
  if (stmt.kind != StmtKind::observe) return stmt.kind == StmtKind::append || stmt.kind == StmtKind::take;
  const EventKind kind = model.events[EventId{stmt.id}].kind;
  return kind == EventKind::send || kind == EventKind::receive;
}

}  // namespace

Fingerprint joined_print(Fingerprint first, Fingerprint second) {
  Fingerprint print = (first * 0xD6E8FEB86659FD93 + 1) ^ second;
  print = (print ^ print >> 31) * 0x9E3779B97F4A7C15;
  return print ^ print >> 29;
}

Fingerprint print_of(std::string_view text) { return std::hash<std::string_view>{}(text); }

Fingerprints::Fingerprints(const Model& model, Places places)
    : model_(model), commuting_(model), mode_(places), routines_(model.routines.size(), 1) {
  std::map<std::string_view, std::uint32_t> namesakes;
  for (const Variable& variable : model.variables) {
    Fingerprint print = joined_print(print_of(variable.name), tag(variable.sort));
    if (variable.role != Role::scratch) print = joined_print(print, namesakes[variable.name]++);
    if (variable.role == Role::data) print = joined_print(print, variable.cells());
    variables_.push_back(print);
  }
  find_place_variables();
  for (const Machine& machine : model.machines) {
    for (std::int64_t index = 0; const Location& location : machine.locations) {
      const Place place{machine.control, index++};
      if (location.drawn) named_[place] = print_of(location.name);
    }
  }
  compute();
  for (int round = 0; round < rounds && (places == Places::told_apart || !routines_.empty()); ++round) {
    refine();
    compute();
  }
  if (places == Places::ignored) return;
  separate_places();
  compute();
}

void Fingerprints::find_place_variables() {
  for (const Variable& variable : model_.variables) {
    holds_places_.push_back((variable.role == Role::control || variable.role == Role::internal) &&
                            variable.sort == Sort::integer && variable.dimensions.empty());
  }
  const auto is_constant = [&](ExprId id) { return model_.exprs[id].op == Op::constant; };
  const auto rule_out = [&](VarId id) {
    if (id == none<VarId>) return;
    // Where places are ignored, a location is still no mere number.
    if (mode_ == Places::told_apart || model_.variables[id].role != Role::control)
      holds_places_[index_of(id)] = false;
  };
  for (const Expr& expr : model_.exprs) {
    if (is_equality(expr) && (is_constant(expr.operands[0]) || is_constant(expr.operands[1]))) continue;
    for (const ExprId operand : expr.operands) rule_out(place_variable(operand));
  }
  for (const Stmt& stmt : model_.stmts) {
    if (stmt.kind == StmtKind::select) continue;
    for (const ExprId expr : stmt.exprs) rule_out(place_variable(expr));
    if (stmt.kind == StmtKind::fresh || (stmt.kind == StmtKind::assign && !is_constant(stmt.exprs[0])))
      rule_out(VarId{stmt.id});
    if (stmt.kind != StmtKind::accept) continue;
    for (const std::int64_t key : stmt.keys) rule_out(VarId(key));
  }
}

VarId Fingerprints::place_variable(ExprId id) const {
  if (id == none<ExprId> || model_.exprs[id].op != Op::load) return none<VarId>;
  return holds_places(model_.exprs[id].variable) ? model_.exprs[id].variable : none<VarId>;
}

Fingerprint Fingerprints::of_value(VarId variable, std::int64_t value) const {
  if (!holds_places(variable) || value == 0) return tag(value);
  if (const auto found = named_.find({variable, value}); found != named_.end()) return found->second;
  const auto found = unnamed_.find({variable, value});
  if (found != unnamed_.end()) return found->second;
  return mode_ == Places::ignored ? 0 : tag(value);
}

void Fingerprints::compute() {
  exprs_.assign(model_.exprs.size(), 0);
  members_.assign(model_.exprs.size(), 0);
  may_fault_.assign(model_.exprs.size(), false);
  for (const ExprId id : model_.exprs.ids()) exprs_[index_of(id)] = of_operator(id);
  stmts_.clear();
  for (const Stmt& stmt : model_.stmts) stmts_.push_back(of_statement(stmt));
  formulas_.assign(model_.formulas.size(), 0);
  for (const FormulaId id : model_.formulas.ids()) {
    const Formula& formula = model_.formulas[id];
    Fingerprint print = joined_print(tag(formula.kind), of(formula.atom));
    for (const FormulaId part : {formula.left, formula.right})
      print = joined_print(print, part == none<FormulaId> ? 0 : formulas_[index_of(part)]);
    formulas_[index_of(id)] = print;
  }
}

// A routine is known by its body, and a place by what is done there.
void Fingerprints::refine() {
  // The first prints hold the numbers of places, so all start alike.
  const bool first = mode_ == Places::told_apart && unnamed_.empty() && !model_.machines.empty();
  for (const RoutineId id : model_.routines.ids())
    routines_[index_of(id)] = first ? 1 : of(model_.routines[id].body);
  if (mode_ == Places::ignored) return;
  std::map<Place, Fingerprint> next;
  for (const Machine& machine : model_.machines) {
    for (std::int64_t index = 0; const Location& location : machine.locations)
      next[{machine.control, index++}] = spread(of(location.moves));
  }
  for (const Stmt& stmt : model_.stmts) {
    if (stmt.kind != StmtKind::select || place_variable(stmt.exprs[0]) == none<VarId>) continue;
    for (std::size_t i = 0; i < stmt.keys.size(); ++i)
      next[{place_variable(stmt.exprs[0]), stmt.keys[i]}] += spread(of(stmt.children[i]));
  }
  for (auto& [place, print] : next) print = first ? 1 : print;
  unnamed_ = std::move(next);
}

void Fingerprints::separate_places() {
  std::map<std::pair<VarId, Fingerprint>, std::uint32_t> alike;
  for (auto* places : {&named_, &unnamed_}) {
    for (auto& [place, print] : *places) print = joined_print(print, alike[{place.first, print}]++);
  }
}

Fingerprint Fingerprints::of_equality(const Expr& expr) const {
  const auto side = [&](ExprId own, ExprId other) {
    const Expr& operand = model_.exprs[own];
    return spread(operand.op == Op::constant ? of_value(place_variable(other), operand.value) : of(own));
  };
  return joined_print(tag(Op::equal),
                      side(expr.operands[0], expr.operands[1]) + side(expr.operands[1], expr.operands[0]));
}

// A negation has the complement of the print, however it is spelt.
Fingerprint Fingerprints::of_operator(ExprId id) {
  const Expr& expr = model_.exprs[id];
  const auto [left, right, third] = expr.operands;
  bool faults = expr.site != none<SiteId>;
  for (const ExprId operand : expr.operands)
    faults |= operand != none<ExprId> && may_fault_[index_of(operand)];
  may_fault_[index_of(id)] = faults;

  if (expr.op == Op::logical_not) return ~of(left);
  if (is_equality(expr)) return expr.op == Op::equal ? of_equality(expr) : ~of_equality(expr);
  if (expr.op == Op::less) return joined_print(joined_print(tag(Op::less), of(left)), of(right));
  if (expr.op == Op::less_equal) return ~joined_print(joined_print(tag(Op::less), of(right)), of(left));
  const bool is_sum = expr.op == Op::add && expr.sort != Sort::text;
  if ((expr.op == Op::logical_and || expr.op == Op::logical_or || is_sum) && !faults) {
    for (const ExprId part : {left, right})
      members_[index_of(id)] +=
          model_.exprs[part].op == expr.op ? members_[index_of(part)] : spread(of(part));
    return joined_print(tag(expr.op), members_[index_of(id)]);
  }
  Fingerprint print = joined_print(tag(expr.op), tag(expr.sort));
  print = joined_print(print, expr.op == Op::literal ? print_of(model_.literals[expr.value]) : expr.value);
  if (expr.variable != none<VarId>) print = joined_print(print, variables_[index_of(expr.variable)]);
  for (const ExprId operand : expr.operands) print = joined_print(print, of(operand));
  return print;
}

Fingerprint Fingerprints::of_sequence(std::vector<StmtId> items) const {
  std::erase_if(items, [&](StmtId id) { return of(id) == 0; });
  if (items.size() < 2) return items.empty() ? 0 : of(items[0]);
  const std::vector<std::uint32_t> layers = commuting_.layers(items);
  Fingerprint sum = 0;
  for (std::size_t i = 0; i < items.size(); ++i) sum += joined_print(tag(layers[i]), of(items[i]));
  return joined_print(tag(StmtKind::sequence), sum);
}

// What the statement's `id` names.
Fingerprint Fingerprints::of_subject(const Stmt& stmt) const {
  switch (stmt.kind) {
    case StmtKind::assign: return variables_[stmt.id];
    case StmtKind::fresh: {
      const Range range = model_.variables[VarId{stmt.id}].range;
      return joined_print(joined_print(variables_[stmt.id], range.low), range.high);
    }
    case StmtKind::call: return routines_[stmt.id];
    case StmtKind::run: return print_of(model_.machines[MachineId{stmt.id}].name);
    case StmtKind::observe: {
      const Event& event = model_.events[EventId{stmt.id}];
      return joined_print(tag(event.kind), print_of(event.name));
    }
    case StmtKind::offer:
    case StmtKind::accept: {
      const Link& link = model_.links[LinkId{stmt.id}];
      Fingerprint print = joined_print(joined_print(print_of(link.name), tag(link.kind)), link.receivers);
      for (const std::int64_t key : stmt.keys) print = joined_print(print, variables_[key]);
      return print;
    }
    default: return stmt.id;
  }
}

Fingerprint Fingerprints::of_statement(const Stmt& stmt) const {
  Fingerprint print = joined_print(tag(stmt.kind), of_subject(stmt));
  Fingerprint sum = 0;
  switch (stmt.kind) {
    case StmtKind::fire: return 0;
    case StmtKind::sequence: return of_sequence(stmt.children);
    case StmtKind::choice:
    case StmtKind::together:
    case StmtKind::meet:
      for (const StmtId child : stmt.children) sum += spread(of(child));
      return joined_print(print, sum);
    case StmtKind::branch:
      return joined_print(print, joined_print(of(stmt.exprs[0]), of(stmt.children[0])) +
                                     joined_print(~of(stmt.exprs[0]), of(stmt.children[1])));
    case StmtKind::select:
      for (std::size_t i = 0; i < stmt.keys.size(); ++i)
        sum += joined_print(of_value(place_variable(stmt.exprs[0]), stmt.keys[i]), of(stmt.children[i]));
      return joined_print(joined_print(print, of(stmt.exprs[0])),
                          joined_print(sum, of(stmt.children.back())));
    case StmtKind::assign:
      if (holds_places(VarId{stmt.id}) && model_.exprs[stmt.exprs[0]].op == Op::constant) {
        const Fingerprint place = of_value(VarId{stmt.id}, model_.exprs[stmt.exprs[0]].value);
        return place == 0 ? 0 : joined_print(print, place);
      }
      break;
    default: break;
  }
  if (stmt.site != none<SiteId>) print = joined_print(print, tag(model_.sites[stmt.site].kind));
  for (const ExprId expr : std::span(stmt.exprs).subspan(starts_with_a_serial_number(model_, stmt) ? 1 : 0))
    print = joined_print(print, of(expr));
  for (const StmtId child : stmt.children) print = joined_print(print, of(child));
  return print;
}

Fingerprint Fingerprints::of_moves(MachineId machine) const {
  const Machine& row = model_.machines[machine];
  Fingerprint sum = 0;
  for (std::int64_t index = 0; const Location& location : row.locations)
    sum += joined_print(of_value(row.control, index++), of(location.moves));
  return joined_print(print_of(row.name), sum);
}

Fingerprint Fingerprints::of(const Property& property) const {
  Fingerprint print = joined_print(tag(property.kind), of(property.condition));
  if (property.formula != none<FormulaId>) print = joined_print(print, formulas_[index_of(property.formula)]);
  return property.claim == none<MachineId> ? print : joined_print(print, of_moves(property.claim));
}

Fingerprint Fingerprints::of_model() const {
  Fingerprint sum = 0;
  for (const MachineId id : model_.machines.ids()) sum += of_moves(id);
  for (const Routine& routine : model_.routines) sum += spread(of(routine.body));
  for (const Property& property : model_.properties)
    sum += joined_print(print_of(property.name), of(property));
  Fingerprint print = joined_print(joined_print(sum, of(model_.init)), of(model_.step));
  for (const ExprId mark : {model_.valid_end, model_.accepting, model_.progress})
    print = joined_print(print, of(mark));
  return print;
}

}  // namespace trawl
