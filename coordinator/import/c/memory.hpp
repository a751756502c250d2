#pragma once

#include <map>
#include <optional>

#include "coordinator/import/c/limits.hpp"
#include "coordinator/import/c/lowering.hpp"
#include "coordinator/import/c/scalar.hpp"

namespace trawl::c {

/// Thrown for a construct that has no model.
struct Unmodelled {
  Position position;
  std::string cause;
};

/// A pointer is a number. Each object lies in the middle of a window of its own, which no arithmetic leaves.
/// The first window holds no object, but the null pointer and these.
namespace address {
inline constexpr int window_bits = 24;
inline constexpr std::int64_t window = std::int64_t{1} << window_bits;
inline constexpr std::int64_t apart = window / 16;
inline constexpr std::int64_t uninitialised = 2 * apart;
inline constexpr std::int64_t dangling = 4 * apart;
inline constexpr std::int64_t stray = 6 * apart;
/// Held by a variable that will not be read again.
inline constexpr std::int64_t spent = 8 * apart;
inline constexpr std::int64_t functions = 10 * apart;
}  // namespace address

enum class RegionId : std::uint32_t {};

/// One scalar member of a type, in all the elements of the arrays around it.
struct Leaf {
  struct Dimension {
    std::uint64_t extent;
    std::uint64_t stride;  ///< In bits.
  };
  std::string path;
  std::uint64_t offset = 0;  ///< In bits.
  Scalar scalar;
  std::vector<Dimension> dimensions;
  /// A word of a union or of an untyped block, which any type may overlay.
  bool is_raw = false;
  TypeId type = none<TypeId>;
  VarId variable = none<VarId>;
  Range declared;

  [[nodiscard]] std::uint64_t cells() const;
  [[nodiscard]] std::uint64_t offset_of(std::uint64_t cell) const;
};

/// The storage of an object, or of all the blocks from one call of `malloc`.
struct Region {
  std::string name;
  Position position;
  std::uint64_t size = 0;  ///< In bytes.
  Role role = Role::data;
  MachineId owner = none<MachineId>;
  /// Other threads may reach it.
  bool shared = false;
  /// It can be read before it is written.
  bool watched = false;
  bool is_string_literal = false;
  std::vector<Leaf> leaves;
  /// Its address; 0 until something takes that.
  std::int64_t start = 0;
  std::uint32_t blocks = 1;
  /// For each block, 0 if it is free and else its size plus 1. `none` outside the heap.
  VarId sizes = none<VarId>;
  /// For each block, an `Exposure`. `none` if its life never ends.
  VarId exposure = none<VarId>;
};

/// Where an lvalue is: in `region` at `offset` plus the indices, or else at `pointer` plus `offset`.
struct Place {
  struct Index {
    ExprId value;
    std::uint64_t stride;  ///< In bits.
  };
  TypeId type = none<TypeId>;
  Scalar scalar;
  RegionId region = none<RegionId>;
  ExprId pointer = none<ExprId>;
  std::uint64_t offset = 0;  ///< In bits.
  std::vector<Index> indices;
};

/// Lays objects out as variables of the pivot, and lowers accesses. One through a pointer calls a routine
/// that picks among all objects whose address is taken, so `finish` writes those when all are known.
class Memory {
 public:
  Memory(const Program& program, Builder& builder, Limits& limits);

  /// Where errors are reported from now on.
  void at(Position position) {
    position_ = position;
    build_.at(position);
  }
  const Region& operator[](RegionId id) const { return regions_[id]; }

  // memory.cpp
  [[nodiscard]] std::vector<Leaf> leaves_of(TypeId type, Position position) const;
  RegionId add(Region region, TypeId type);
  /// A variable that no pointer can point to.
  VarId add_temporary(std::string name, Scalar scalar, MachineId owner);

  /// The value may be in a scratch variable, if the effects are not skip.
  Evaluation load(const Place& place);
  /// `value` is of the place's type.
  StmtId store(const Place& place, ExprId value);
  ExprId address_of(const Place& place);
  ExprId advanced(ExprId pointer, ExprId bytes);
  /// C's conversion, with the statement that gives up on a number too large for a pointer.
  Evaluation converted(ExprId value, Scalar from, Scalar to);

  enum class Fill : std::uint8_t {
    zero,
    unknown,
    blank,  ///< For storage that is out of use.
  };
  StmtId fill(RegionId id, Fill with, std::uint32_t block = 0);

