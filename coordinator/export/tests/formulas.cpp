#include "coordinator/export/tests/formulas.hpp"

#include <fmt/core.h>

#include "common/term/numbers.hpp"
#include "common/term/print.hpp"
#include "coordinator/export/words.hpp"
#include "worker/solver/formulas.hpp"

namespace trawl::testing {
namespace {

using Text = std::optional<std::string>;

const char* relation_of(TermKind kind) {
  switch (kind) {
    case TermKind::equal: return "==";
    case TermKind::not_equal: return "!=";
    case TermKind::less: return "<";
    case TermKind::less_equal: return "<=";
    case TermKind::greater: return ">";
    default: return ">=";
  }
}

bool is_quantifier(Value value) { return is(value, TermKind::exists) || is(value, TermKind::forall); }

class SmtWriter {
 public:
  explicit SmtWriter(const Oracle& oracle) : oracle_(oracle) {}

  Text whole(Value formula) {
    std::string text = write(formula, Sort::boolean);
    return expressible_ ? Text(std::move(text)) : std::nullopt;
  }

 private:
  std::string write(Value value, Sort sort) {
    if (value.is_constant()) return constant(value, sort);
    if (sort == Sort::rational && value.sort() == Sort::integer)
      return "(to_real " + write(value, Sort::integer) + ')';
    if (value.is_bound()) return fmt::format("_{}", value.number());
    return value.is_symbol() ? oracle_.name_of(value) : compound(value.term());
  }

  static std::string constant(Value value, Sort sort) {
    if (sort == Sort::boolean) return value.is_false() ? "false" : "true";
    if (sort == Sort::text) {
      std::string text = "\"";
      for (const unsigned char byte : text_of(value)) {
        const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        text += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\u{{{:x}}}", byte);
      }
      return text + '"';
    }
    const mpq_class number = to_mpq(value);
    std::string text = mpz_class(abs(number.get_num())).get_str() + (sort == Sort::rational ? ".0" : "");
    if (number.get_den() != 1) text = fmt::format("(/ {} {}.0)", text, number.get_den().get_str());
    return number < 0 ? "(- " + text + ')' : text;
  }

  std::string applied(const char* name, const Term& term, Sort sort) {
    std::string text = std::string("(") + name;
    for (const Value part : term.parts()) text += ' ' + write(part, sort);
    return text + ')';
  }

  /// SMT-LIB rounds down where the pivot rounds towards zero, so `name` is applied to the magnitude.
  std::string towards_zero(const char* name, const Term& term, Sort sort) {
    const std::string rest = term.kind == TermKind::truncate ? "" : ' ' + write(term[1], sort);
    return fmt::format("(ite (>= {1} {3}) ({0} {1}{2}) (- ({0} (- {1}){2})))", name, write(term[0], sort),
                       rest, constant(Value(), sort));
  }

  std::string compound(const Term& term) {
    if (is_atom(term.kind)) {
      const char* relation = term.kind == TermKind::equal       ? "="
                             : term.kind == TermKind::not_equal ? "distinct"
                                                                : relation_of(term.kind);
      return applied(relation, term, std::max(term[0].sort(), term[1].sort()));
    }
    switch (term.kind) {
      case TermKind::sum: return sum(term);
      case TermKind::product: return applied("*", term, term.sort);
      case TermKind::quotient: return applied("/", term, Sort::rational);
      case TermKind::modulo: return applied("mod", term, Sort::integer);
      case TermKind::divide: return towards_zero("div", term, Sort::integer);
      case TermKind::remainder: return towards_zero("mod", term, Sort::integer);
      case TermKind::truncate: return towards_zero("to_int", term, Sort::rational);
      case TermKind::join: return applied("str.++", term, Sort::text);
      case TermKind::same_text: return applied("=", term, Sort::text);
      case TermKind::negation: return applied("not", term, Sort::boolean);
      case TermKind::conjunction: return applied("and", term, Sort::boolean);
      case TermKind::disjunction: return applied("or", term, Sort::boolean);
      case TermKind::conditional:
        return fmt::format("(ite {} {} {})", write(term[0], Sort::boolean), write(term[1], term.sort),
                           write(term[2], term.sort));
      case TermKind::exists:
      case TermKind::forall:
        return fmt::format("({} ((_{} {})) {})", term.kind == TermKind::exists ? "exists" : "forall",
                           term[0].number(), smt_sort(term[0].sort()), write(term[1], Sort::boolean));
      default: expressible_ = false; return "";
    }
  }

