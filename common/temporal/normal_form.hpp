#pragma once

#include <compare>
#include <map>
#include <vector>

#include "common/model/builder.hpp"

namespace trawl {

/// `formula` as one expression, or `none` if it speaks of time.
ExprId state_condition(Builder& builder, FormulaId formula);

/// Formulas with negations on atoms only, shared and simplified. A largest part that speaks of one state is a
/// single atom, which keeps automata small and keeps `&&` and `||` lazy.
class NormalForm {
 public:
  enum class Id : std::uint32_t {};
  enum class Kind : std::uint8_t { constant, literal, conjunction, disjunction, next, until, release };
  struct Node {
    Kind kind = Kind::constant;
    /// A constant's truth; for a literal, twice the number of its atom, plus one if negated.
    std::uint32_t value = 0;
    Id left = none<Id>;
    Id right = none<Id>;
    auto operator<=>(const Node&) const = default;
  };

  explicit NormalForm(Builder& builder) : builder_(&builder) {}

  Id convert(FormulaId formula, bool negated);

  [[nodiscard]] const Node& operator[](Id id) const { return nodes_[id]; }
  [[nodiscard]] const std::vector<Predicate>& atoms() const { return atoms_; }
  /// Whether a `next` was converted, so that repeating a state may change the truth.
  [[nodiscard]] bool counts_steps() const { return counts_steps_; }

 private:
  Id temporal(const Formula& formula, bool negated);
  Id add(const Node& node);
  Id constant(bool value) { return add({Kind::constant, value}); }
  Id literal(ExprId condition, const std::string& text, bool negated);
  Id junction(Kind kind, Id left, Id right);
  Id binder(Kind kind, Id left, Id right);
  /// Whether `id` is `<>f` (for `until`) or `[]f` (for `release`).
  [[nodiscard]] bool is_unary(Kind kind, Id id) const;

  Builder* builder_;
  Table<Id, Node> nodes_;
  std::map<Node, Id> ids_;
  std::map<std::pair<FormulaId, bool>, Id> converted_;
  std::vector<Predicate> atoms_;
  bool counts_steps_ = false;
};

}  // namespace trawl
