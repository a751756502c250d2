#include "common/term/print.hpp"

#include <fmt/core.h>

#include "common/term/numbers.hpp"

namespace trawl {
namespace {

constexpr std::size_t max_length = 100'000;

/// How tightly an operator binds. Bit operators and shifts always get brackets around them and their
/// operands.
enum class Level : std::uint8_t { loosest, disjunction, conjunction, atom, sum, product, tightest };

struct Infix {
  const char* sign;
  Level own;
  Level operands;
};

Infix infix(TermKind kind) {
  switch (kind) {
    case TermKind::product: return {" * ", Level::product, Level::tightest};
    case TermKind::quotient:
    case TermKind::divide: return {" / ", Level::product, Level::tightest};
    case TermKind::remainder: return {" % ", Level::product, Level::tightest};
    case TermKind::shift_left: return {" << ", Level::loosest, Level::tightest};
    case TermKind::shift_right: return {" >> ", Level::loosest, Level::tightest};
    case TermKind::bit_and: return {" & ", Level::loosest, Level::tightest};
    case TermKind::bit_or: return {" | ", Level::loosest, Level::tightest};
    case TermKind::bit_xor: return {" ^ ", Level::loosest, Level::tightest};
    case TermKind::sum:
    case TermKind::join: return {" + ", Level::sum, Level::sum};
    case TermKind::same_text:
    case TermKind::equal: return {" == ", Level::atom, Level::sum};
    case TermKind::not_equal: return {" != ", Level::atom, Level::sum};
    case TermKind::less: return {" < ", Level::atom, Level::sum};
    case TermKind::less_equal: return {" <= ", Level::atom, Level::sum};
    case TermKind::greater: return {" > ", Level::atom, Level::sum};
    case TermKind::greater_equal: return {" >= ", Level::atom, Level::sum};
    case TermKind::conjunction: return {" && ", Level::conjunction, Level::atom};
    case TermKind::disjunction: return {" || ", Level::disjunction, Level::atom};
    case TermKind::conditional: return {"", Level::loosest, Level::disjunction};
    default: return {"", Level::tightest, Level::loosest};
  }
}

class Printer {
 public:
  explicit Printer(const SymbolNames& names) : names_(names) {}

  std::string whole(Value value, Sort sort) {
    print(value, sort, Level::loosest);
    if (out_.size() > max_length) out_.replace(max_length, std::string::npos, "...");
    return std::move(out_);
  }

 private:
  void print(Value value, Sort sort, Level needed) {
    if (out_.size() > max_length) return;
    if (value.is_constant()) {
      constant(value, sort, needed);
    } else if (value.is_bound()) {
      out_ += fmt::format("_{}", value.number());
    } else if (value.is_symbol()) {
      out_ += names_ ? names_(value) : fmt::format("${}", value.number());
    } else {
      const bool bracketed = infix(value.term().kind).own < needed;
      if (bracketed) out_ += '(';
      compound(value.term());
      if (bracketed) out_ += ')';
    }
  }

  void constant(Value value, Sort sort, Level needed) {
    if (sort == Sort::boolean) {
      out_ += value.is_false() ? "false" : "true";
    } else if (sort == Sort::text) {
      quoted(text_of(value));
    } else {
      const bool bracketed = needed == Level::tightest && is(value, TermKind::ratio);
      out_ += bracketed ? "(" + to_mpq(value).get_str() + ")" : to_mpq(value).get_str();
    }
  }

  void quoted(std::string_view text) {
    out_ += '"';
    for (const char letter : text) {
      if (letter == '"' || letter == '\\') out_ += '\\';
      if (static_cast<unsigned char>(letter) >= ' ') {
        out_ += letter;
      } else {
        out_ += letter == '\n' ? "\\n" : fmt::format("\\{:03o}", static_cast<int>(letter));
      }
    }
    out_ += '"';
  }

  void compound(const Term& term) {
    const Infix form = infix(term.kind);
    switch (term.kind) {
      case TermKind::sum: return sum(term);
      case TermKind::modulo: return function("mod(", term);
      case TermKind::truncate: return function("trunc(", term);
      case TermKind::exists: return function("exists(", term);
      case TermKind::forall: return function("forall(", term);
      case TermKind::negation: out_ += '!'; return print(term[0], Sort::boolean, Level::tightest);
      default: break;
    }
    const bool on_texts = term.sort == Sort::text || term.kind == TermKind::same_text;
    for (std::size_t i = 0; i < term.size; ++i) {
      if (i > 0) out_ += term.kind != TermKind::conditional ? form.sign : i == 1 ? " ? " : " : ";
      print(term[i], on_texts ? Sort::text : Sort::rational, form.operands);
    }
  }

  void function(const char* opening, const Term& term) {
    out_ += opening;
    for (std::size_t i = 0; i < term.size; ++i) {
      if (i > 0) out_ += ", ";
      print(term[i], Sort::rational, Level::loosest);
    }
    out_ += ')';
  }

  void sum(const Term& term) {
    const auto magnitude = [&](Value constant, bool first) {
      const mpq_class number = to_mpq(constant);
      out_ += number < 0 ? (first ? "-" : " - ") : (first ? "" : " + ");
      return mpq_class(abs(number)).get_str();
    };
    for (std::size_t i = 0; i < term.addends(); ++i) {
      const std::string coefficient = magnitude(term.coefficient(i), i == 0);
      if (coefficient != "1") out_ += coefficient + " * ";
      print(term.factor(i), Sort::rational, coefficient == "1" ? Level::product : Level::tightest);
    }
    if (term[0] != Value()) out_ += magnitude(term[0], false);
  }

  const SymbolNames& names_;
  std::string out_;
};

}  // namespace

std::string to_string(Value value, Sort sort, const SymbolNames& names) {
  return Printer(names).whole(value, sort);
}

}  // namespace trawl
