#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "coordinator/import/xlia/code.hpp"

namespace trawl::xlia {

std::vector<const Expression*> Code::arguments(const Expression& call,
                                               const std::vector<Declaration>& parameters) const {
  const std::string& callee = call.operands[0].text;
  std::vector<const Expression*> found(parameters.size());
  for (std::size_t i = 0; i < call.names.size(); ++i) {
    const Expression& argument = call.operands[i + 1];
    const Name& label = call.names[i];
    std::size_t at = i;
    if (!label.text.empty()) {
      at = std::ranges::find(parameters, label.text, [](const Declaration& p) { return p.name.text; }) -
           parameters.begin();
      if (at == parameters.size())
        out_->refuse(label.position, fmt::format("'{}' has no parameter '{}'", callee, label.text));
    }
    if (at >= parameters.size()) {
      out_->refuse(argument.position,
                   fmt::format("too many arguments: '{}' takes {}", callee, parameters.size()));
    }
    if (found[at] != nullptr) out_->refuse(argument.position, "this parameter already has a value");
    found[at] = &argument;
  }
  return found;
}

Value Code::call_value(const Expression& call) {
  const Expression& callee = call.operands[0];
  if (Symbol* routine = units_->symbol(Space::routine, callee, scope())) {
    const std::vector<Value> results = expand(*routine, call);
    if (results.size() != 1) {
      out_->refuse(call.position, fmt::format("'{}' gives {} values, not 1", callee.text, results.size()));
    }
    return results[0];
  }
  if (const auto seen = delegates.observe ? delegates.observe(call) : std::nullopt)
    return storage_->scalar(*seen);
  if (auto result = built_in(call)) return *result;
  out_->refuse(callee.position, fmt::format("unknown routine '{}'", callee.text));
}

// Only the functions that measure may be given a buffer.
Value Code::container(const Expression& expression) {
  if (units_->symbol(Space::data, expression, scope()) != nullptr) return value(expression);
  const Symbol* buffer = units_->symbol(Space::buffer, expression, scope());
  if (buffer == nullptr && delegates.observe && expression.kind == Expression::Kind::name) {
    buffer = units_->symbol_below(Space::buffer, expression, units_->system());
  }
  return buffer != nullptr && buffer->value.place ? buffer->value : value(expression);
}

std::optional<Value> Code::built_in(const Expression& call) {
  const std::string& name = call.operands[0].text;
  const bool measures = name == "size" || name == "empty" || name == "nonempty" || name == "full";
  const bool binary = name == "min" || name == "max" || name == "contains";
  if (!measures && !binary && name != "abs") return std::nullopt;
  if (call.names.size() != (binary ? 2U : 1U)) {
    out_->refuse(call.position,
                 fmt::format("'{}' takes {}", name, binary ? "two arguments" : "one argument"));
  }
  if (measures) {
    const Value whole = container(call.operands[1]);
    const ExprId size = storage_->size(whole);
    if (name == "size") return storage_->scalar(size);
    if (name == "full") {
      if (!whole.is_collection()) return storage_->scalar(out_->boolean(true));
      return storage_->scalar(out_->equals(size, whole.type->bound.value_or(-1)));
    }
    return storage_->scalar(
        out_->binary(name == "empty" ? Op::equal : Op::not_equal, size, out_->constant(0)));
  }
  const Value first = value(call.operands[1]);
  if (name == "contains") {
    const Value sought = value(call.operands[2], first.type == nullptr ? nullptr : first.type->element);
    return storage_->scalar(storage_->contains(first, sought));
  }
  const ExprId a = checked(first, Sort::rational, call.operands[1].position);
  const ExprId b = binary ? checked(value(call.operands[2]), Sort::rational, call.operands[2].position)
                          : out_->unary(Op::negate, a);
  const ExprId ascending = out_->binary(Op::less, a, b);
  return storage_->scalar(name == "min" ? out_->conditional(ascending, a, b)
                                        : out_->conditional(ascending, b, a));
}

void Code::call_statement(const Statement& statement) {
  const Expression& call = statement.expressions[0];
  const Expression& callee = call.operands[0];
  Symbol* routine = units_->symbol(Space::routine, callee, scope());
  if (routine == nullptr && callee.text == "newfresh" && statement.expressions.size() == 1) {
    for (std::size_t i = 1; i < call.operands.size(); ++i) {
      const Expression& target = call.operands[i];
      modify(writable(value(target), target.position), [&](const Place& place) { storage_->refresh(place); });
    }
    return;
  }
  if (routine == nullptr) out_->refuse(callee.position, fmt::format("unknown routine '{}'", callee.text));
  const std::vector<Value> results = expand(*routine, call);
  for (std::size_t i = 1; i < statement.expressions.size(); ++i) {
    const Expression& target = statement.expressions[i];
    if (i > results.size()) {
      out_->refuse(target.position, fmt::format("'{}' gives {} values", callee.text, results.size()));
    }
    write(writable(value(target), target.position), results[i - 1]);
  }
}

// `parameter.value.type` is the declared type, if there is one.
void Code::bind(Symbol& parameter, Value argument, bool by_name) {
  const Type* declared = parameter.value.type;
  parameter.progress = Symbol::Progress::resolved;
  if (declared != nullptr && (!by_name || argument.type == nullptr)) {
    const Place copy = storage_->temporary(declared);
    storage_->store(copy, argument);
    argument = storage_->read(copy);
  } else if (declared != nullptr && declared->is_number()) {
    // A rational stays exact even under the name of an integer.
    const Sort sort =
        std::max(declared->sort, out_->sort(checked(argument, Sort::rational, out_->position())));
    if (sort != argument.type->sort) argument.type = declared;
    argument.scalar = out_->convert(argument.scalar, sort);
  } else if (declared != nullptr) {
    out_->capture([&] { storage_->cells(argument, *declared); });  // Only checks the type.
  }
  parameter.value = std::move(argument);
}

std::vector<Value> Code::expand(Symbol& routine, const Expression& call) {
  const Declaration& declaration = *routine.declaration;
  const std::string& name = declaration.name.text;
  if (routine.expanding)
    out_->refuse(call.position, fmt::format("'{}' calls itself; recursion is not supported", name));
  Scope inner{.outer = routine.scope};
  const std::vector<const Expression*> given = arguments(call, declaration.parameters);
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Declaration& written = declaration.parameters[i];
    if (given[i] == nullptr && !written.value) {
      out_->refuse(call.position, fmt::format("'{}' needs a value for '{}'", name, written.name.text));
    }
    Symbol& parameter = inner.declare(written, out_->model().sources);
    if (written.type) in_scope(*routine.scope, [&] { parameter.value.type = type(*written.type); });
    Value argument = given[i] != nullptr ? value(*given[i], parameter.value.type)
                                         : value_in(*routine.scope, *written.value, parameter.value.type);
    out_->locate(given[i] != nullptr ? given[i]->position : call.position);
    bind(parameter, std::move(argument), declaration.kind == Declaration::Kind::routine);
  }
  routine.expanding = true;
  std::vector<Value> results;
  in_scope(inner, [&] { results = routine_body(declaration, inner); });
  routine.expanding = false;
  return results;
}

