#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/term/terms.hpp"
#include "worker/solver/zone.hpp"

namespace trawl {

/// Reads formulas as limits on differences of symbols, all integers or all rationals. First `admit`
/// everything, then ask for zones.
///
/// After time has passed, each clock is an old symbol plus the delay. So one symbol may stand for its own
/// negation, which makes those sums differences too.
class Differences {
 public:
  /// Point `plus` minus point `minus`, plus `offset` units.
  struct Distance {
    std::uint32_t plus = 0;
    std::uint32_t minus = 0;
    std::int64_t offset = 0;
  };

  /// Takes a number, or a formula of atoms, conjunctions and disjunctions. False if it cannot fit.
  [[nodiscard]] bool admit(Value value);

  /// Empty if the number is no difference.
  [[nodiscard]] std::optional<Distance> distance(Value number) const;

  /// Closed zones whose union is the conjunction of `formulas`; none of them is empty. Nothing if some atom
  /// is no difference, or the formulas have more than `max_cases` cases.
  [[nodiscard]] std::optional<std::vector<Zone>> zones(std::span<const Value> formulas, int max_cases) const;

  /// Zones count in units of one over this.
  [[nodiscard]] std::int64_t scale() const { return scale_; }
  [[nodiscard]] bool has_symbols() const { return !symbols_.empty(); }
  [[nodiscard]] bool whole() const { return sort_ == Sort::integer; }

 private:
  struct Cases {
    std::vector<Zone> zones;
    int left = 0;
  };

  bool admit_constant(Value constant);
  bool admit_symbol(Value symbol);
  [[nodiscard]] std::uint32_t point(Value symbol) const;
  [[nodiscard]] std::int64_t units(Value constant) const;
  bool constrain(Zone& zone, const Term& atom, TermKind kind) const;
  bool expand(Zone zone, std::span<const Value> formulas, std::vector<Value> postponed, Cases& cases) const;
  bool split(Zone zone, std::vector<Value> postponed, Cases& cases) const;

  std::vector<Value> symbols_;
  Value negated_;
  Sort sort_ = Sort::rational;
  std::int64_t scale_ = 1;
};

/// Adds `zone` to a union, and keeps only the zones that lie within no other.
void add_to_union(std::vector<Zone>& zones, Zone zone);

}  // namespace trawl
