#include "worker/solver/cover_sieve.hpp"

#include <algorithm>
#include <cmath>

#include "common/term/numbers.hpp"
#include "partition/ownership.hpp"
#include "worker/solver/formulas.hpp"
#include "worker/solver/linearize.hpp"

namespace trawl {
namespace {

/// A sample costs about as much as this many tests.
constexpr int failures_before_sample = 10;
constexpr std::size_t max_bytes = std::size_t{32} << 20;
constexpr std::size_t bytes_per_outline = 100;
constexpr double tolerance = 1e-9;
constexpr std::uint32_t no_cell = UINT32_MAX;

/// Not a number for a text, so that no comparison holds.
double approximate(Value constant) {
  if (constant.is_small()) return static_cast<double>(constant.as_small());
  return constant.is_constant() && constant.sort() != Sort::text ? to_mpq(constant).get_d() : NAN;
}

}  // namespace

void CoverSieve::next_node() {
  failures_ = 0;
  sample_.clear();
}

bool CoverSieve::rules_out(std::span<const Word> cover) const {
  if (sample_.empty()) return false;
  const auto found = outlines_.find(hash_words(cover));
  if (found == outlines_.end()) return false;
  const Outline& outline = found->second;
  std::size_t next = 0;
  return std::ranges::any_of(outline.limits, [&](const Limit& limit) {
    double sum = 0;
    double error = 0;
    for (; next < limit.end; ++next) {
      const double part = outline.weights[next].factor * sample_[outline.weights[next].cell];
      sum += part;
      error += tolerance * std::abs(part);
    }
    return sum + error < limit.low || sum - error > limit.high;
  });
}

void CoverSieve::note_failure(std::span<const Word> cover, ValueSet outer, ValueSet node) {
  if (++failures_ == failures_before_sample) {
    // Many covers share the corners of a node, so a point within tells them apart better.
    std::vector<Value> path;
    for (const Value formula : node.path) path.push_back(without_boundary(terms_, formula));
    if (!take_sample(node.cells, path)) take_sample(node.cells, {node.path.begin(), node.path.end()});
  }
  if (sample_.empty()) return;
  if (bytes_ > max_bytes) {
    outlines_.clear();
    bytes_ = 0;
  }
  const auto [place, added] = outlines_.try_emplace(hash_words(cover));
  if (!added) return;
  const Outline& outline = place->second = outline_of(outer);
  bytes_ += outline.weights.capacity() * sizeof(Weight) + outline.limits.capacity() * sizeof(Limit) +
            bytes_per_outline;
}

bool CoverSieve::take_sample(std::span<const Value> cells, const std::vector<Value>& path) {
  const std::optional<Valuation> solution = solve_linear(terms_, path);
  if (!solution) return false;
  std::vector<Value> row(cells.begin(), cells.end());
  apply_valuation(terms_, *solution, row);
  for (const Value value : row) sample_.push_back(approximate(value));
  return true;
}

CoverSieve::Outline CoverSieve::outline_of(ValueSet set) {
  Outline outline;
  for (const Value formula : set.path) {
    const std::optional<TermKind> kind = atom_kind(formula);
    if (!kind || kind == TermKind::not_equal) continue;
    const double bound = approximate(formula.term()[1]);
    outline.add(set.cells, formula.term()[0],
                kind == TermKind::less || kind == TermKind::less_equal ? -INFINITY : bound,
                kind == TermKind::greater || kind == TermKind::greater_equal ? INFINITY : bound, no_cell);
  }
  for (std::uint32_t cell = 0; cell < set.cells.size(); ++cell)
    outline.add(set.cells, set.cells[cell], 0, 0, cell);
  return outline;
}

/// Adds a limit on `number` minus a cell, unless `number` is more than a sum of cells.
void CoverSieve::Outline::add(std::span<const Value> cells, Value number, double low, double high,
                              std::uint32_t minus_cell) {
  const std::size_t before = weights.size();
  const auto weigh = [&](Value factor, double coefficient) {
    const std::size_t cell = std::ranges::find(cells, factor) - cells.begin();
    weights.push_back({static_cast<std::uint32_t>(cell), coefficient});
    return cell != cells.size() && cell != minus_cell;
  };
  bool fits = true;
  double constant = 0;
  if (number.is_constant()) {
    constant = approximate(number);
  } else if (is(number, TermKind::sum)) {
    const Term& sum = number.term();
    constant = approximate(sum[0]);
    for (std::uint32_t i = 0; i < sum.addends(); ++i)
      fits &= weigh(sum.factor(i), approximate(sum.coefficient(i)));
  } else {
    fits = weigh(number, 1);
  }
  if (!fits) return weights.resize(before);
  if (minus_cell != no_cell) weights.push_back({minus_cell, -1});
  limits.push_back({static_cast<std::uint32_t>(weights.size()), low - constant, high - constant});
}

}  // namespace trawl
