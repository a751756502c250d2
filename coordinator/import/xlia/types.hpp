#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/model/expression.hpp"
#include "common/model/range.hpp"

namespace trawl::xlia {

enum class Sign : std::uint8_t { any, not_negative, positive };

struct Primitive {
  std::string_view name;
  Sort sort;
  Sign sign = Sign::any;
};

/// Null if `name` is not a built-in scalar type.
const Primitive* primitive(std::string_view name);

/// Which items of a collection or buffer can be taken.
enum class Order : std::uint8_t { fifo, lifo, bag, set, ram };

struct Type;
struct Declaration;
struct Scope;

struct Field {
  std::string name;
  const Type* type = nullptr;
  /// Where an initial value would be written, and the scope to read it in.
  const Declaration* declaration = nullptr;
  Scope* scope = nullptr;
};

/// One end of an interval.
struct Limit {
  ExprId value = none<ExprId>;
  bool open = false;
};

struct Type {
  enum class Kind : std::uint8_t { scalar, structure, array, collection };
  Kind kind = Kind::scalar;
  /// For messages.
  std::string name;

  Sort sort = Sort::integer;
  /// The only part of a type that constrains unknowns.
  Sign sign = Sign::any;
  bool is_clock = false;
  /// Declared an integer but given rationals: its own unknowns are still whole.
  bool is_widened = false;
  /// These and the literals constrain `unsafe` and bound variables only.
  Limit low;
  Limit high;
  EnumId enumeration = none<EnumId>;
  std::vector<std::pair<std::string, std::int64_t>> literals;
  /// What the importer knows of its own bookkeeping.
  Range range;

  std::vector<Field> fields;

  const Type* element = nullptr;
  /// The size of an array; the items that a collection has cells for.
  std::uint32_t capacity = 0;
  /// The items that a collection may hold.
  std::optional<std::int64_t> bound;
  Order order = Order::fifo;
  std::uint32_t key = 0;

  /// Pivot variables and cells that one value takes, and the levels of types within this one.
  std::uint32_t leaves = 1;
  std::uint64_t cells = 1;
  std::uint32_t depth = 0;

  [[nodiscard]] bool is_scalar() const { return kind == Kind::scalar; }
  [[nodiscard]] bool is_collection() const { return kind == Kind::collection; }
  [[nodiscard]] bool is_number() const {
    return is_scalar() && (sort == Sort::integer || sort == Sort::rational);
  }
  [[nodiscard]] std::optional<std::int64_t> literal(std::string_view wanted) const;
};

struct Symbol;

/// Where a value lies. Its scalars are consecutive variables from `first`: a structure's fields in order, a
/// collection's length before its items. Arrays and collections add a dimension to their items' variables.
struct Place {
  const Type* type = nullptr;
  VarId first = none<VarId>;
  /// Over all the dimensions around this place.
  ExprId index = none<ExprId>;
  /// The declared variable that this is a part of.
  Symbol* root = nullptr;
};

/// What an expression gives: a scalar, something that lies in a place (perhaps a scalar too), or a list.
struct Value {
  /// Null for a list in braces, which takes the type of where it goes.
  const Type* type = nullptr;
  ExprId scalar = none<ExprId>;
  std::optional<Place> place;
  std::vector<Value> items;

  [[nodiscard]] bool is_scalar() const { return scalar != none<ExprId>; }
  [[nodiscard]] bool is_collection() const { return type != nullptr && type->is_collection(); }
  [[nodiscard]] std::string type_name() const { return type != nullptr ? type->name : "a list"; }
};

}  // namespace trawl::xlia