std::vector<Value> Code::routine_body(const Declaration& routine, Scope& scope) {
  const Sources& sources = out_->model().sources;
  const std::vector<Statement>& body = routine.body->body;
  if (body.size() == 1 && body[0].text == "return" && body[0].expressions.size() == 1 &&
      routine.results.size() <= 1) {
    Symbol result;
    if (!routine.results.empty()) result.value.type = type(*routine.results[0].type);
    out_->locate(body[0].expressions[0].position);
    bind(result, value(body[0].expressions[0], result.value.type), true);
    return {result.value};
  }
  std::vector<Symbol*> results;
  results.reserve(routine.results.size());
  for (const Declaration& result : routine.results) results.push_back(&scope.declare(result, sources));
  for (const Declaration& local : routine.locals) scope.declare(local, sources);
  for (Symbol* symbol : scope.declared) resolve(*symbol);
  frame_.results = &results;
  statement(*routine.body);
  frame_.results = nullptr;
  if (frame_.returns > 0) out_->emit(out_->assign(jump_variable(), out_->constant(0)));
  std::vector<Value> values;
  for (const Symbol* result : results) {
    values.push_back(result->value);
    if (values.back().place) values.back().place->root = nullptr;  // The symbol ends with this call.
  }
  return values;
}

}  // namespace trawl::xlia
