// The layout of objects, and accesses whose object is known.
#include "coordinator/import/c/memory.hpp"

#include <algorithm>
#include <bit>

#include "common/source/limits.hpp"

namespace trawl::c {
namespace {

constexpr std::uint64_t max_cells = 1 << 18;
constexpr std::uint64_t max_bytes = address::window / 4;
constexpr Limits::Key uninitialised_key{Limits::Kind::uninitialised};

/// Stands in a cell that was never written. A program that computes this value only causes a slower search.
std::int64_t unwritten_mark(Scalar scalar) {
  if (scalar.bits() < 16) return scalar.range().high + 1;
  return scalar.bits() < 32 ? 0x5EED : 0x5EED1E55;
}

}  // namespace

std::uint64_t Leaf::cells() const {
  std::uint64_t count = 1;
  for (const Dimension& dimension : dimensions) count *= dimension.extent;
  return count;
}

std::uint64_t Leaf::offset_of(std::uint64_t cell) const {
  std::uint64_t bits = offset;
  for (std::size_t i = dimensions.size(); i-- > 0; cell /= dimensions[i].extent) {
    bits += cell % dimensions[i].extent * dimensions[i].stride;
  }
  return bits;
}

Memory::Memory(const Program& program, Builder& builder, Limits& limits)
    : program_(program), build_(builder), limits_(limits), addresses_(builder.model().enumerations.add({})) {}

Leaf Memory::raw_words(Leaf outer, std::uint64_t bytes, std::uint64_t word) {
  outer.scalar = {.width = static_cast<std::uint32_t>(word * 8)};
  outer.is_raw = true;
  outer.type = none<TypeId>;
  if (bytes > word) {
    outer.path += "[]";
    outer.dimensions.push_back({(bytes + word - 1) / word, word * 8});
  }
  return outer;
}

void Memory::collect_leaves(Leaf outer, std::vector<Leaf>& leaves) const {
  const Type& type = program_[outer.type];
  if (type.size == 0 || leaves.size() > max_cells) return;
  if (type.kind == Type::Kind::array) {
    outer.path += "[]";
    outer.dimensions.push_back({type.count, program_[type.target].size * 8});
    outer.type = type.target;
    outer.scalar = Scalar::of(program_[type.target]);
    collect_leaves(std::move(outer), leaves);
  } else if (type.is_union || type.kind == Type::Kind::unmodelled) {
    leaves.push_back(raw_words(std::move(outer), type.size, std::min<std::uint64_t>(type.alignment, 8)));
  } else if (type.kind == Type::Kind::record) {
    for (const Field& field : type.fields) {
      collect_leaves({.path = field.name.empty() ? outer.path : outer.path + '.' + field.name,
                      .offset = outer.offset + field.offset,
                      .scalar = Scalar::of(program_[field.type], field.width),
                      .dimensions = outer.dimensions,
                      .type = field.type},
                     leaves);
    }
  } else {
    leaves.push_back(std::move(outer));
  }
}

std::vector<Leaf> Memory::leaves_of(TypeId type, Position position) const {
  std::vector<Leaf> leaves;
  if (program_[type].size <= max_bytes)
    collect_leaves({.scalar = Scalar::of(program_[type]), .type = type}, leaves);
  std::uint64_t cells = 0;
  for (const Leaf& leaf : leaves) cells += leaf.cells();
  if (program_[type].size > max_bytes || cells > max_cells) {
    throw Unmodelled{position, "an object of more than " + std::to_string(max_cells) + " values or 4 MiB"};
  }
  return leaves;
}

bool Memory::marks_unwritten(const Leaf& leaf, bool watched) const {
  return watched && leaf.scalar.kind <= Scalar::Kind::boolean && limits_.times(uninitialised_key) == 0;
}

EnumId Memory::enumeration_for(const Leaf& leaf, bool watched) {
  if (leaf.scalar.kind == Scalar::Kind::pointer) return addresses_;
  const bool named = leaf.type != none<TypeId> && !program_[leaf.type].enumerators.empty();
  const std::int64_t mark = marks_unwritten(leaf, watched) ? unwritten_mark(leaf.scalar) : 0;
  if (!named && mark == 0) return none<EnumId>;
  const auto [entry, added] = enumerations_.try_emplace({named ? leaf.type : none<TypeId>, mark});
  if (added) {
    Enumeration names;
    if (named) names.names = program_[leaf.type].enumerators;
    if (mark != 0) names.names.try_emplace(mark, "(no value)");
    entry->second = build_.model().enumerations.add(std::move(names));
  }
  return entry->second;
}

RegionId Memory::add_laid_out(Region region) {
  for (Leaf& leaf : region.leaves) {
    Variable variable{.name = region.name + leaf.path,
                      .range = leaf.scalar.range(),
                      .role = region.role,
                      .owner = region.owner,
                      .enumeration = enumeration_for(leaf, region.watched),
                      .position = region.position};
    if (marks_unwritten(leaf, region.watched))
      variable.range = variable.range.join({0, unwritten_mark(leaf.scalar)});
    if (region.sizes != none<VarId>) variable.dimensions.push_back(region.blocks);
    for (const Leaf::Dimension& dimension : leaf.dimensions) variable.dimensions.push_back(dimension.extent);
    leaf.declared = variable.range;
    leaf.variable = build_.model().variables.add(std::move(variable));
  }
  return regions_.add(std::move(region));
}

RegionId Memory::add(Region region, TypeId type) {
  region.size = program_[type].size;
  region.leaves = leaves_of(type, region.position);
  for (const Leaf& leaf : region.leaves) cells_ += leaf.cells();
  check_count(cells_, max_values, "values in all variables", build_.model().sources, region.position);
  return add_laid_out(std::move(region));
}

VarId Memory::add_temporary(std::string name, Scalar scalar, MachineId owner) {
  const RegionId id = add_laid_out(
      {.name = std::move(name), .role = Role::internal, .owner = owner, .leaves = {{.scalar = scalar}}});
  return regions_[id].leaves[0].variable;
}

StmtId Memory::fill(RegionId id, Fill with, std::uint32_t block) {
  const Region& region = regions_[id];
  std::vector<StmtId> parts;
  for (const Leaf& leaf : region.leaves) {
    const bool marked = marks_unwritten(leaf, region.watched);
    std::int64_t value = with != Fill::zero && marked ? unwritten_mark(leaf.scalar) : 0;
    if (with != Fill::zero && leaf.scalar.kind == Scalar::Kind::pointer) value = address::uninitialised;
    const bool free = with == Fill::unknown && !marked && leaf.scalar.kind <= Scalar::Kind::boolean;
    const bool is_array = !build_.model().variables[leaf.variable].dimensions.empty();
    for (std::uint64_t cell = 0; cell < leaf.cells(); ++cell) {
      const ExprId index = is_array ? number(block * leaf.cells() + cell) : none<ExprId>;
      if (!free) {
        parts.push_back(build_.assign(leaf.variable, index, build_.constant(value)));
      } else {
        // As choices, the flags of an array would make a path for each combination.
        parts.push_back(leaf.scalar.bits() == 1 ? build_.fresh(leaf.variable, index)
                                                : unknown(build_, leaf.variable, index, leaf.scalar));
      }
    }
  }
  return build_.sequence(parts);
}

std::int64_t Memory::start_of(RegionId id) {
  Region& region = regions_[id];
  if (region.start == 0) {
    region.start = next_window_ + address::window / 2;
    next_window_ += region.blocks * address::window;
  }
  return region.start;
}

ExprId Memory::advanced(ExprId pointer, ExprId bytes) {
  if (build_.constant_value(bytes) == 0) return pointer;
  const ExprId within = build_.binary(Op::add, build_.wrap(pointer, address::window_bits, false), bytes);
  const ExprId stays = build_.all(
      {build_.binary(Op::less_equal, number(0), within), apply(Op::less, within, address::window)});
  return build_.conditional(stays, build_.binary(Op::add, pointer, bytes), number(address::stray));
}

ExprId Memory::address_of(const Place& place) {
  const ExprId base =
      place.region == none<RegionId> ? place.pointer : build_.constant(start_of(place.region));
  if (place.indices.empty()) return build_.binary(Op::add, base, number(place.offset / 8));
  ExprId bytes = number(place.offset / 8);
  for (const auto& [value, stride] : place.indices) {
    bytes = build_.binary(Op::add, bytes, build_.binary(Op::multiply, value, number(stride / 8)));
  }
  return advanced(base, bytes);
}

Evaluation Memory::converted(ExprId value, Scalar from, Scalar to) {
  const Evaluation result = fitted(value, from, to);
  const ExprId pointer = from.kind == Scalar::Kind::pointer ? value : result.value;
  return {build_.sequence({result.effects, reinterpret(pointer, from.kind, to.kind)}), result.value};
}

Evaluation Memory::fitted(ExprId value, Scalar from, Scalar to) {
  if (to.holds_all_of(from)) return {build_.skip(), value};
  if (to.kind != Scalar::Kind::pointer) return {build_.skip(), wrapped(build_, value, to)};
  const ExprId whole = from.is_signed ? value : wrapped(build_, value, {.width = 64});
  const ExprId kept = wrapped(build_, value, to);
  if (kept == whole) return {build_.skip(), kept};
  const ExprId fits = build_.all({build_.binary(Op::less_equal, build_.constant(to.range().low), whole),
                                  apply(Op::less_equal, whole, to.range().high)});
  return {
      build_.branch(fits, build_.skip(), limits_.give_up("a pointer made of more than 48 bits", position_)),
      kept};
}

std::optional<Memory::Spot> Memory::spot_of(const Place& place) {
  if (place.region == none<RegionId>) return std::nullopt;
  for (const Leaf& leaf : regions_[place.region].leaves) {
    if (place.offset < leaf.offset) continue;
    std::uint64_t rest = place.offset - leaf.offset;
    ExprId index = number(0);
    std::size_t matched = 0;
    bool inside = true;
    for (const auto& [extent, stride] : leaf.dimensions) {
      inside &= rest / stride < extent;
      ExprId digit = number(rest / stride);
      rest %= stride;
      for (; matched < place.indices.size() && place.indices[matched].stride == stride; ++matched) {
        digit = build_.binary(Op::add, digit, place.indices[matched].value);
      }
      index = build_.binary(Op::add, build_.binary(Op::multiply, index, number(extent)), digit);
    }
    if (!inside || matched < place.indices.size() || rest + place.scalar.width > leaf.scalar.width) continue;
    return Spot{&leaf, leaf.dimensions.empty() ? none<ExprId> : index, number(rest)};
  }
  return std::nullopt;
}

StmtId Memory::ensure_written(const Region& region, const Spot& spot) {
  if (!marks_unwritten(*spot.leaf, region.watched)) return build_.skip();
  const ExprId cell = build_.load(spot.leaf->variable, spot.index);
  return build_.branch(apply(Op::equal, cell, unwritten_mark(spot.leaf->scalar)),
                       limits_.outgrow(uninitialised_key, "memory is read before it is written"),
                       build_.skip());
}

Evaluation Memory::read(const Region& region, const Spot& spot, Scalar scalar) {
  ExprId bits = build_.load(spot.leaf->variable, spot.index);
  StmtId before = ensure_written(region, spot);
  if (scalar.width < spot.leaf->scalar.width)
    before = build_.sequence({before, reinterpret(bits, spot.leaf->scalar.kind, Scalar::Kind::integer)});
  if (build_.constant_value(spot.shift) != 0) bits = build_.binary(Op::shift_right, bits, spot.shift);
  Scalar stored = spot.leaf->scalar;
  if (scalar.width < stored.width) {
    stored = {.width = scalar.width, .is_signed = scalar.is_signed};
    bits = wrapped(build_, bits, stored);
  }
  const Evaluation result = converted(bits, stored, scalar);
  return {build_.sequence({before, result.effects}), result.value};
}

StmtId Memory::write(const Region& region, const Spot& spot, Scalar scalar, ExprId value) {
  const Leaf& leaf = *spot.leaf;
  StmtId before = build_.skip();
  if (scalar.width < leaf.scalar.width) {
    const ExprId old = build_.load(leaf.variable, spot.index);
    const auto part = [&](ExprId bits) { return build_.wrap(bits, static_cast<int>(scalar.width), false); };
    const ExprId change =
        build_.binary(Op::subtract, part(value), part(build_.binary(Op::shift_right, old, spot.shift)));
    scalar = {.width = leaf.scalar.width};
    value = wrapped(build_, build_.binary(Op::add, old, build_.binary(Op::shift_left, change, spot.shift)),
                    scalar);
    before = ensure_written(region, spot);
  }
  Evaluation result = converted(value, scalar, leaf.scalar);
  if (const Range range = build_.model().variables[leaf.variable].range; range != leaf.declared) {
    const int bits = std::bit_width(static_cast<std::uint64_t>(range.high)) + (range.low < 0);
    result.value = build_.wrap(result.value, bits, range.low < 0);
  }
  return build_.sequence(
      {before, result.effects, assignment(build_, leaf.variable, spot.index, result.value)});
}

Evaluation Memory::load(const Place& place) {
  if (const auto spot = spot_of(place)) return read(regions_[place.region], *spot, place.scalar);
  return {through_pointer(place, false), build_.load(value_register(place.scalar))};
}

StmtId Memory::store(const Place& place, ExprId value) {
  if (const auto spot = spot_of(place)) return write(regions_[place.region], *spot, place.scalar, value);
  return build_.sequence(
      {assignment(build_, value_register(place.scalar), none<ExprId>, value), through_pointer(place, true)});
}

}  // namespace trawl::c
