#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "coordinator/import/xlia/code.hpp"

namespace trawl::xlia {

using Kind = Expression::Kind;

Value Code::value(const Expression& expression, const Type* wanted) {
  const Nesting nesting = out_->nest(expression.position);
  const Position outer = out_->position();
  out_->locate(expression.position);
  Value result = compute(expression, wanted);
  if (result.is_scalar()) out_->check_depth(result.scalar, expression.position);
  out_->locate(outer);
  return result;
}

Value Code::value_in(Scope& scope, const Expression& expression, const Type* wanted) {
  Value result;
  in_scope(scope, [&] { result = value(expression, wanted); });
  return result;
}

ExprId Code::condition(const Expression& expression) {
  return checked(value(expression), Sort::boolean, expression.position);
}

// `Sort::rational` stands for any number.
ExprId Code::checked(const Value& value, Sort sort, Position position) const {
  if (value.is_scalar() &&
      (value.type->sort == sort || (sort == Sort::rational && value.type->is_number()))) {
    return value.scalar;
  }
  constexpr const char* wanted[] = {"a condition", "an integer", "a number", "a string"};
  out_->refuse(position, fmt::format("expected {}, found {}", wanted[index_of(sort)], value.type_name()));
}

Value Code::compute(const Expression& expression, const Type* wanted) {
  switch (expression.kind) {
    case Kind::integer: return storage_->scalar(out_->number(expression.text, Sort::integer));
    case Kind::rational: return storage_->scalar(out_->number(expression.text, Sort::rational));
    case Kind::string: return storage_->scalar(out_->text(expression.text));
    case Kind::name: return named(expression, wanted);
    case Kind::member: return member(expression);
    case Kind::index: return indexed(expression);
    case Kind::call: return call_value(expression);
    case Kind::unary: return unary(expression);
    case Kind::chain: return chain(expression);
    case Kind::conditional: return conditional(expression, wanted);
    case Kind::list: return list(expression, wanted);
    case Kind::quantifier: return quantified(expression);
    case Kind::conversion: break;
  }
  const Type* target = type(*expression.type);
  const Value operand = value(expression.operands[0], target);
  if (target->is_number() && operand.is_scalar() && operand.type->sort != Sort::text) {
    return {.type = target, .scalar = out_->convert(operand.scalar, target->sort)};
  }
  if (target->is_scalar()) return {.type = target, .scalar = storage_->cells(operand, *target)[0]};
  const Place copy = storage_->temporary(target);
  storage_->store(copy, operand);
  return storage_->read(copy);
}

Value Code::named(const Expression& name, const Type* wanted) {
  const std::string& text = name.text;
  if (text == "true" || text == "false") return storage_->scalar(out_->boolean(text == "true"));
  if (text == "$time" || text == "$delay" || text == "$delta") return time_value(name);
  for (Scope* at = &scope(); at != nullptr; at = at->outer) {
    if (Symbol* symbol = at->own(Space::data, text)) return symbol_value(*symbol, name.position);
    if (auto found = literal(name, *at, wanted)) return *found;
  }
  if (const auto number = wanted == nullptr ? std::nullopt : wanted->literal(text)) {
    return {.type = wanted, .scalar = out_->constant(*number)};
  }
  if (delegates.observe) {
    if (Symbol* symbol = units_->symbol_below(Space::data, name, units_->system())) {
      return symbol_value(*symbol, name.position);
    }
  }
  out_->refuse(name.position, fmt::format("unknown name '{}'", text));
}

std::optional<Value> Code::literal(const Expression& name, Scope& scope, const Type* wanted) {
  std::optional<Value> found;
  for (auto [entry, end] = scope.literals.equal_range(name.text); entry != end; ++entry) {
    const bool is_wanted = wanted != nullptr && wanted->literal(name.text);
    const Type* owner = is_wanted ? wanted : resolve(*entry->second).value.type;
    const ExprId number = out_->constant(*owner->literal(name.text));
    if (found && found->scalar != number) {
      out_->refuse(name.position, fmt::format("'{0}' could be '{1}.{0}' or '{2}.{0}'", name.text,
                                              found->type->name, owner->name));
    }
    found = {.type = owner, .scalar = number};
  }
  return found;
}

Value Code::symbol_value(Symbol& symbol, Position position) {
  const Declaration& declaration = *resolve(symbol).declaration;
  if (declaration.transient && delegates.observe)
    out_->refuse(position, "a property cannot read a transient variable");
  if (declaration.kind != Declaration::Kind::macro) return symbol.value;
  if (std::exchange(symbol.expanding, true)) {
    out_->refuse(position, fmt::format("'{}' is defined in terms of itself", declaration.name.text));
  }
  Symbol alias{.value = symbol.value};
  bind(alias, value_in(*symbol.scope, *declaration.value, symbol.value.type), true);
  symbol.expanding = false;
  return alias.value;
}

Value Code::member(const Expression& expression) {
  const Expression& base = expression.operands[0];
  const auto missing = [&](const std::string& owner, const char* what) {
    out_->refuse(expression.position, fmt::format("'{}' has no {} '{}'", owner, what, expression.text));
  };
  Symbol* data = units_->symbol(Space::data, base, scope());
  if (data == nullptr || resolve(*data).value.type->is_scalar()) {
    if (Unit* unit = units_->find(base, scope())) {
      if (Symbol* symbol = unit->scope.own(Space::data, expression.text))
        return symbol_value(*symbol, expression.position);
      if (auto found = literal(expression, unit->scope, nullptr)) return *found;
      missing(unit->name.text, "variable");
    }
    if (Symbol* symbol = units_->symbol(Space::type, base, scope())) {
      const Type* owner = resolve(*symbol).value.type;
      const auto number = owner->literal(expression.text);
      if (!number) missing(owner->name, "literal");
      return {.type = owner, .scalar = out_->constant(*number)};
    }
  }
  const Value whole = value(base);
  if (whole.is_collection() && expression.text == "size") return storage_->scalar(storage_->size(whole));
  if (!whole.place) missing(whole.type_name(), "field");
  const auto found = std::ranges::find(whole.type->fields, expression.text, &Field::name);
  if (found == whole.type->fields.end()) missing(whole.type_name(), "field");
  return storage_->read(Storage::field(*whole.place, found - whole.type->fields.begin()));
}

Value Code::indexed(const Expression& expression) {
  const Value whole = value(expression.operands[0]);
  if (!whole.place || whole.type->element == nullptr) {
    out_->refuse(expression.position,
                 fmt::format("expected an array or collection, found {}", whole.type_name()));
  }
  const Expression& index = expression.operands[1];
  return storage_->read(
      storage_->checked_item(*whole.place, checked(value(index), Sort::integer, index.position)));
}

Value Code::list(const Expression& expression, const Type* wanted) {
  Value result;
  for (const Expression& operand : expression.operands) {
    const std::size_t at = result.items.size();
    const Type* part = nullptr;
    if (wanted != nullptr) part = at < wanted->fields.size() ? wanted->fields[at].type : wanted->element;
    result.items.push_back(value(operand, part));
  }
  return result;
}

Value Code::conditional(const Expression& expression, const Type* wanted) {
  const ExprId test = condition(expression.operands[0]);
  Value then;
  Value otherwise;
  const StmtId before_then = out_->capture([&] { then = value(expression.operands[1], wanted); });
  const StmtId before_otherwise = out_->capture([&] { otherwise = value(expression.operands[2], wanted); });
  const Type* common = then.type != nullptr ? then.type : otherwise.type;
  if (then.is_scalar() && otherwise.is_scalar()) {
    storage_->equal(then, otherwise);  // Refuses types that do not go together.
    if (then.type != otherwise.type)
      common = storage_->plain(std::max(then.type->sort, otherwise.type->sort));
    if (out_->is_skip(before_then) && out_->is_skip(before_otherwise)) {
      return {.type = common, .scalar = out_->conditional(test, then.scalar, otherwise.scalar)};
    }
  }
  if (common == nullptr) common = wanted;
  if (common == nullptr) out_->refuse(expression.position, "the type of these lists is not known here");
  const Place result = storage_->temporary(common);
  const auto side = [&](StmtId before, const Value& chosen) {
    return out_->sequence({before, out_->capture([&] { storage_->store(result, chosen); })});
  };
  const StmtId first = side(before_then, then);
  out_->emit(out_->branch(test, first, side(before_otherwise, otherwise)));
  return storage_->read(result);
}

Value Code::quantified(const Expression& expression) {
  const Declaration declaration{.kind = Declaration::Kind::constant, .name = expression.names[0]};
  const Type* domain = type(*expression.type);
  if (!domain->is_scalar() || domain->sort == Sort::text) {
    out_->refuse(expression.type->position, "a bound variable must be a number or a boolean");
  }
  const VarId variable = out_->scratch(declaration.name.text, domain->sort);
  Scope inner{.outer = &scope()};
  Symbol& bound = inner.declare(declaration, out_->model().sources);
  bound.progress = Symbol::Progress::resolved;
  bound.value = {.type = domain, .scalar = out_->load(variable)};
  ExprId body = none<ExprId>;
  if (!out_->is_skip(
          out_->capture([&] { in_scope(inner, [&] { body = condition(expression.operands[0]); }); }))) {
    out_->refuse(expression.position, "a quantifier cannot call a routine that is more than one 'return'");
  }
  const ExprId in_range = storage_->in_range(bound.value);
  return storage_->scalar(
      expression.text == "exists"
          ? out_->quantified(Op::exists, variable, out_->all({in_range, body}))
          : out_->quantified(Op::forall, variable, out_->any({out_->negation(in_range), body})));
}

}  // namespace trawl::xlia
