// The operators of the pivot on values, and the rewriting of terms.
#include <algorithm>
#include <array>
#include <string>

#include "common/model/arithmetic.hpp"
#include "common/term/constants.hpp"
#include "common/term/terms.hpp"

namespace trawl {
namespace {

constexpr Value one = Value::small(1);

void collect(Value value, std::uint64_t walk, std::uint64_t& seen, std::vector<Value>& symbols) {
  if (value.is_symbol()) {
    const bool may_be_known = (seen & symbol_bits(value)) != 0;
    if (!may_be_known || std::ranges::find(symbols, value) == symbols.end()) symbols.push_back(value);
    seen |= symbol_bits(value);
  } else if (symbols_end(value) != 0 && value.term().walk != walk) {
    value.term().walk = walk;
    for (const Value part : value.term().parts()) collect(part, walk, seen, symbols);
  }
}

}  // namespace

// `kind` is from `divide` to `bit_xor`.
Value Terms::operation(TermKind kind, Value a, Value b) {
  if (kind == TermKind::truncate) {
    if (a.sort() == Sort::integer) return a;
    return a.is_constant() ? fold_integers(*this, kind, a, b) : intern(kind, Sort::integer, std::array{a});
  }
  if (a.is_constant() && b.is_constant()) return fold_integers(*this, kind, a, b);
  if (kind >= TermKind::bit_and) {
    if (precedes(b, a)) std::swap(a, b);
    if (a == b) return kind == TermKind::bit_xor ? Value() : a;
    if (a == Value()) return kind == TermKind::bit_and ? a : b;
  } else if (kind == TermKind::shift_left && b.is_constant()) {
    return multiply(operation(kind, one, b), a);
  } else if (b == Value()) {
    return kind == TermKind::shift_right ? a : b;
  } else if (b == one && kind != TermKind::shift_right) {
    return kind == TermKind::divide ? a : Value();
  }
  return intern(kind, Sort::integer, std::array{a, b});
}

Value Terms::wrap(Value operand, std::int64_t bits, bool is_signed) {
  const auto power = [&](std::int64_t count) {
    return apply(Op::shift_left, Sort::integer, one, integer(count));
  };
  const Value offset = is_signed ? power(bits - 1) : Value();
  return subtract(operation(TermKind::modulo, add(operand, offset), power(bits)), offset);
}

Value Terms::apply(Op op, Sort sort, Value a, Value b) {
  const bool exact_division = op == Op::divide && sort == Sort::rational;
  if (a.is_small() && b.is_small() && !exact_division) {
    if (const auto result = trawl::apply(op, a.as_small(), b.as_small())) return integer(*result);
  }
  switch (op) {
    case Op::logical_not: return negation(a);
    case Op::negate: return negate(a);
    case Op::wrap_unsigned:
    case Op::wrap_signed: return wrap(a, b.as_small(), op == Op::wrap_signed);
    case Op::to_rational: return a;
    case Op::truncate: return operation(TermKind::truncate, a, b);
    case Op::surely: return Value::boolean(a.is_true());
    case Op::add:
      if (sort != Sort::text || a == Value() || b == Value()) return add(a, b);
      if (a.is_constant() && b.is_constant()) return text(std::string(text_of(a)).append(text_of(b)));
      return intern(TermKind::join, Sort::text, std::array{a, b});
    case Op::subtract: return subtract(a, b);
    case Op::multiply: return multiply(a, b);
    case Op::divide: return exact_division ? quotient(a, b) : operation(TermKind::divide, a, b);
    case Op::remainder: return operation(TermKind::remainder, a, b);
    case Op::shift_left: return operation(TermKind::shift_left, a, b);
    case Op::shift_right: return operation(TermKind::shift_right, a, b);
    case Op::bit_and: return operation(TermKind::bit_and, a, b);
    case Op::bit_or: return operation(TermKind::bit_or, a, b);
    case Op::bit_xor: return operation(TermKind::bit_xor, a, b);
    case Op::equal: return equal(a, b, sort);
    case Op::not_equal: return negation(equal(a, b, sort));
    case Op::less: return compare(TermKind::less, a, b);
    default: assert(op == Op::less_equal); return compare(TermKind::less_equal, a, b);
  }
}

Value Terms::rebuild(const Term& term, std::span<const Value> parts) {
  assert(!term.is_constant() && parts.size() == term.size);
  if (is_atom(term.kind)) return compare(term.kind, parts[0], parts[1]);
  switch (term.kind) {
    case TermKind::sum: {
      std::array<Addend, 8> few;
      std::vector<Addend> many(term.addends() > few.size() ? term.addends() : 0);
      const std::span addends(many.empty() ? few.data() : many.data(), term.addends());
      for (std::size_t i = 0; i < addends.size(); ++i) addends[i] = {parts[1 + 2 * i], parts[2 + 2 * i]};
      return sum(parts[0], addends);
    }
    case TermKind::product: return multiply(parts[0], parts[1]);
    case TermKind::quotient: return quotient(parts[0], parts[1]);
    case TermKind::conditional: return conditional(parts[0], parts[1], parts[2], term.sort);
    case TermKind::join: return apply(Op::add, Sort::text, parts[0], parts[1]);
    case TermKind::same_text: return equal(parts[0], parts[1], Sort::text);
    case TermKind::negation: return negation(parts[0]);
    case TermKind::conjunction:
    case TermKind::disjunction: return connect(term.kind, parts);
    case TermKind::exists:
    case TermKind::forall: return quantified(term.kind, parts[0], parts[1]);
    default: return operation(term.kind, parts.front(), parts.back());
  }
}

Value Terms::substituted(Value value, std::uint64_t walk, const std::function<Value(Value)>& image) {
  if (value.is_symbol()) return image(value);
  if (symbols_end(value) == 0) return value;
  const Term& term = value.term();
  if (term.walk == walk) return term.note;
  std::array<Value, 9> few;
  std::vector<Value> many(term.size > few.size() ? term.size : 0);
  const std::span parts(many.empty() ? few.data() : many.data(), term.size);
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = substituted(term[i], walk, image);
  term.note = std::ranges::equal(parts, term.parts()) ? value : rebuild(term, parts);
  term.walk = walk;
  return term.note;
}

void Terms::substitute(std::span<Value> values, const std::function<Value(Value)>& image) {
  const std::uint64_t walk = begin_walk();
  for (Value& value : values) value = substituted(value, walk, image);
}

Value Terms::substitute(Value value, const std::function<Value(Value)>& image) {
  return substituted(value, begin_walk(), image);
}

void Terms::collect_symbols(std::span<const Value> values, std::vector<Value>& symbols) {
  std::uint64_t seen = 0;
  for (const Value symbol : symbols) seen |= symbol_bits(symbol);
  const std::uint64_t walk = begin_walk();
  for (const Value value : values) collect(value, walk, seen, symbols);
}

}  // namespace trawl
