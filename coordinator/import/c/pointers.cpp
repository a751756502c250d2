// Accesses through pointers.
#include <algorithm>

#include "common/model/cell_name.hpp"
#include "coordinator/import/c/memory.hpp"

namespace trawl::c {
namespace {

constexpr Limits::Key punning_key{Limits::Kind::punning};
constexpr std::uint64_t most_named_cells = 64;

bool is_bit_field(const Leaf& leaf) { return leaf.offset % 8 != 0 || leaf.scalar.width % 8 != 0; }

}  // namespace

VarId Memory::scratch(const std::string& name, Range range) {
  const auto [entry, added] = scratch_.try_emplace(name);
  if (added)
    entry->second = build_.model().variables.add({.name = name, .range = range, .role = Role::scratch});
  return entry->second;
}

VarId Memory::value_register(Scalar scalar) {
  return scratch((scalar.is_signed ? "int" : "uint") + std::to_string(scalar.bits()), scalar.range());
}

StmtId Memory::note(Trouble trouble) {
  return build_.assign(scratch("trouble", {0, index_of(Trouble::punned)}), number(index_of(trouble)));
}

StmtId Memory::call_on(ExprId pointer, RoutineId routine, const std::map<Trouble, std::string>& errors) {
  std::map<std::int64_t, StmtId> reports;
  for (const auto& [trouble, message] : errors) {
    reports[index_of(trouble)] = trouble != Trouble::punned
                                     ? build_.fault(build_.site(SiteKind::runtime, message))
                                 : limits_.times(punning_key) == 0 ? limits_.outgrow(punning_key, message)
                                                                   : limits_.give_up(message, position_);
  }
  return build_.sequence({build_.assign(pointer_register(), pointer), note(Trouble::none),
                          build_.call(routine),
                          build_.select(build_.load(scratch_.at("trouble")), reports, build_.skip())});
}

StmtId Memory::through_pointer(const Place& place, bool stores) {
  const auto [entry, added] =
      accesses_.try_emplace({place.scalar, static_cast<std::uint32_t>(place.offset % 8), stores});
  if (added) entry->second = build_.routine(stores ? "store" : "load");
  return call_on(address_of(place), entry->second,
                 {{Trouble::null, "dereference of a null pointer"},
                  {Trouble::uninitialised, "dereference of an uninitialised pointer"},
                  {Trouble::dangling, "dereference of a dangling pointer"},
                  {Trouble::outside, "access out of bounds through a pointer"},
                  {Trouble::invalid, "dereference of an invalid pointer"},
                  {Trouble::literal, "write to a string literal"},
                  {Trouble::punned, "an access that straddles several values"}});
}

// Each case holds from its key up to the next. Comparisons keep a pointer with an unknown index linear.
StmtId Memory::by_window(VarId pointer, const std::map<std::int64_t, StmtId>& cases, StmtId otherwise) {
  std::vector<std::pair<std::int64_t, StmtId>> level{{INT64_MIN, otherwise}};
  level.insert(level.end(), cases.begin(), cases.end());
  while (level.size() > 1) {
    for (std::size_t i = 0; i < level.size(); i += 2) {
      level[i / 2] = level[i];
      if (i + 1 == level.size()) break;
      level[i / 2].second = build_.branch(apply(Op::less, build_.load(pointer), level[i + 1].first),
                                          level[i].second, level[i + 1].second);
    }
    level.resize((level.size() + 1) / 2);
  }
  return level[0].second;
}

StmtId Memory::access_leaf(const Region& region, const Leaf& leaf, const Access& access, StmtId otherwise) {
  const bool whole = leaf.scalar.width == access.scalar.width && leaf.offset % 8 == access.bit;
  const bool overlaid = leaf.is_raw || limits_.times(punning_key) > 0;
  if (!whole && (!overlaid || is_bit_field(leaf) || access.bit + access.scalar.width > leaf.scalar.width))
    return otherwise;
  if (!overlaid && leaf.scalar.kind != access.scalar.kind) return otherwise;

  ExprId rest = build_.binary(Op::subtract, build_.load(scratch_.at("offset")), number(leaf.offset / 8));
  std::vector<ExprId> conditions{build_.binary(Op::less_equal, number(0), rest)};
  ExprId index = region.sizes == none<VarId> ? number(0) : build_.load(scratch_.at("block"));
  for (const auto& [extent, stride] : leaf.dimensions) {
    conditions.push_back(build_.binary(Op::less, rest, number(extent * stride / 8)));
    index = build_.binary(Op::add, build_.binary(Op::multiply, index, number(extent)),
                          build_.binary(Op::divide, rest, number(stride / 8)));
    rest = stride == 8 ? number(0) : build_.binary(Op::remainder, rest, number(stride / 8));
  }
  conditions.push_back(build_.binary(
      Op::less_equal, rest, number(whole ? 0 : (leaf.scalar.width - access.bit - access.scalar.width) / 8)));
  const ExprId shift =
      build_.binary(Op::add, apply(Op::multiply, build_.wrap(rest, 3, false), 8), number(access.bit));
  const bool is_array = !build_.model().variables[leaf.variable].dimensions.empty();
  const Spot spot{&leaf, is_array ? index : none<ExprId>, whole ? number(0) : shift};

  const VarId value = value_register(access.scalar);
  if (access.stores) {
    return build_.branch(build_.all(conditions), write(region, spot, access.scalar, build_.load(value)),
                         otherwise);
  }
  const Evaluation loaded = read(region, spot, access.scalar);
  return build_.branch(build_.all(conditions),
                       build_.sequence({loaded.effects, build_.assign(value, loaded.value)}), otherwise);
}

StmtId Memory::access_within(const Region& region, const Access& access) {
  // What a bytewise copy finds between the members is padding.
  const bool skips_padding = access.scalar.width == 8 && limits_.times(punning_key) > 0 &&
                             std::ranges::none_of(region.leaves, is_bit_field);
  StmtId found = !skips_padding  ? note(Trouble::punned)
                 : access.stores ? build_.skip()
                                 : build_.assign(value_register(access.scalar), number(0));
  for (const Leaf& leaf : region.leaves) found = access_leaf(region, leaf, access, found);
  return found;
}

StmtId Memory::access_anywhere(const Access& access) {
  std::map<std::int64_t, StmtId> cases{
      {-address::apart, note(Trouble::null)},
      {address::uninitialised - address::apart, note(Trouble::uninitialised)},
      {address::dangling - address::apart, note(Trouble::dangling)},
      {address::stray - address::apart, note(Trouble::outside)},
      {address::spent - address::apart, note(Trouble::invalid)},
      {next_window_, note(Trouble::invalid)}};
  const VarId offset = scratch("offset", {0, address::window});
  const VarId block = scratch("block", {0, address::window});
  const std::int64_t bytes = (access.bit + access.scalar.width + 7) / 8;
  for (const Region& region : regions_) {
    if (region.start == 0) continue;
    const StmtId within =
        access.stores && region.is_string_literal ? note(Trouble::literal) : access_within(region, access);
    for (std::uint32_t i = 0; i < region.blocks; ++i) {
      const std::int64_t start = region.start + i * address::window;
      const ExprId from_start = apply(Op::subtract, build_.load(pointer_register()), start);
      const bool on_heap = region.sizes != none<VarId>;
      const ExprId size =
          on_heap ? apply(Op::subtract, build_.load(region.sizes, number(i)), 1) : number(region.size);
      const ExprId inside =
          build_.all({build_.binary(Op::less_equal, number(0), from_start),
                      build_.binary(Op::less_equal, apply(Op::add, from_start, bytes), size)});
      const StmtId chosen = on_heap ? build_.assign(block, number(i)) : build_.skip();
      cases[start - address::window / 2] = build_.branch(
          inside, build_.sequence({build_.assign(offset, from_start), chosen, within}),
          build_.branch(apply(Op::less, size, 0), note(Trouble::dangling), note(Trouble::outside)));
    }
  }
  return by_window(pointer_register(), cases, note(Trouble::invalid));
}

StmtId Memory::clear(ExprId pointer, ExprId bytes) {
  if (clear_ == none<RoutineId>) clear_ = build_.routine("clear");
  const ExprId most = number(address::window / 2);
  const ExprId length = build_.conditional(build_.binary(Op::less, bytes, most), bytes, most);
  return build_.sequence({build_.assign(pointer_register(), pointer),
                          build_.assign(scratch("offset", {0, address::window}), length),
                          build_.call(clear_)});
}

StmtId Memory::clear_anywhere() {
  const ExprId low = build_.load(pointer_register());
  const ExprId high = build_.binary(Op::add, low, build_.load(scratch_.at("offset")));
  std::map<std::int64_t, StmtId> cases;
  for (const Region& region : regions_) {
    for (std::uint32_t block = 0; region.start != 0 && block < region.blocks; ++block) {
      const std::int64_t start = region.start + block * address::window;
      std::vector<StmtId> parts;
      for (const Leaf& leaf : region.leaves) {
        const bool is_array = !build_.model().variables[leaf.variable].dimensions.empty();
        for (std::uint64_t cell = 0; leaf.scalar.width > 8 && !is_bit_field(leaf) && cell < leaf.cells();
             ++cell) {
          const std::int64_t first = start + static_cast<std::int64_t>(leaf.offset_of(cell) / 8);
          const ExprId covered =
              build_.all({apply(Op::less_equal, low, first),
                          build_.negation(apply(Op::less, high, first + leaf.scalar.width / 8))});
          const ExprId index = is_array ? number(block * leaf.cells() + cell) : none<ExprId>;
          parts.push_back(
              build_.branch(covered, build_.assign(leaf.variable, index, number(0)), build_.skip()));
        }
      }
      cases[start - address::window / 2] = build_.sequence(parts);
    }
  }
  return by_window(pointer_register(), cases, build_.skip());
}

void Memory::name_addresses() {
  std::map<std::int64_t, std::string> names{{0, "NULL"},
                                            {address::uninitialised, "(no value)"},
                                            {address::dangling, "(dangling)"},
                                            {address::stray, "(out of bounds)"},
                                            {address::spent, "(not read again)"}};
  for (const Expression& expression : program_.expressions) {
    if (expression.kind != Expression::Kind::function) continue;
    names.try_emplace(address::functions + index_of(expression.function), program_[expression.function].name);
  }
  for (const Region& region : regions_) {
    for (std::uint32_t block = 0; region.start != 0 && block < region.blocks; ++block) {
      const std::int64_t start = region.start + block * address::window;
      names[start] =
          '&' + (region.sizes == none<VarId> ? region.name
                                             : cell_name(build_.model().variables[region.sizes], block));
      for (const Leaf& leaf : region.leaves) {
        for (std::uint64_t cell = 0; cell < std::min(leaf.cells(), most_named_cells); ++cell) {
          names.try_emplace(
              start + static_cast<std::int64_t>(leaf.offset_of(cell) / 8),
              '&' + cell_name(build_.model().variables[leaf.variable], block * leaf.cells() + cell));
        }
      }
    }
  }
  build_.model().enumerations[addresses_].names = std::move(names);
}

void Memory::finish() {
  at({});
  for (const auto& [access, routine] : accesses_) {
    const StmtId body = access_anywhere(access);
    build_.model().routines[routine].body = body;
  }
  if (clear_ != none<RoutineId>) {
    const StmtId body = clear_anywhere();
    build_.model().routines[clear_].body = body;
  }
  finish_heap();
  finish_exposures();
  name_addresses();
}

}  // namespace trawl::c
