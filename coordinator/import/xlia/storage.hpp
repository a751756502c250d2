#pragma once

#include <array>
#include <deque>
#include <functional>

#include "common/model/model.hpp"
#include "coordinator/import/xlia/emitter.hpp"
#include "coordinator/import/xlia/types.hpp"

namespace trawl::xlia {

/// Lays typed values out as pivot variables, and emits what moves them. Type errors are reported at the
/// emitter's position. The unused items of a collection are always zero, so that equal values have equal
/// cells.
class Storage {
 public:
  /// `outgrown` is as in ImportOptions.
  Storage(Emitter& out, std::vector<std::uint32_t> outgrown);

  /// Keeps `type` and works out its size.
  const Type* add(Type type);
  [[nodiscard]] const Type* plain(Sort sort) const { return plain_[index_of(sort)]; }
  /// Sets the capacity of a collection from its bound, `wanted`, and how often it has been outgrown.
  void make_room(Type& collection, std::uint64_t wanted) const;

  Place allocate(const Type* type, const std::string& name, Role role, MachineId owner = none<MachineId>);
  Place temporary(const Type* type) { return allocate(type, "temporary", Role::scratch); }

  static Place field(Place place, std::size_t number);
  /// `index` must be below the capacity.
  Place item(Place place, ExprId index);
  /// It faults when used, unless `index` is that of an item.
  Place checked_item(const Place& place, ExprId index);

  Value read(const Place& place);
  [[nodiscard]] Value scalar(ExprId expr) const { return {.type = plain(out_->sort(expr)), .scalar = expr}; }
  /// The cells that `value` would have as a `type`. It checks the type.
  std::vector<ExprId> cells(const Value& value, const Type& type);
  void store(const Place& place, const Value& value) { store_cells(place, cells(value, *place.type)); }
  void store_cells(Place place, std::vector<ExprId> values);
  void clear(const Place& place);
  /// Gives each scalar a new unknown. Collections become empty.
  void refresh(const Place& place);

  struct Slot {
    VarId variable;
    ExprId index;
  };
  std::vector<Slot> slots(const Place& place);

  ExprId equal(const Value& a, const Value& b);
  /// Whether the value is in the range of its type.
  ExprId in_range(const Value& value);

  // collections.cpp
  ExprId size(const Value& value);
  ExprId contains(const Value& container, const Value& sought);
  /// Fails if the collection is full. `fill` stores the new item, whose cells are zero.
  void append(const Place& collection, const std::function<void(const Place&)>& fill);
  void push(const Place& collection, const Value& value);
  /// Fails if the collection is empty; else gives the index of the item that is taken first.
  ExprId next_index(const Place& collection);
  void remove(const Place& collection, ExprId index);

 private:
  void add_variables(const Type& type, Variable pattern, bool clocks_run);
  void add_slots(const Place& place, std::vector<Slot>& into);
  void add_cells(const Value& value, const Type& type, std::vector<ExprId>& into);
  void add_collection_cells(const Value& value, const Type& type, std::vector<ExprId>& into);
  void add_zeros(const Type& type, std::vector<ExprId>& into);
  ExprId converted(const Value& value, const Type& type);
  ExprId has_sign(ExprId value, Sign sign);
  /// The items of a list, the fields of a structure, or as many items as there are cells for.
  std::vector<Value> parts(const Value& value);
  ExprId is_used(const Value& container, std::size_t index);
  /// Emits `body` for `counter` from its present value up to just below `end`.
  void count_up(VarId counter, ExprId end, StmtId body);
  void need_room(const Type& collection, ExprId size);
  [[noreturn]] void mismatch(const Value& value, const Type& type) const;

  Emitter* out_;
  std::vector<std::uint32_t> outgrown_;
  std::deque<Type> types_;
  std::array<const Type*, 4> plain_{};
  std::uint64_t allocated_ = 0;
  VarId shift_counter_ = none<VarId>;
};

}  // namespace trawl::xlia
