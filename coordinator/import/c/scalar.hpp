#pragma once

#include <compare>

#include "common/model/builder.hpp"
#include "coordinator/import/c/syntax.hpp"

namespace trawl::c {

/// The type of one cell.
struct Scalar {
  enum class Kind : std::uint8_t { integer, boolean, pointer, handle };
  Kind kind = Kind::integer;
  /// The bits that it takes in memory.
  std::uint32_t width = 32;
  bool is_signed = true;

  static Scalar of(const Type& type, std::uint32_t bit_field = 0);
  static constexpr Scalar pointer() { return {Kind::pointer, 64, true}; }

  /// The bits that its values need. Pointers leave some unused, so that they fit in a packed node.
  [[nodiscard]] int bits() const;
  [[nodiscard]] Range range() const;
  [[nodiscard]] bool holds_all_of(Scalar other) const;
  auto operator<=>(const Scalar&) const = default;
};

/// `value` modulo the size of the type.
ExprId wrapped(Builder& builder, ExprId value, Scalar type);

/// An assignment. One that may overflow or that stores a truth value is a branch, which keeps unknowns
/// linear, and so lets symbolic nodes merge.
StmtId assignment(Builder& builder, VarId variable, ExprId index, ExprId value);

/// Gives the cell an unknown value of the type.
StmtId unknown(Builder& builder, VarId variable, ExprId index, Scalar type);

}  // namespace trawl::c
