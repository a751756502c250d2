#include <fmt/format.h>

#include "coordinator/export/environment/environments.hpp"

namespace trawl::protocol {
namespace {

using Kind = Term::Kind;

std::string expression(const Sources& sources, const Term& term) {
  if (term.kind == Kind::null) return "()";
  if (term.is_plain_call() && term.parts[0]->action.emits) return term.parts[0]->action.method + "()";
  if (term.is_parallel()) {
    sources.fail(
        term.position,
        "regular assumptions have threads at the top only, so they cannot express this parallel part");
  }
  if (term.kind == Kind::event || term.kind == Kind::call) {
    sources.fail(
        term.position,
        "regular assumptions have whole calls to the component only, so they cannot express this event");
  }
  std::vector<std::string> operands;
  bool optional = false;
  for (const TermPtr& part : term.parts) {
    optional |= part->kind == Kind::null;
    if (part->kind == Kind::null) continue;
    const std::string text = expression(sources, *part);
    operands.push_back(part->kind == Kind::call ? text : '(' + text + ')');
  }
  if (term.kind == Kind::repeat) return operands[0] + '*';
  const std::string text = fmt::format("{}", fmt::join(operands, term.kind == Kind::sequence ? "; " : " | "));
  return optional ? '(' + text + ")?" : text;
}

}  // namespace

std::string bandera_assumptions(const Sources& sources, const Term& environment) {
  std::string text = "environment {\n  regular assumptions {\n";
  if (environment.kind != Kind::parallel)
    return text + fmt::format("    T0: {}\n  }}\n}}\n", expression(sources, environment));
  for (std::size_t i = 0; i < environment.parts.size(); ++i) {
    text += fmt::format("    T{}: {}\n", i, expression(sources, *environment.parts[i]));
  }
  return text + "  }\n}\n";
}

}  // namespace trawl::protocol