  // heap.cpp
  struct Request {
    ExpressionId call;
    /// `none` if the program does not say.
    TypeId element;
    ExprId bytes;
    Fill contents;
  };
  Evaluation allocate(const Request& request);
  StmtId release_block(ExprId pointer);
  Evaluation block_size(ExprId pointer);
  /// Ends the life of an object: pointers to it dangle from now on.
  StmtId release(RegionId id);

  // pointers.cpp
  /// Zeroes the cells that lie wholly in the stretch, so that writing their bytes needs no earlier value.
  StmtId clear(ExprId pointer, ExprId bytes);
  void finish();

 private:
  /// A cell, and the first of the bits in it that an access covers.
  struct Spot {
    const Leaf* leaf;
    ExprId index;
    ExprId shift;
  };
  struct Access {
    Scalar scalar;
    std::uint32_t bit;
    bool stores;
    auto operator<=>(const Access&) const = default;
  };
  /// What a routine that is given a pointer finds wrong with it. Its caller reports that, at its own
  /// position.
  enum class Trouble : std::uint8_t {
    none,
    null,
    uninitialised,
    dangling,
    outside,
    invalid,
    literal,
    punned
  };

  Evaluation fitted(ExprId value, Scalar from, Scalar to);
  void collect_leaves(Leaf outer, std::vector<Leaf>& leaves) const;
  static Leaf raw_words(Leaf outer, std::uint64_t bytes, std::uint64_t word);
  RegionId add_laid_out(Region region);
  EnumId enumeration_for(const Leaf& leaf, bool watched);
  std::int64_t start_of(RegionId id);
  std::optional<Spot> spot_of(const Place& place);
  Evaluation read(const Region& region, const Spot& spot, Scalar scalar);
  StmtId write(const Region& region, const Spot& spot, Scalar scalar, ExprId value);
  StmtId ensure_written(const Region& region, const Spot& spot);
  [[nodiscard]] bool marks_unwritten(const Leaf& leaf, bool watched) const;

  VarId scratch(const std::string& name, Range range);
  VarId pointer_register() { return scratch("pointer", Scalar::pointer().range()); }
  VarId value_register(Scalar scalar);
  StmtId through_pointer(const Place& place, bool stores);
  StmtId access_anywhere(const Access& access);
  StmtId access_within(const Region& region, const Access& access);
  StmtId access_leaf(const Region& region, const Leaf& leaf, const Access& access, StmtId otherwise);
  StmtId by_window(VarId pointer, const std::map<std::int64_t, StmtId>& cases, StmtId otherwise);
  StmtId note(Trouble trouble);
  StmtId call_on(ExprId pointer, RoutineId routine, const std::map<Trouble, std::string>& errors);
  StmtId clear_anywhere();
  void name_addresses();

  RegionId pool_for(const Request& request);
  StmtId on_block(ExprId pointer, RoutineId& routine);
  StmtId sweep(std::int64_t start);
  void finish_heap();

  // hidden_pointers.cpp
  VarId add_exposure(const Region& region);
  /// For a value that was of one kind and is now taken as another.
  StmtId reinterpret(ExprId value, Scalar::Kind from, Scalar::Kind to);
  StmtId retire(RegionId id);
  void finish_exposures();

  ExprId number(std::uint64_t value) { return build_.constant(static_cast<std::int64_t>(value)); }
  ExprId apply(Op op, ExprId left, std::int64_t right) {
    return build_.binary(op, left, build_.constant(right));
  }

  const Program& program_;
  Builder& build_;
  Limits& limits_;
  Position position_;
  Table<RegionId, Region> regions_;
  /// Of all objects, but not of the heap.
  std::uint64_t cells_ = 0;
  std::int64_t next_window_ = address::window;
  std::map<std::string, VarId> scratch_;
  std::map<Access, RoutineId> accesses_;
  std::map<ExpressionId, RegionId> pools_;
  std::map<std::pair<TypeId, std::int64_t>, EnumId> enumerations_;
  EnumId addresses_;
  RoutineId clear_ = none<RoutineId>;
  RoutineId sweep_ = none<RoutineId>;
  RoutineId hide_ = none<RoutineId>;
  RoutineId recover_ = none<RoutineId>;
  RoutineId free_ = none<RoutineId>;
  RoutineId measure_ = none<RoutineId>;
};

}  // namespace trawl::c
