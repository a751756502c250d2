#include "coordinator/import/statechart/conditions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/xlia/properties.hpp"

namespace trawl::statechart {
namespace {

using Form = Expression::Kind;

void spell_implications_out(Expression& expression) {
  for (Expression& operand : expression.operands) spell_implications_out(operand);
  if (expression.kind != Form::chain ||
      (expression.names[0].text != "->" && expression.names[0].text != "<->"))
    return;
  const auto negated = [](Expression operand) {
    const Position position = operand.position;
    return Expression{
        .kind = Form::unary, .position = position, .text = "!", .operands = {std::move(operand)}};
  };
  const bool implies = expression.names[0].text == "->";
  for (std::size_t i = 0; i < expression.operands.size(); ++i) {
    Expression& operand = expression.operands[i];
    if (!implies) operand = negated(negated(operand));
    if (implies && i + 1 < expression.operands.size()) operand = negated(operand);
  }
  for (xlia::Name& name : expression.names) name.text = implies ? "||" : "==";
}

}  // namespace

Conditions::Conditions(Emitter& out, Data& data, std::deque<Places>& places)
    : out_(out),
      data_(data),
      places_(places),
      expressions_(out, data, 0, [this](const Expression& call) { return observation(call); }) {
  Model& model = out.model();
  xlia::add_option_properties(out.options, model, [this](const Expression& part) { return condition(part); });
  if (!out.facts.tainted) return;
  // Nothing after opaque code counts as a violation.
  for (Property& property : model.properties) {
    if (property.kind == Property::Kind::invariant) {
      property.condition = out.any({out.unsure(), property.condition});
      continue;
    }
    const FormulaId unsure = model.formulas.add({.atom = out.unsure(), .text = "opaque code has run"});
    const FormulaId ever = model.formulas.add(
        {.kind = Formula::Kind::eventually, .left = unsure, .text = "<> opaque code has run"});
    property.formula = model.formulas.add({.kind = Formula::Kind::disjunction,
                                           .left = ever,
                                           .right = property.formula,
                                           .text = model.formulas[property.formula].text});
  }
}

ExprId Conditions::condition(Expression expression) {
  spell_implications_out(expression);
  qualify(expression);
  if (const std::optional<ExprId> known = expressions_.truth(expression)) return *known;
  const std::string& name = expressions_.culprit();
  std::string cause = "the types in this condition do not fit";
  if (!name.empty()) {
    cause = data_.find(0, name)
                ? fmt::format("the value of '{}' is not tracked, since its type is opaque or varies", name)
                : fmt::format("there is no variable '{}'; a state is tested with In('{}')", name, name);
  }
  complaints_.emplace_back(expression.position, cause);
  return out_.boolean(true);
}

// A name that only one chart has needs no prefix.
void Conditions::qualify(Expression& expression) {
  const std::string path = path_of(expression);
  if (path.empty()) {
    const bool names_action =
        expression.kind == Form::call && expression.operands.size() == 2 &&
        std::set<std::string>{"In", "active", "finished", "fired", "input", "output"}.contains(
            path_of(expression.operands[0]));
    for (std::size_t i = expression.kind == Form::call ? 1 : 0;
         i < expression.operands.size() && !names_action; ++i)
      qualify(expression.operands[i]);
    return;
  }
  std::vector<std::string> meanings;
  for (std::size_t index = 0; index < out_.system.charts.size(); ++index) {
    const Chart& chart = out_.system.charts[index];
    if (out_.facts.charts[index].types.contains(path)) meanings.push_back(chart.name + '.' + path);
  }
  if (meanings.size() > 1)
    complaints_.emplace_back(expression.position,
                             fmt::format("'{}' may be {} or {}", path, meanings[0], meanings[1]));
  if (!meanings.empty()) expression = name_expression(meanings[0], expression.position);
  for (const Chart& chart : out_.system.charts) {
    const std::string bare = path.starts_with(chart.name + '.') ? path.substr(chart.name.size() + 1) : path;
    if (meanings.empty() && chart.constants.contains(bare)) expression = chart.constants.at(bare);
  }
  if (path.starts_with("_event"))
    complaints_.emplace_back(expression.position, "an event is gone when its step ends; use input(NAME)");
}

std::optional<ExprId> Conditions::observation(const Expression& call) {
  if (call.operands.size() != 2) return std::nullopt;
  const std::string test = path_of(call.operands[0]);
  const Expression& argument = call.operands[1];
  const std::string name = argument.kind == Form::string ? argument.text : path_of(argument);
  if (test == "In" || test == "active" || test == "finished")
    return state_test(test, name, argument.position);
  if (test == "fired") return fired(name, argument.position);
  if (test == "input" || test == "output") return used(test, name, argument.position);
  return std::nullopt;
}

ExprId Conditions::state_test(const std::string& test, const std::string& name, Position position) {
  std::vector<ExprId> meanings;
  for (std::size_t index = 0; index < places_.size(); ++index) {
    Places& places = places_[index];
    const std::vector<VertexId> states = places.named(name);
    for (const VertexId state : states)
      meanings.push_back(test == "finished" ? places.done(state) : places.active(state));
    if (states.empty() && test == "finished" && name == out_.system.charts[index].name)
      meanings.push_back(places.finished());
  }
  if (meanings.empty()) out_.refuse(position, fmt::format("there is no state '{}'", name));
  if (meanings.size() > 1)
    out_.refuse(
        position,
        fmt::format("several states are called '{}'; put the name of a chart or an enclosing state before it",
                    name));
  return meanings[0];
}

ExprId Conditions::fired(const std::string& name, Position position) {
  std::vector<ExprId> flags;
  for (std::size_t index = 0; index < places_.size(); ++index) {
    const Chart& chart = out_.system.charts[index];
    for (const Edge& edge : chart.edges) {
      const auto is_called = [&](const std::string& label) {
        return label == name || label.starts_with(name + ": ");
      };
      if (is_called(edge.name) || is_called(chart.name + '.' + edge.name))
        flags.push_back(out_.load(out_.watch("fired(" + out_.qualified(index, edge.name) + ")")));
    }
  }
  if (flags.empty()) out_.refuse(position, fmt::format("there is no transition '{}'", name));
  return out_.any(flags);
}

ExprId Conditions::used(const std::string& direction, const std::string& name, Position position) {
  std::set<std::string> names{name};
  for (std::size_t index = 0; index < places_.size(); ++index) names.insert(out_.qualified(index, name));
  std::vector<ExprId> flags;
  flags.reserve(names.size());
  for (const std::string& each : names)
    flags.push_back(out_.load(out_.watch(fmt::format("{}({})", direction, each))));
  exchanges_.emplace_back(direction, std::move(names), position);
  return out_.any(flags);
}

void Conditions::check() const {
  if (!complaints_.empty()) out_.refuse(complaints_[0].first, complaints_[0].second);
  for (const auto& [direction, names, position] : exchanges_) {
    bool exists = false;
    for (const Event& event : out_.model().events) {
      const bool inward = event.kind == EventKind::input || event.kind == EventKind::receive;
      if (event.kind == EventKind::print || inward != (direction == "input")) continue;
      exists |=
          names.contains(event.name) || names.contains(out_.qualified(index_of(event.machine), event.name));
    }
    if (!exists) out_.refuse(position, fmt::format("no chart has such an {}", direction));
  }
}

}  // namespace trawl::statechart
