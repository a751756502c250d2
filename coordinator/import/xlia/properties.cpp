#include "coordinator/import/xlia/properties.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "coordinator/import/xlia/parser.hpp"

namespace trawl::xlia {
namespace {

using Connective = std::pair<std::string_view, Formula::Kind>;

constexpr Connective connectives[] = {{"!", Formula::Kind::negation},     {"&&", Formula::Kind::conjunction},
                                      {"||", Formula::Kind::disjunction}, {"->", Formula::Kind::implication},
                                      {"=>", Formula::Kind::implication}, {"<->", Formula::Kind::equivalence},
                                      {"X", Formula::Kind::next},         {"[]", Formula::Kind::always},
                                      {"<>", Formula::Kind::eventually},  {"U", Formula::Kind::until},
                                      {"W", Formula::Kind::weak_until},   {"V", Formula::Kind::release}};

Formula::Kind connective(std::string_view op) {
  const auto* found = std::ranges::find(connectives, op, &Connective::first);
  return found == std::end(connectives) ? Formula::Kind::atom : found->second;
}

Formula::Kind kind_of(const Expression& expression) {
  if (expression.kind == Expression::Kind::unary) return connective(expression.text);
  return expression.kind == Expression::Kind::chain ? connective(expression.names[0].text)
                                                    : Formula::Kind::atom;
}

bool is_temporal(const Expression& expression) {
  const Formula::Kind kind = kind_of(expression);
  return kind >= Formula::Kind::next ||
         (kind != Formula::Kind::atom && std::ranges::any_of(expression.operands, is_temporal));
}

std::string text_of(const Model& model, const Expression& first, const Expression& last) {
  return model.sources[first.position.file].text.substr(first.begin, last.end - first.begin);
}

// Binary connectives group to the right, so each operand is a level deeper than the one before.
FormulaId formula(Model& model, const Expression& expression,
                  const std::function<ExprId(const Expression&)>& condition, std::size_t depth = 0) {
  check_nesting(depth, max_code_nesting, "operators", model.sources, expression.position);
  auto& formulas = model.formulas;
  const std::string text = text_of(model, expression, expression);
  if (!is_temporal(expression)) return formulas.add({.atom = condition(expression), .text = text});
  const std::vector<Expression>& operands = expression.operands;
  FormulaId result = formula(model, operands.back(), condition, depth + operands.size());
  if (operands.size() == 1) return formulas.add({.kind = kind_of(expression), .left = result, .text = text});
  for (std::size_t i = operands.size() - 1; i-- > 0;) {
    result = formulas.add({.kind = connective(expression.names[i].text),
                           .left = formula(model, operands[i], condition, depth + i + 1),
                           .right = result,
                           .text = text_of(model, operands[i], operands.back())});
  }
  return result;
}

}  // namespace

void add_option_properties(const ImportOptions& options, Model& model,
                           const std::function<ExprId(const Expression&)>& condition) {
  const auto parse = [&](const std::string& origin, const std::string& text) {
    return Parser(model.sources, model.sources.add(origin, text)).property();
  };
  for (std::size_t i = 0; i < options.formulas.size(); ++i) {
    const Expression written = parse("<--ltl>", options.formulas[i]);
    model.properties.push_back({.name = fmt::format("ltl:option{}", i + 1),
                                .formula = formula(model, written, condition),
                                .position = written.position});
  }
  for (std::size_t i = 0; i < options.invariants.size(); ++i) {
    const Expression written = parse("<--invariant>", options.invariants[i]);
    model.properties.push_back({.name = fmt::format("invariant:{}", i + 1),
                                .kind = Property::Kind::invariant,
                                .condition = condition(written),
                                .position = written.position});
  }
  for (const std::string& text : options.predicates)
    model.predicates.add({text, condition(parse("<predicate>", text))});
}

void Properties::add(const ImportOptions& options) {
  code_->delegates.observe = [this](const Expression& call) { return observation(call); };
  add_option_properties(options, out_->model(), [this](const Expression& part) { return condition(part); });
  code_->delegates.observe = nullptr;
}

StmtId Properties::forget_actions() {
  std::vector<StmtId> steps;
  steps.reserve(flags_.size());
  for (const auto& [name, flag] : flags_) steps.push_back(out_->set(flag, false));
  return out_->sequence(steps);
}

ExprId Properties::condition(const Expression& expression) {
  ExprId result = none<ExprId>;
  if (!out_->is_skip(code_->within(units_->system(), [&] { result = code_->condition(expression); }))) {
    out_->refuse(expression.position, "a property cannot call a routine that is more than one 'return'");
  }
  return result;
}

std::optional<ExprId> Properties::observation(const Expression& call) {
  const std::string& kind = call.operands[0].text;
  if (kind != "active" && kind != "finished" && kind != "fired" && kind != "input" && kind != "output")
    return std::nullopt;
  if (call.operands.size() != 2 || (call.operands[1].kind != Expression::Kind::name &&
                                    call.operands[1].kind != Expression::Kind::member)) {
    out_->refuse(call.position, fmt::format("'{}' takes one name", kind));
  }
  const Expression& path = call.operands[1];
  if (kind != "active" && kind != "finished") return action(kind, path);
  const Unit& unit = units_->get(path, units_->system().scope);
  if (unit.is_pseudo())
    out_->refuse(path.position, fmt::format("'{}' is a pseudo-state, where no step ends", path.text));
  return kind == "active" ? control_->active(unit) : control_->finished(unit);
}

ExprId Properties::action(const std::string& kind, const Expression& path) {
  Unit& system = units_->system();
  Unit& within = path.kind == Expression::Kind::member ? units_->get(path.operands[0], system.scope) : system;
  const std::string name = fmt::format("{}({})", kind, within.qualified(path.text));
  const auto [entry, added] = flags_.try_emplace(name);
  if (!added) return out_->load(entry->second);
  const VarId flag = entry->second = out_->model().variables.add({.name = name,
                                                                  .sort = Sort::boolean,
                                                                  .range = {0, 1},
                                                                  .role = Role::internal,
                                                                  .position = path.position});
  if (kind != "fired") {
    const Symbol& port = network_->port_of(within, {.position = path.position, .text = path.text});
    const Direction direction = kind == "input" ? Direction::input : Direction::output;
    if (port.declaration->direction != Direction::both && port.declaration->direction != direction) {
      out_->refuse(path.position, fmt::format("'{}' is not an {} port", path.text, kind));
    }
    network_->watch(port, direction, within, flag);
    return out_->load(flag);
  }
  bool found = false;
  for (Unit& unit : units_->all()) {
    for (Edge& edge : unit.edges) {
      if (edge.syntax->name.text != path.text || !within.encloses(unit)) continue;
      edge.flags.push_back(flag);
      found = true;
    }
  }
  if (!found)
    out_->refuse(path.position, fmt::format("'{}' has no transition '{}'", within.name.text, path.text));
  return out_->load(flag);
}

}  // namespace trawl::xlia