  std::string sum(const Term& term) {
    std::string text = "(+ " + constant(term[0], term.sort);
    for (std::size_t i = 0; i < term.addends(); ++i) {
      const std::string factor = write(term.factor(i), term.sort);
      const bool plain = term.coefficient(i) == Value::small(1);
      text +=
          plain ? ' ' + factor : fmt::format(" (* {} {})", constant(term.coefficient(i), term.sort), factor);
    }
    return text + ')';
  }

  const Oracle& oracle_;
  bool expressible_ = true;
};

class TtcnWriter {
 public:
  explicit TtcnWriter(const Oracle& oracle) : oracle_(oracle) {}

  [[nodiscard]] std::string formula(Value value, bool bracketed) const {
    if (!is_connective(value)) return literal(value).value_or("true");
    std::vector<std::string> parts;
    for (const Value part : value.term().parts()) parts.push_back(formula(part, true));
    const std::string text = joined(parts, is(value, TermKind::conjunction) ? " and " : " or ");
    return bracketed ? '(' + text + ')' : text;
  }

 private:
  [[nodiscard]] Text literal(Value value) const {
    if (!value.is_term()) return exact(value, Sort::boolean);
    const Term& term = value.term();
    if (term.kind == TermKind::same_text) return infix(term, "==", Sort::text);
    if (term.kind == TermKind::negation) {
      const Text inner = literal(term[0]);
      return inner ? Text("not " + *inner) : std::nullopt;
    }
    if (!is_atom(term.kind)) return std::nullopt;
    if (term[0].sort() != Sort::integer) return approximate(term);
    const Text left = exact(term[0], Sort::integer);
    if (!left) return std::nullopt;
    return fmt::format("{} {} {}", *left, relation_of(term.kind), ttcn_constant(term[1], Sort::integer));
  }

  /// An atom on rationals. Each delay in it widens the margin.
  [[nodiscard]] Text approximate(const Term& atom) const {
    const bool is_sum = is(atom[0], TermKind::sum);
    mpq_class weight;
    std::string left;
    for (std::size_t i = 0; i < (is_sum ? atom[0].term().addends() : 1); ++i) {
      const Value factor = is_sum ? atom[0].term().factor(i) : atom[0];
      const Value coefficient = is_sum ? atom[0].term().coefficient(i) : Value::small(1);
      const bool is_delay = factor.is_symbol() && oracle_.is_delay(factor);
      if (is_delay) weight = std::max<mpq_class>(weight, abs(to_mpq(coefficient)));
      const Text text = is_delay ? oracle_.name_of(factor) : exact(factor, Sort::rational);
      if (!text) return std::nullopt;
      left += addend(coefficient, *text, Sort::rational, i == 0);
    }
    const std::string bound = ttcn_constant(atom[1], Sort::rational);
    if (weight != 0 && atom.kind == TermKind::not_equal) return "true";
    if (weight == 0) return fmt::format("compare({}, {}) {} 0", left, bound, relation_of(atom.kind));
    const std::string margin = weight == 1 ? "slack()" : fmt::format("{}.0 * slack()", weight.get_str());
    if (atom.kind == TermKind::equal) return fmt::format("within({}, {}, {})", left, bound, margin);
    const bool upper = atom.kind == TermKind::less || atom.kind == TermKind::less_equal;
    return fmt::format("{} {} {} {} {}", left, relation_of(atom.kind), bound, upper ? '+' : '-', margin);
  }

  static std::string addend(Value coefficient, const std::string& factor, Sort sort, bool first) {
    if (coefficient == Value::small(-1) && !first) return " - " + factor;
    const std::string scaled =
        coefficient == Value::small(1) ? factor : ttcn_constant(coefficient, sort) + " * " + factor;
    return first ? scaled : " + " + scaled;
  }

