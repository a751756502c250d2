#include "coordinator/import/harness/obligations.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::harness {
namespace {

using Kind = Formula::Kind;

bool is_temporal_assertion(const c::Function& function) {
  return function.body == none<c::StatementId> &&
         (function.name == "assert_r" || function.name == "assert_p");
}

}  // namespace

void Obligations::configure(const c::Program& program, Builder& builder, c::Settings& settings) {
  *this = {};
  program_ = &program;
  if (std::ranges::none_of(program.functions, is_temporal_assertion)) return;
  settings.observed = true;
  picked_ = builder.model().variables.add(
      {.name = "picked assertion", .range = {0, program.expressions.size()}, .role = Role::internal});
  settings.replace = [this, earlier = settings.replace](const c::Subject& subject) {
    subject_ = subject;
    return earlier ? earlier(subject) : c::Replacement{};
  };
  settings.external = [this, &builder, earlier = settings.external](
                          c::FunctionId callee, const std::vector<ExprId>& arguments,
                          MachineId machine) -> std::optional<c::Evaluation> {
    if (is_temporal_assertion((*program_)[callee])) return c::Evaluation{pick(callee, builder)};
    return earlier ? earlier(callee, arguments, machine) : std::nullopt;
  };
}

StmtId Obligations::pick(c::FunctionId callee, Builder& builder) {
  const c::Program& program = *program_;
  const Sources& sources = builder.model().sources;
  const std::string& name = program[callee].name;
  const bool is_statement = subject_.statement != none<c::StatementId>;
  const c::ExpressionId whole = is_statement ? program[subject_.statement].expression : subject_.condition;
  const c::ExpressionId id = whole == none<c::ExpressionId> ? whole : program.uncast(whole);
  const bool responds = name == "assert_r";
  if (!is_statement || id == none<c::ExpressionId> || program[id].kind != c::Expression::Kind::call ||
      program.named_function(program[id].operands[0]) != callee ||
      program[id].operands.size() != (responds ? 2 : 3)) {
    sources.fail(id == none<c::ExpressionId> ? program[callee].position : program[id].position,
                 fmt::format("{} is a statement of its own, with {}", name,
                             responds ? "one condition" : "two conditions"));
  }
  require_globals(id, sources);
  if (std::ranges::count(calls_, id) == 0) calls_.push_back(id);
  const ExprId number = builder.constant(std::ranges::find(calls_, id) - calls_.begin() + 1);
  return builder.branch(builder.binary(Op::equal, builder.load(picked_), builder.constant(0)),
                        builder.choice({builder.assign(picked_, number), builder.skip()}), builder.skip());
}

void Obligations::require_globals(c::ExpressionId root, const Sources& sources) const {
  for (std::vector open{root}; !open.empty();) {
    const c::Expression& part = (*program_)[open.back()];
    open.pop_back();
    open.insert(open.end(), part.operands.begin(), part.operands.end());
    if (part.object == none<c::ObjectId> || (*program_)[part.object].storage == c::Object::Storage::global)
      continue;
    sources.fail(part.position, fmt::format("a temporal assertion can name only global and static variables, "
                                            "and '{}' may end before it is decided",
                                            (*program_)[part.object].name));
  }
}

void Obligations::state(c::Lowering& lowering, Builder& builder) const {
  const c::Program& program = *program_;
  Model& model = builder.model();
  std::map<std::string, int> namesakes;
  for (std::int64_t number = 0; const c::ExpressionId id : calls_) {
    const c::Expression& call = program[id];
    const std::string text = normal_form(program, id);
    const auto atom = [&](ExprId condition, const std::string& spelling) {
      return model.formulas.add({.atom = condition, .text = spelling});
    };
    const auto operand = [&](std::size_t at) {
      return atom(lowering.observation(call.operands[at]), normal_form(program, call.operands[at]));
    };
    const auto joined = [&](Kind kind, FormulaId left, FormulaId right = none<FormulaId>) {
      return model.formulas.add({.kind = kind, .left = left, .right = right, .text = text});
    };
    const FormulaId first = operand(1);
    const FormulaId demand = call.operands.size() == 2 ? joined(Kind::eventually, first)
                                                       : joined(Kind::weak_until, first, operand(2));
    const FormulaId picked =
        atom(builder.binary(Op::equal, builder.load(picked_), builder.constant(++number)), "reached");
    FormulaId whole =
        joined(Kind::weak_until, joined(Kind::negation, picked), joined(Kind::conjunction, picked, demand));
    // A run that an assumption discards has no future to judge.
    if (const ExprId discarded = lowering.discarded(); builder.constant_value(discarded) != 0)
      whole = joined(Kind::disjunction, whole, joined(Kind::eventually, atom(discarded, "discarded")));

    std::string name =
        fmt::format("ltl:{}_{}", program[program.named_function(call.operands[0])].name, call.position.line);
    if (const int earlier = namesakes[name]++) name += fmt::format("_{}", earlier + 1);
    model.properties.push_back({.name = std::move(name), .formula = whole, .position = call.position});
  }
}

}  // namespace trawl::harness
