#pragma once

#include <optional>
#include <span>
#include <vector>

#include "worker/solver/linear.hpp"

namespace trawl::linear {

/// A simplex tableau that always holds a rational solution of the constraints added so far. To try a
/// constraint, copy it: the systems are so small that a copy costs less than a log of changes.
///
/// Each row gives an unknown, or the slack of a constraint, in terms of the columns, which are all zero in
/// the solution. Rows are integers over a denominator. Strict bounds use an infinitesimal, as in Dutertre and
/// de Moura's solver, and Bland's rule keeps the pivots from cycling.
class Tableau {
 public:
  /// `vars` ascend, and outlive the tableau.
  explicit Tableau(std::span<const Var> vars);

  /// Adds an equality or an inequality. False if no solution is left, and the tableau is then of no use.
  [[nodiscard]] bool add(const Constraint& constraint);

  /// Whether the present solution satisfies it.
  [[nodiscard]] bool satisfies(const Constraint& constraint) const;

  /// A bound on an integer that is not whole in the solution. Both it and its negation cut the solution off.
  [[nodiscard]] std::optional<Constraint> fractional() const;

  /// The present solution, with a number for the infinitesimal that is small enough for the rows.
  [[nodiscard]] Point point() const;

 private:
  enum Cell : std::uint8_t { denominator, constant, infinitesimal, first_column };
  static constexpr std::size_t unrestricted = 0;

  std::int64_t* row(std::size_t index) { return &cells_[index * width_]; }
  [[nodiscard]] const std::int64_t* row(std::size_t index) const { return &cells_[index * width_]; }
  [[nodiscard]] std::size_t rows() const { return cells_.size() / width_; }
  static int sign(const std::int64_t* cells);
  void express(const Sum& sum, std::span<std::int64_t> into) const;
  std::size_t append(const Sum& sum);
  [[nodiscard]] std::size_t unrestricted_column(std::size_t index) const;
  [[nodiscard]] std::size_t raising_column(std::size_t index) const;
  void pivot(std::size_t index, std::size_t column);
  bool restore();

  std::span<const Var> vars_;
  std::size_t width_;
  /// The rows of `vars_` come first. All later ones must not be negative.
  std::vector<std::int64_t> cells_;
  /// For each column, the row whose slack it is, or `unrestricted`.
  std::vector<std::size_t> owners_;
};

}  // namespace trawl::linear
