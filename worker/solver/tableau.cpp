#include "worker/solver/tableau.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <numeric>

namespace trawl::linear {
namespace {

constexpr std::size_t max_unknowns = 100;
constexpr std::size_t max_pivots = 2000;

/// The first cell is the denominator.
void reduce(std::span<std::int64_t> cells) {
  std::int64_t divisor = cells.front();
  for (std::size_t i = 1; i < cells.size() && divisor != 1; ++i) divisor = std::gcd(divisor, cells[i]);
  if (divisor == 1) return;
  for (std::int64_t& cell : cells) cell /= divisor;
}

}  // namespace

Tableau::Tableau(std::span<const Var> vars)
    : vars_(vars), width_(first_column + vars.size()), owners_(width_, unrestricted) {
  if (vars.size() > max_unknowns) throw TooLarge();
  cells_.reserve(width_ * (4 * vars.size() + 4));
  cells_.resize(width_ * vars.size());
  for (std::size_t i = 0; i < vars.size(); ++i) row(i)[denominator] = row(i)[first_column + i] = 1;
}

int Tableau::sign(const std::int64_t* cells) {
  const std::int64_t leading = cells[constant] != 0 ? cells[constant] : cells[infinitesimal];
  return leading < 0 ? -1 : leading > 0 ? 1 : 0;
}

/// Writes the first cells of the row of `-sum` into zeroes.
void Tableau::express(const Sum& sum, std::span<std::int64_t> into) const {
  into[denominator] = 1;
  into[constant] = -sum.constant;
  for (const Part& part : sum.parts) {
    const auto place = std::ranges::lower_bound(vars_, part.var);
    assert(place != vars_.end() && *place == part.var);
    const std::int64_t* source = row(place - vars_.begin());
    std::int64_t factor = -part.factor;
    if (source[denominator] != into[denominator]) {
      const std::int64_t common = common_multiple(into[denominator], source[denominator]);
      const std::int64_t growth = common / into[denominator];
      for (std::int64_t& cell : into) cell = times(cell, growth);
      factor = times(factor, common / source[denominator]);
    }
    for (std::size_t i = constant; i < into.size(); ++i) into[i] = plus(into[i], times(factor, source[i]));
  }
}

std::size_t Tableau::append(const Sum& sum) {
  const std::size_t index = rows();
  cells_.resize(cells_.size() + width_);
  express(sum, {row(index), width_});
  reduce({row(index), width_});
  return index;
}

bool Tableau::add(const Constraint& constraint) {
  assert(constraint.relation != Relation::unequal);
  const std::size_t index = append(constraint.sum);
  if (constraint.relation == Relation::below) {
    row(index)[infinitesimal] = plus(row(index)[infinitesimal], -row(index)[denominator]);
  } else if (constraint.relation == Relation::equal) {
    if (const std::size_t column = unrestricted_column(index)) {
      pivot(index, column);
      for (std::size_t i = 0; i <= index; ++i) row(i)[column] = 0;
    } else {
      const std::size_t opposite = append(constraint.sum);
      for (std::size_t i = constant; i < width_; ++i) row(opposite)[i] = -row(opposite)[i];
    }
  }
  return restore();
}

/// Zero if there is none. A factor of one is preferred, as it keeps integers whole.
std::size_t Tableau::unrestricted_column(std::size_t index) const {
  std::size_t best = 0;
  const std::int64_t* cells = row(index);
  for (std::size_t column = first_column; column < width_; ++column) {
    if (cells[column] == 0 || owners_[column] != unrestricted) continue;
    if (best == 0 || std::abs(cells[column]) <= std::abs(cells[best])) best = column;
  }
  return best;
}

std::size_t Tableau::raising_column(std::size_t index) const {
  std::size_t best = unrestricted_column(index);
  if (best != 0) return best;
  for (std::size_t column = first_column; column < width_; ++column) {
    if (row(index)[column] > 0 && (best == 0 || owners_[column] < owners_[best])) best = column;
  }
  return best;
}

/// Makes the slack of row `index` the meaning of `column`.
void Tableau::pivot(std::size_t index, std::size_t column) {
  std::int64_t* source = row(index);
  const std::int64_t size = std::abs(source[column]);
  for (std::size_t other = 0, end = rows(); other < end; ++other) {
    std::int64_t* target = row(other);
    if (other == index || target[column] == 0) continue;
    const std::int64_t factor = source[column] > 0 ? -target[column] : target[column];
    target[denominator] = times(target[denominator], size);
    for (std::size_t i = constant; i < width_; ++i) {
      target[i] = plus(times(target[i], size), times(factor, source[i]));
    }
    target[column] = times(-factor, source[denominator]);
    reduce({target, width_});
  }
  std::fill_n(source, width_, 0);
  source[denominator] = source[column] = 1;
  owners_[column] = index;
}

bool Tableau::restore() {
  for (std::size_t pivots = 0; pivots < max_pivots; ++pivots) {
    std::size_t index = vars_.size();
    const std::size_t end = rows();
    while (index < end && sign(row(index)) >= 0) ++index;
    if (index == end) return true;
    const std::size_t column = raising_column(index);
    if (column == 0) return false;
    pivot(index, column);
  }
  throw TooLarge();
}

bool Tableau::satisfies(const Constraint& constraint) const {
  std::array<std::int64_t, first_column> slack{};
  express(constraint.sum, slack);
  switch (constraint.relation) {
    case Relation::equal: return sign(slack.data()) == 0;
    case Relation::at_most: return sign(slack.data()) >= 0;
    case Relation::below: return sign(slack.data()) > 0;
    default: return sign(slack.data()) != 0;
  }
}

Point Tableau::point() const {
  std::int64_t parts = 2;
  for (std::size_t i = vars_.size(); i < rows(); ++i) {
    if (row(i)[infinitesimal] < 0)
      parts = std::max(parts, plus(-row(i)[infinitesimal] / row(i)[constant], 1));
  }
  Point values;
  for (std::size_t i = 0; i < vars_.size(); ++i) {
    const std::int64_t numerator = plus(times(row(i)[constant], parts), row(i)[infinitesimal]);
    values.emplace_back(vars_[i], Affine{{{}, numerator}, times(row(i)[denominator], parts)});
    values.back().second.reduce();
  }
  return values;
}

std::optional<Constraint> Tableau::fractional() const {
  for (std::size_t i = 0; i < vars_.size(); ++i) {
    if (!is_integer(vars_[i])) continue;
    const std::int64_t* cells = row(i);
    const bool whole = cells[denominator] == 1 || cells[constant] % cells[denominator] == 0;
    if (whole && cells[infinitesimal] == 0) continue;
    const std::int64_t floor = floor_divide(cells[constant], cells[denominator]);
    return Constraint{{{{vars_[i], 1}}, plus(-floor, whole && cells[infinitesimal] < 0 ? 1 : 0)}};
  }
  return std::nullopt;
}

}  // namespace trawl::linear
