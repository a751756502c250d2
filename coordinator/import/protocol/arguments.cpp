#include "coordinator/import/protocol/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::protocol {
namespace {

/// `none` if `value` is not of the parameter's type.
ExprId expression_for(Builder& builder, const PortUse& use, std::size_t index, const Literal& value) {
  const Model& model = builder.model();
  const Type type = use.parameters[index].type;
  if (type == Type::enumeration && value.sort == Sort::text) {
    const Event& event = model.events[EventId{model.stmts[use.statement].id}];
    for (const auto& [number, name] : model.enumerations[event.enumerations[index]].names) {
      if (name == value.spelling) return builder.constant(number);
    }
  }
  switch (value.sort) {
    case Sort::boolean:
      return type == Type::boolean ? builder.boolean(value.spelling == "true") : none<ExprId>;
    case Sort::text: return type == Type::text ? builder.text(value.spelling) : none<ExprId>;
    default:
      if (type != Type::rational && (type != Type::integer || value.sort != Sort::integer))
        return none<ExprId>;
      return builder.number(value.spelling, value.sort);
  }
}

StmtId assign(Builder& builder, const PortUse& use, std::size_t index, ExprId value) {
  const Stmt fresh = builder.model().stmts[use.unknowns[index]];
  return builder.assign(VarId{fresh.id}, fresh.exprs.empty() ? none<ExprId> : fresh.exprs[0], value);
}

}  // namespace

std::vector<Literal> members_for(const ValueSet& set, const Parameter& parameter) {
  std::vector<Literal> members = set.values;
  if (parameter.names.empty()) return members;
  std::erase_if(members, [&](const Literal& value) {
    return std::ranges::count(parameter.names, value.spelling) == 0;
  });
  return members;
}

StmtId supply(Builder& builder, const PortUse& use, std::size_t index, const Literal& value) {
  const Model& model = builder.model();
  const ExprId expression = expression_for(builder, use, index, value);
  const Variable& target = model.variables[VarId{model.stmts[use.unknowns[index]].id}];
  if (expression == none<ExprId> ||
      (target.sort == Sort::integer && !target.range.contains(builder.bounds().range(expression)))) {
    model.sources.fail(value.position,
                       fmt::format("this does not fit value {} of the port {}, which is received at {}",
                                   index + 1, use.port, model.sources.where(use.position)));
  }
  return assign(builder, use, index, expression);
}

StmtId supply_from(Builder& builder, const PortUse& use, std::size_t index, const ValueSets& sets) {
  const Parameter& parameter = use.parameters[index];
  const ValueSet* set = values_for(sets, *use.action, parameter.type);
  if (set == nullptr && parameter.type != Type::boolean) return use.unknowns[index];
  std::vector<StmtId> choices;
  if (set == nullptr) {
    for (const bool truth : {false, true})
      choices.push_back(assign(builder, use, index, builder.boolean(truth)));
    return builder.choice(choices);
  }
  for (const Literal& value : members_for(*set, parameter))
    choices.push_back(supply(builder, use, index, value));
  if (choices.empty()) {
    builder.model().sources.fail(
        set->position,
        fmt::format("none of these is a constant of value {} of the port {}", index + 1, use.port));
  }
  return builder.choice(choices);
}

}  // namespace trawl::protocol
