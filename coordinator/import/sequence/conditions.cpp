#include "coordinator/import/sequence/conditions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/analysis/steps.hpp"
#include "coordinator/import/xlia/properties.hpp"

namespace trawl::sequence {

using xlia::Expression;

void Conditions::add(const ImportOptions& options) {
  xlia::add_option_properties(options, b_.model(),
                              [this](const Expression& atom) { return condition(atom); });
}

StmtId Conditions::note(Index occurrence) {
  const Message& message = diagram_.messages[diagram_.occurrences[occurrence].message];
  const auto flag = happened_.find({message.name, message.send == occurrence});
  return flag == happened_.end() ? b_.skip() : b_.assign(flag->second, b_.boolean(true));
}

ExprId Conditions::condition(const Expression& expression) {
  const std::vector<Expression>& operands = expression.operands;
  const std::string& text = expression.text;
  if (expression.kind == Expression::Kind::name && text == "finished") return walker_.all_finished();
  if (expression.kind == Expression::Kind::name && (text == "true" || text == "false"))
    return b_.boolean(text == "true");
  if (expression.kind == Expression::Kind::unary && text == "!") return b_.negation(condition(operands[0]));
  if (expression.kind == Expression::Kind::chain) return chain(expression);
  const bool asks =
      expression.kind == Expression::Kind::call && operands.size() == 2 &&
      (operands[0].text == "sent" || operands[0].text == "received" || operands[0].text == "finished");
  if (asks) return observation(operands[0].text, operands[1]);
  b_.model().sources.fail(expression.position,
                          "expected sent(MESSAGE), received(MESSAGE), finished(LIFELINE) or finished");
}

ExprId Conditions::chain(const Expression& expression) {
  ExprId right = condition(expression.operands.back());
  for (std::size_t i = expression.names.size(); i-- > 0;) {
    const auto& [op, position] = expression.names[i];
    const ExprId left = condition(expression.operands[i]);
    if (op == "&&" || op == "||") {
      right = b_.binary(op == "&&" ? Op::logical_and : Op::logical_or, left, right);
    } else if (op == "->" || op == "=>") {
      right = b_.any({b_.negation(left), right});
    } else if (op == "<->") {
      right = b_.binary(Op::equal, left, right);
    } else {
      b_.model().sources.fail(position, fmt::format("a diagram has no data to apply '{}' to", op));
    }
  }
  return right;
}

ExprId Conditions::observation(const std::string& kind, const Expression& name) {
  Model& model = b_.model();
  if (kind == "finished") {
    for (const MachineId machine : model.machines.ids()) {
      if (model.machines[machine].name == name.text) return walker_.is_finished(index_of(machine));
    }
    model.sources.fail(name.position, fmt::format("no lifeline is called '{}'", name.text));
  }
  const bool sent = kind == "sent";
  const auto has_that_end = [&](const Message& message) {
    return message.name == name.text && (sent ? message.send : message.receive) != absent;
  };
  if (std::ranges::none_of(diagram_.messages, has_that_end))
    model.sources.fail(name.position,
                       fmt::format("no lifeline {} a message '{}'", sent ? "sends" : "receives", name.text));
  const auto [flag, added] = happened_.try_emplace({name.text, sent});
  if (added) flag->second = add_mark(model, fmt::format("{}({})", kind, name.text), Role::internal);
  return b_.load(flag->second);
}

}  // namespace trawl::sequence
