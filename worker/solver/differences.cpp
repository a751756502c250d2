#include "worker/solver/differences.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace trawl {
namespace {

constexpr std::int64_t max_scale = 1 << 16;
constexpr std::int64_t max_numerator = Zone::max_number / max_scale;
constexpr std::uint32_t max_depth = 12;

bool is_unit(Value coefficient) { return coefficient == Value::small(1) || coefficient == Value::small(-1); }

}  // namespace

bool Differences::admit_constant(Value constant) {
  if (constant.is_small()) return std::abs(constant.as_small()) <= max_numerator;
  const Term& term = constant.term();
  if (term.kind != TermKind::ratio || !admit_constant(term[0]) || !admit_constant(term[1])) return false;
  scale_ = std::lcm(scale_, term[1].as_small());
  return scale_ <= max_scale;
}

bool Differences::admit_symbol(Value symbol) {
  if (!symbol.is_symbol() || (symbol.sort() != Sort::integer && symbol.sort() != Sort::rational))
    return false;
  if (std::ranges::find(symbols_, symbol) != symbols_.end()) return true;
  if (symbols_.empty()) {
    sort_ = symbol.sort();
    symbols_.reserve(16);
  }
  symbols_.push_back(symbol);
  return symbol.sort() == sort_ && symbols_.size() < Zone::max_points;
}

bool Differences::admit(Value value) {
  if (value.is_constant()) return admit_constant(value);
  if (!value.is_term()) return admit_symbol(value);
  const Term& term = value.term();
  if (!term.linear || term.depth > max_depth) return false;
  if (term.kind != TermKind::sum) {
    return std::ranges::all_of(term.parts(), [&](Value part) { return admit(part); });
  }
  if (term.addends() > 2 || !admit_constant(term[0])) return false;
  for (std::uint32_t i = 0; i < term.addends(); ++i) {
    if (!is_unit(term.coefficient(i)) || !admit_symbol(term.factor(i))) return false;
  }
  // The delay is the youngest symbol of any sum that it is in.
  if (term.addends() == 2 && term.coefficient(0) == term.coefficient(1)) negated_ = term.factor(1);
  return true;
}

std::uint32_t Differences::point(Value symbol) const {
  return std::ranges::find(symbols_, symbol) - symbols_.begin() + 1;
}

std::int64_t Differences::units(Value constant) const {
  if (constant.is_small()) return constant.as_small() * scale_;
  return constant.term()[0].as_small() * (scale_ / constant.term()[1].as_small());
}

std::optional<Differences::Distance> Differences::distance(Value number) const {
  if (number.is_constant()) return Distance{0, 0, units(number)};
  Distance result;
  const auto place = [&](Value symbol, bool positive) {
    std::uint32_t& side = positive != (symbol == negated_) ? result.plus : result.minus;
    return std::exchange(side, point(symbol)) == 0;
  };
  if (number.is_symbol()) return place(number, true), result;
  const Term& sum = number.term();
  result.offset = units(sum[0]);
  for (std::uint32_t i = 0; i < sum.addends(); ++i) {
    if (!place(sum.factor(i), sum.coefficient(i).as_small() > 0)) return std::nullopt;
  }
  return result;
}

bool Differences::constrain(Zone& zone, const Term& atom, TermKind kind) const {
  const std::optional<Distance> left = distance(atom[0]);
  if (!left) return false;
  const bool strict = kind == TermKind::less || kind == TermKind::greater;
  const auto limit = [&](std::int64_t number) {
    return !strict ? at_most(number) : whole() ? at_most(number - scale_) : below(number);
  };
  const std::int64_t right = units(atom[1]);
  if (kind != TermKind::greater && kind != TermKind::greater_equal) {
    zone.tighten(left->plus, left->minus, limit(right));
  }
  if (kind != TermKind::less && kind != TermKind::less_equal)
    zone.tighten(left->minus, left->plus, limit(-right));
  return true;
}

bool Differences::expand(Zone zone, std::span<const Value> formulas, std::vector<Value> postponed,
                         Cases& cases) const {
  for (const Value formula : formulas) {
    if (!formula.is_term()) return false;
    const TermKind kind = formula.term().kind;
    if (kind == TermKind::not_equal || kind == TermKind::disjunction) {
      postponed.push_back(formula);
    } else if (!is_atom(kind) || !constrain(zone, formula.term(), kind)) {
      return false;
    }
  }
  return split(std::move(zone), std::move(postponed), cases);
}

bool Differences::split(Zone zone, std::vector<Value> postponed, Cases& cases) const {
  if (--cases.left < 0) return false;
  if (!zone.close() ||
      std::ranges::any_of(cases.zones, [&](const Zone& found) { return found.includes(zone); })) {
    return true;
  }
  if (postponed.empty()) return add_to_union(cases.zones, std::move(zone)), true;
  const Term& term = postponed.back().term();
  postponed.pop_back();
  if (term.kind == TermKind::not_equal) {
    return std::ranges::all_of(std::array{TermKind::less, TermKind::greater}, [&](TermKind kind) {
      Zone side = zone;
      return constrain(side, term, kind) && split(std::move(side), postponed, cases);
    });
  }
  return std::ranges::all_of(term.parts(), [&](const Value& part) {
    return expand(zone, is(part, TermKind::conjunction) ? part.term().parts() : std::span(&part, 1),
                  postponed, cases);
  });
}

std::optional<std::vector<Zone>> Differences::zones(std::span<const Value> formulas, int max_cases) const {
  Cases cases{{}, max_cases};
  if (!expand(Zone(symbols_.size() + 1), formulas, {}, cases)) return std::nullopt;
  return std::move(cases.zones);
}

void add_to_union(std::vector<Zone>& zones, Zone zone) {
  if (std::ranges::any_of(zones, [&](const Zone& other) { return other.includes(zone); })) return;
  std::erase_if(zones, [&](const Zone& other) { return zone.includes(other); });
  zones.push_back(std::move(zone));
}

}  // namespace trawl
