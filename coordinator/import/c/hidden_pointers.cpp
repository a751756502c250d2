// Pointers that are held as something else: in an integer, a union, an untyped block, or byte by byte.
//
// The end of an object's life cannot find those, so the object notes that one was made. Such a block of the
// heap is never used again, and so any access shows that it is free. A variable must be used again, so a run
// is cut short where it makes a pointer that could be to an earlier life.
#include "coordinator/import/c/memory.hpp"

namespace trawl::c {
namespace {

enum class Exposure : std::uint8_t { never, in_this_life, in_an_earlier_life };

}  // namespace

VarId Memory::add_exposure(const Region& region) {
  return build_.model().variables.add({.name = region.name + " (exposure)",
                                       .range = {0, index_of(Exposure::in_an_earlier_life)},
                                       .dimensions = {region.blocks},
                                       .role = Role::internal});
}

StmtId Memory::reinterpret(ExprId value, Scalar::Kind from, Scalar::Kind to) {
  const bool hides = from == Scalar::Kind::pointer && to == Scalar::Kind::integer;
  const bool recovers = from == Scalar::Kind::integer && to == Scalar::Kind::pointer;
  if ((!hides && !recovers) || build_.bounds().range(value).high < address::window) return build_.skip();
  RoutineId& routine = hides ? hide_ : recover_;
  if (routine == none<RoutineId>) routine = build_.routine(hides ? "hide" : "recover");
  return build_.sequence(
      {build_.assign(scratch("address", Scalar::pointer().range()), value), build_.call(routine)});
}

StmtId Memory::retire(RegionId id) {
  VarId& exposure = regions_[id].exposure;
  if (exposure == none<VarId>) exposure = add_exposure(regions_[id]);
  return build_.branch(build_.load(exposure, number(0)),
                       build_.assign(exposure, number(0), number(index_of(Exposure::in_an_earlier_life))),
                       build_.skip());
}

void Memory::finish_exposures() {
  std::map<std::int64_t, StmtId> hidden;
  std::map<std::int64_t, StmtId> recovered;
  for (const Region& region : regions_) {
    const bool on_heap = region.sizes != none<VarId>;
    if (hide_ == none<RoutineId> || recover_ == none<RoutineId>) break;
    if (region.exposure == none<VarId> || (on_heap && free_ == none<RoutineId>)) continue;
    for (std::uint32_t block = 0; block < region.blocks; ++block) {
      const std::int64_t low = region.start + block * address::window - address::window / 2;
      const ExprId now = build_.load(region.exposure, number(block));
      hidden[low] = build_.branch(
          now, build_.skip(),
          build_.assign(region.exposure, number(block), number(index_of(Exposure::in_this_life))));
      hidden.try_emplace(low + address::window, build_.skip());
      if (on_heap) continue;
      const StmtId cut = limits_.give_up(
          "a pointer out of an integer, a union or bytes may dangle, for it is to '" + region.name + "'",
          region.position);
      recovered[low] =
          build_.branch(apply(Op::equal, now, index_of(Exposure::in_an_earlier_life)), cut, build_.skip());
      recovered.try_emplace(low + address::window, build_.skip());
    }
  }
  for (const auto& [routine, cases] : {std::pair(hide_, &hidden), std::pair(recover_, &recovered)}) {
    if (routine == none<RoutineId>) continue;
    const StmtId body = by_window(scratch_.at("address"), *cases, build_.skip());
    build_.model().routines[routine].body = body;
  }
}

}  // namespace trawl::c