  [[nodiscard]] Text infix(const Term& term, const char* sign, Sort sort) const {
    const Text left = exact(term[0], sort);
    const Text right = exact(term[1], sort);
    return left && right ? Text(fmt::format("({} {} {})", *left, sign, *right)) : std::nullopt;
  }

  /// Empty for a delay, whose error is known only where it is an addend of an atom.
  [[nodiscard]] Text exact(Value value, Sort sort) const {
    if (value.is_constant()) return ttcn_constant(value, sort);
    if (sort == Sort::rational && value.sort() == Sort::integer) {
      const Text whole = exact(value, Sort::integer);
      return whole ? Text("int2float(" + *whole + ')') : std::nullopt;
    }
    if (value.is_symbol() && !oracle_.is_delay(value)) return oracle_.name_of(value);
    if (!value.is_term()) return std::nullopt;
    const Term& term = value.term();
    switch (term.kind) {
      case TermKind::sum: return sum(term);
      case TermKind::product: return infix(term, "*", sort);
      case TermKind::join: return infix(term, "&", sort);
      case TermKind::modulo: return infix(term, "mod", sort);
      case TermKind::remainder: return term[1].is_constant() ? infix(term, "rem", sort) : std::nullopt;
      case TermKind::divide: return term[1].is_constant() ? infix(term, "/", sort) : std::nullopt;
      default: return std::nullopt;
    }
  }

  [[nodiscard]] Text sum(const Term& term) const {
    std::string text = "(";
    for (std::size_t i = 0; i < term.addends(); ++i) {
      const Text factor = exact(term.factor(i), term.sort);
      if (!factor) return std::nullopt;
      text += addend(term.coefficient(i), *factor, term.sort, i == 0);
    }
    return text + (term[0] == Value() ? "" : " + " + ttcn_constant(term[0], term.sort)) + ')';
  }

  const Oracle& oracle_;
};

}  // namespace

const char* smt_sort(Sort sort) {
  constexpr const char* names[] = {"Bool", "Int", "Real", "String"};
  return names[static_cast<int>(sort)];
}

const char* xlia_sort(Sort sort) {
  constexpr const char* names[] = {"bool", "int", "rational", "string"};
  return names[static_cast<int>(sort)];
}

std::string xlia_formula(const Oracle& oracle, Value formula) {
  if (is_quantifier(formula)) {
    const Term& term = formula.term();
    return fmt::format("{}< _{} : {} >({})", term.kind == TermKind::exists ? "exists" : "forall",
                       term[0].number(), xlia_sort(term[0].sort()), xlia_formula(oracle, term[1]));
  }
  if (!is_connective(formula)) {
    return to_string(formula, Sort::boolean, [&](Value symbol) { return oracle.name_of(symbol); });
  }
  std::vector<std::string> parts;
  for (const Value part : formula.term().parts()) {
    parts.push_back(is_connective(part) ? '(' + xlia_formula(oracle, part) + ')'
                                        : xlia_formula(oracle, part));
  }
  return joined(parts, is(formula, TermKind::conjunction) ? " && " : " || ");
}

Text smt_formula(const Oracle& oracle, Value formula) { return SmtWriter(oracle).whole(formula); }

std::string ttcn_formula(const Oracle& oracle, Value formula) {
  return TtcnWriter(oracle).formula(formula, false);
}

std::string ttcn_text(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte > '~' || byte == '\\') {
      result += fmt::format("\\\\x{:02x}", byte);
    } else {
      result.append(byte == '"' ? 2 : 1, static_cast<char>(byte));
    }
  }
  return result + '"';
}

std::string ttcn_constant(Value constant, Sort sort) {
  if (sort == Sort::text) return ttcn_text(text_of(constant));
  if (sort == Sort::boolean) return to_string(constant, sort);
  const mpq_class number = to_mpq(constant);
  const std::string text = number.get_num().get_str() + (sort == Sort::rational ? ".0" : "");
  if (number.get_den() != 1) return fmt::format("({} / {}.0)", text, number.get_den().get_str());
  return number < 0 ? '(' + text + ')' : text;
}

}  // namespace trawl::testing
