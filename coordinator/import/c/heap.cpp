// The heap, and the end of an object's life.
#include <algorithm>

#include "coordinator/import/c/memory.hpp"

namespace trawl::c {
namespace {

constexpr std::uint64_t max_blocks = 128;
constexpr std::uint64_t max_elements = 4096;
constexpr std::uint64_t max_pool_cells = 1 << 16;
constexpr std::uint64_t word = 8;

}  // namespace

RegionId Memory::pool_for(const Request& request) {
  if (const auto known = pools_.find(request.call); known != pools_.end()) return known->second;
  const Position position = program_[request.call].position;
  Region pool{.name = "block" + std::to_string(pools_.size() + 1) + "_of_line_" +
                      std::to_string(position.line) + "[]",
              .position = position,
              .shared = true,
              .watched = true};
  const Type* type = request.element == none<TypeId> ? nullptr : &program_[request.element];
  const bool typed = type != nullptr && type->size > 0 && type->kind != Type::Kind::function &&
                     (type->fields.empty() || program_[type->fields.back().type].size > 0);
  const std::uint64_t element = typed ? type->size : word;
  pool.leaves = typed ? leaves_of(request.element, position) : std::vector{raw_words({}, word, word)};

  // The same call may ask for other sizes in other copies of its code.
  const auto asked = static_cast<std::uint64_t>(
      std::clamp<std::int64_t>(build_.constant_value(request.bytes).value_or(1), 1, INT32_MAX));
  const std::uint64_t most = std::clamp<std::uint64_t>(address::window / 4 / element, 1, max_elements);
  const std::uint64_t count =
      limits_.size({Limits::Kind::block_size, index_of(request.call)}, (asked + element - 1) / element, most);
  pool.size = count * element;
  for (Leaf& leaf : pool.leaves) {
    if (count == 1) break;
    leaf.path.insert(0, "[]");
    leaf.dimensions.insert(leaf.dimensions.begin(), {count, element * 8});
  }
  pool.blocks = limits_.size({Limits::Kind::blocks, index_of(request.call)}, 1,
                             std::clamp<std::uint64_t>(max_pool_cells * word / pool.size, 1, max_blocks));
  pool.sizes = build_.model().variables.add({.name = pool.name,
                                             .range = {0, static_cast<std::int64_t>(pool.size) + 1},
                                             .dimensions = {pool.blocks},
                                             .role = Role::internal});
  pool.exposure = add_exposure(pool);
  return pools_[request.call] = add_laid_out(std::move(pool));
}

Evaluation Memory::allocate(const Request& request) {
  const RegionId id = pool_for(request);
  const std::int64_t start = start_of(id);
  const Region& pool = regions_[id];
  const VarId result = value_register(Scalar::pointer());
  // A limit that did not rise when it was last outgrown has reached its end.
  const auto exceed = [&](Limits::Kind kind, std::uint64_t size, std::uint64_t doubled, const char* what) {
    const Limits::Key key{kind, index_of(request.call)};
    return limits_.exceed(key, size, limits_.size(key, 1, UINT64_MAX) > doubled ? size : UINT64_MAX, what,
                          position_);
  };
  StmtId take =
      exceed(Limits::Kind::blocks, pool.blocks, std::min<std::uint64_t>(pool.blocks, max_blocks - 1),
             "live blocks from the allocation");
  for (std::uint32_t block = pool.blocks; block-- > 0;) {
    const StmtId claim =
        build_.sequence({build_.assign(pool.sizes, number(block), apply(Op::add, request.bytes, 1)),
                         fill(id, request.contents, block),
                         build_.assign(result, build_.constant(start + block * address::window))});
    const ExprId taken =
        build_.any({build_.load(pool.sizes, number(block)), build_.load(pool.exposure, number(block))});
    take = build_.branch(taken, take, claim);
  }
  const StmtId too_large = exceed(Limits::Kind::block_size, pool.size, max_elements - 1, "bytes in a block");
  return {build_.branch(build_.binary(Op::less_equal, request.bytes, number(pool.size)), take, too_large),
          build_.load(result)};
}

StmtId Memory::on_block(ExprId pointer, RoutineId& routine) {
  if (routine == none<RoutineId>) routine = build_.routine("block");
  return call_on(pointer, routine,
                 {{Trouble::dangling, "free of a dangling pointer, as by a second free"},
                  {Trouble::invalid, "free of a pointer that is not from malloc"}});
}

StmtId Memory::release_block(ExprId pointer) { return on_block(pointer, free_); }

Evaluation Memory::block_size(ExprId pointer) {
  return {on_block(pointer, measure_), build_.load(scratch("offset", {0, address::window}))};
}

// Storage is used again, so a pointer to it would come back to life if it were left as it is.
StmtId Memory::sweep(std::int64_t start) {
  if (sweep_ == none<RoutineId>) sweep_ = build_.routine("sweep");
  return build_.sequence({build_.assign(scratch("window", Scalar::pointer().range()),
                                        build_.constant(start - address::window / 2)),
                          build_.call(sweep_)});
}

StmtId Memory::release(RegionId id) {
  return build_.sequence({sweep(start_of(id)), fill(id, Fill::blank), retire(id)});
}

void Memory::finish_heap() {
  std::map<std::int64_t, StmtId> frees{{0, build_.skip()}, {address::dangling, note(Trouble::dangling)}};
  std::map<std::int64_t, StmtId> measures = frees;
  for (const auto& [call, id] : pools_) {
    const Region& pool = regions_[id];
    for (std::uint32_t block = 0; block < pool.blocks && free_ != none<RoutineId>; ++block) {
      const std::int64_t start = pool.start + block * address::window;
      const ExprId size = build_.load(pool.sizes, number(block));
      const auto if_live = [&](StmtId then) { return build_.branch(size, then, note(Trouble::dangling)); };
      frees[start] = if_live(build_.sequence(
          {build_.assign(pool.sizes, number(block), number(0)), fill(id, Fill::zero, block), sweep(start)}));
      measures[start] =
          if_live(build_.assign(scratch("offset", {0, address::window}), apply(Op::subtract, size, 1)));
    }
  }
  for (const auto& [routine, cases] : {std::pair(free_, &frees), std::pair(measure_, &measures)}) {
    if (routine == none<RoutineId>) continue;
    const StmtId body = build_.select(build_.load(pointer_register()), *cases, note(Trouble::invalid));
    build_.model().routines[routine].body = body;
  }
  if (sweep_ == none<RoutineId>) return;
  const ExprId low = build_.load(scratch_.at("window"));
  std::vector<StmtId> parts;
  for (const Region& region : regions_) {
    for (const Leaf& leaf : region.leaves) {
      if (leaf.scalar.kind != Scalar::Kind::pointer) continue;
      const bool is_array = !build_.model().variables[leaf.variable].dimensions.empty();
      for (std::uint64_t cell = 0; cell < region.blocks * leaf.cells(); ++cell) {
        const ExprId index = is_array ? number(cell) : none<ExprId>;
        const ExprId held = build_.load(leaf.variable, index);
        const ExprId hit = build_.all({build_.binary(Op::less_equal, low, held),
                                       build_.binary(Op::less, held, apply(Op::add, low, address::window))});
        parts.push_back(build_.branch(hit, build_.assign(leaf.variable, index, number(address::dangling)),
                                      build_.skip()));
      }
    }
  }
  const StmtId body = build_.sequence(parts);
  build_.model().routines[sweep_].body = body;
}

}  // namespace trawl::c
