#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/xlia/storage.hpp"

namespace trawl::xlia {
namespace {

/// A collection bounded by no more than this has all its cells from the start.
constexpr std::int64_t largest_fixed = 16;
constexpr std::uint64_t growth = 4;
/// Up to this capacity, moving every item costs less than a loop over those in use.
constexpr std::uint32_t largest_unrolled = 4;

}  // namespace

void Storage::make_room(Type& collection, std::uint64_t wanted) const {
  for (auto times = std::ranges::count(outgrown_, collection.key); times > 0 && wanted <= max_values;
       --times) {
    wanted *= growth;
  }
  if (const auto bound = collection.bound;
      bound && (*bound <= largest_fixed || std::cmp_less(*bound, wanted))) {
    wanted = std::max<std::int64_t>(*bound, 1);
  }
  collection.capacity = static_cast<std::uint32_t>(wanted);
}

ExprId Storage::size(const Value& value) {
  if (value.is_collection()) return out_->load(value.place->first, value.place->index);
  if (value.type == nullptr) return out_->constant(std::ssize(value.items));
  if (value.type->kind != Type::Kind::array) {
    out_->refuse(out_->position(),
                 fmt::format("expected an array or collection, found {}", value.type_name()));
  }
  return out_->constant(value.type->capacity);
}

ExprId Storage::is_used(const Value& container, std::size_t index) {
  if (!container.is_collection()) return out_->boolean(true);
  return out_->binary(Op::less, out_->constant(static_cast<std::int64_t>(index)), size(container));
}

ExprId Storage::contains(const Value& container, const Value& sought) {
  size(container);  // Refuses what has no items.
  std::vector<ExprId> cases;
  for (const Value& part : parts(container)) {
    cases.push_back(out_->all({is_used(container, cases.size()), equal(part, sought)}));
  }
  return out_->any(cases);
}

void Storage::need_room(const Type& collection, ExprId size) {
  const auto at_most = [&](std::int64_t count) {
    return out_->binary(Op::less_equal, size, out_->constant(count));
  };
  if (collection.bound) out_->emit(out_->assume(at_most(*collection.bound)));
  if (collection.bound && *collection.bound <= collection.capacity) return;
  const SiteId site =
      out_->site(SiteKind::outgrown, fmt::format("{} needs more room", collection.name), collection.key);
  out_->emit(out_->branch(at_most(collection.capacity), out_->skip(), out_->fault(site)));
}

void Storage::add_collection_cells(const Value& value, const Type& type, std::vector<ExprId>& into) {
  const std::vector<Value> given = parts(value);
  if (type.order == Order::set && !(value.is_collection() && value.type->order == Order::set)) {
    const Place set = temporary(&type);
    clear(set);
    for (std::size_t i = 0; i < given.size(); ++i) {
      out_->emit(out_->branch(is_used(value, i), out_->capture([&] { push(set, given[i]); }), out_->skip()));
    }
    return add_collection_cells(read(set), type, into);
  }
  if (!value.is_collection() && type.bound && std::ssize(given) > *type.bound) {
    out_->refuse(out_->position(), fmt::format("{} holds at most {} items", type.name, *type.bound));
  }
  need_room(type, size(value));
  // A longer list has been stopped above, and the length must keep to its range all the same.
  into.push_back(value.is_collection() || given.size() <= type.capacity ? size(value) : out_->constant(0));
  for (std::size_t i = 0; i < type.capacity; ++i) {
    i < given.size() ? add_cells(given[i], *type.element, into) : add_zeros(*type.element, into);
  }
}

void Storage::append(const Place& collection, const std::function<void(const Place&)>& fill) {
  const ExprId length = size(read(collection));
  const Type& type = *collection.type;
  if (type.bound == type.capacity) {
    out_->emit(out_->assume(out_->binary(Op::less, length, out_->constant(type.capacity))));
  } else {
    need_room(type, out_->plus(length, 1));
  }
  fill(item(collection, type.capacity == 1 ? out_->constant(0) : length));
  out_->emit(out_->assign(collection.first, collection.index, out_->plus(length, 1)));
}

void Storage::push(const Place& collection, const Value& value) {
  const StmtId appended =
      out_->capture([&] { append(collection, [&](const Place& slot) { store(slot, value); }); });
  const bool is_set = collection.type->order == Order::set;
  out_->emit(is_set ? out_->branch(contains(read(collection), value), out_->skip(), appended) : appended);
}

ExprId Storage::next_index(const Place& collection) {
  const ExprId length = size(read(collection));
  out_->emit(out_->assume(out_->binary(Op::less, out_->constant(0), length)));
  return collection.type->order == Order::lifo ? out_->plus(length, -1) : out_->constant(0);
}

void Storage::remove(const Place& collection, ExprId index) {
  const ExprId last = out_->plus(size(read(collection)), -1);
  const std::uint32_t capacity = collection.type->capacity;
  const auto shift = [&](ExprId to) {
    const std::vector<Slot> targets = slots(item(collection, to));
    const std::vector<Slot> origins = slots(item(collection, out_->plus(to, 1)));
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const ExprId moved = out_->load(origins[i].variable, origins[i].index);
      out_->emit(out_->assign(targets[i].variable, targets[i].index, moved));
    }
  };
  if (const auto known = out_->constant_value(index); known && capacity <= largest_unrolled) {
    for (std::int64_t to = *known; to + 1 < capacity; ++to) shift(out_->constant(to));
    clear(item(collection, out_->constant(capacity - 1)));
  } else {
    if (index != last) {
      if (shift_counter_ == none<VarId>)
        shift_counter_ = out_->scratch("shifted", Sort::integer, {0, max_values});
      out_->emit(out_->assign(shift_counter_, index));
      count_up(shift_counter_, last, out_->capture([&] { shift(out_->load(shift_counter_)); }));
    }
    clear(item(collection, last));
  }
  out_->emit(out_->assign(collection.first, collection.index, last));
}

void Storage::count_up(VarId counter, ExprId end, StmtId body) {
  const RoutineId loop = out_->routine("items");
  const StmtId round =
      out_->sequence({body, out_->assign(counter, out_->plus(out_->load(counter), 1)), out_->call(loop)});
  out_->model().routines[loop].body =
      out_->branch(out_->binary(Op::less, out_->load(counter), end), round, out_->skip());
  out_->emit(out_->call(loop));
}

}  // namespace trawl::xlia
