#include "coordinator/import/lsc/slots.hpp"

namespace trawl::lsc {

Slots::Slots(Builder& builder, std::string name, std::uint32_t room, StmtId full)
    : b_(builder),
      name_(std::move(name)),
      room_(room),
      full_(full),
      cursor_(scratch("cursor", Sort::integer, {0, room - 1})),
      origin_(scratch("origin", Sort::integer, {0, room - 1})),
      used_(field("used", Sort::boolean)) {}

VarId Slots::scratch(const std::string& name, Sort sort, Range range) {
  return b_.model().variables.add(
      {.name = name_ + '.' + name, .sort = sort, .range = range, .role = Role::scratch});
}

VarId Slots::field(const std::string& name, Sort sort, Range range) {
  return fields_.emplace_back(b_.model().variables.add({.name = name_ + "[]." + name,
                                                        .sort = sort,
                                                        .range = sort == Sort::boolean ? Range{0, 1} : range,
                                                        .dimensions = {room_},
                                                        .role = Role::internal}));
}

ExprId Slots::some(VarId field, std::int64_t least) {
  std::vector<ExprId> cells;
  cells.reserve(room_);
  for (std::uint32_t slot = 0; slot < room_; ++slot)
    cells.push_back(b_.binary(Op::less_equal, b_.constant(least), b_.load(field, b_.constant(slot))));
  return b_.any(cells);
}

StmtId Slots::add() {
  const ExprId cursor = b_.load(cursor_);
  if (add_ == none<RoutineId>) {
    add_ = b_.routine("add to " + name_);
    const StmtId further =
        b_.sequence({b_.assign(cursor_, b_.binary(Op::add, cursor, b_.constant(1))), b_.call(add_)});
    const StmtId body =
        b_.branch(get(used_), b_.branch(b_.binary(Op::less, cursor, b_.constant(room_ - 1)), further, full_),
                  put(used_, b_.boolean(true)));
    b_.model().routines[add_].body = body;
  }
  return b_.sequence({b_.assign(cursor_, b_.constant(0)), b_.call(add_)});
}

StmtId Slots::remove() {
  std::vector<StmtId> writes;
  writes.reserve(fields_.size());
  for (const VarId field : fields_) writes.push_back(put(field, b_.constant(0)));
  return b_.sequence(writes);
}

StmtId Slots::copy(ExprId from, ExprId to) {
  std::vector<StmtId> writes;
  writes.reserve(fields_.size());
  for (const VarId field : fields_) writes.push_back(b_.assign(field, to, b_.load(field, from)));
  return b_.sequence(writes);
}

StmtId Slots::sweep(const std::function<StmtId(const Turns&)>& body) {
  const RoutineId routine = b_.routine("sweep of " + name_);
  const ExprId cursor = b_.load(cursor_);
  const StmtId again = b_.call(routine);
  const StmtId further = b_.sequence({b_.assign(cursor_, b_.binary(Op::add, cursor, b_.constant(1))), again});
  const Turns turns{b_.branch(b_.binary(Op::less, cursor, b_.constant(room_ - 1)), further, b_.skip()), again,
                    b_.sequence({b_.assign(cursor_, b_.constant(0)), again})};
  const StmtId visit = b_.branch(get(used_), body(turns), turns.next);
  b_.model().routines[routine].body = visit;
  return turns.restart;
}

StmtId Slots::each(StmtId body) {
  return sweep([&](const Turns& turns) { return b_.sequence({body, turns.next}); });
}

StmtId Slots::any(StmtId body) {
  std::vector<StmtId> picks;
  picks.reserve(room_);
  for (std::uint32_t slot = 0; slot < room_; ++slot) {
    picks.push_back(
        b_.sequence({b_.assume(b_.load(used_, b_.constant(slot))), b_.assign(cursor_, b_.constant(slot))}));
  }
  return b_.sequence({b_.choice(picks), body});
}

StmtId Slots::split(VarId field, ExprId set, const Turns& turns, StmtId otherwise) {
  const ExprId inside = b_.binary(Op::bit_and, get(field), set);
  const ExprId origin = b_.load(origin_);
  const StmtId halve =
      b_.sequence({b_.assign(origin_, b_.load(cursor_)), add(), copy(origin, b_.load(cursor_)),
                   b_.assign(field, origin, inside),
                   put(field, b_.binary(Op::bit_xor, get(field), b_.load(field, origin))), turns.restart});
  return b_.branch(b_.all({inside, b_.binary(Op::not_equal, inside, get(field))}), halve, otherwise);
}

// Each record sinks past those before it that are free or greater.
StmtId Slots::sort(const std::vector<VarId>& keys) {
  const ExprId here = b_.load(cursor_);
  const ExprId before = b_.load(origin_);
  ExprId smaller = b_.boolean(false);
  for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
    const ExprId other = b_.load(*key, before);
    smaller = b_.conditional(b_.binary(Op::equal, get(*key), other), smaller,
                             b_.binary(Op::less, get(*key), other));
  }
  std::vector<StmtId> swap;
  for (const VarId field : fields_) {
    const Variable variable = b_.model().variables[field];
    const VarId held = scratch("held", variable.sort, variable.range);
    swap.insert(swap.end(), {b_.assign(held, get(field)), put(field, b_.load(field, before)),
                             b_.assign(field, before, b_.load(held))});
  }
  return sweep([&](const Turns& turns) {
    swap.insert(swap.end(), {b_.assign(cursor_, before), turns.again});
    const StmtId compare = b_.sequence(
        {b_.assign(origin_, b_.binary(Op::subtract, here, b_.constant(1))),
         b_.branch(b_.any({b_.negation(b_.load(used_, before)), smaller}), b_.sequence(swap), turns.next)});
    return b_.branch(here, compare, turns.next);
  });
}

}  // namespace trawl::lsc
