#include "coordinator/import/xlia/storage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace trawl::xlia {

using Kind = Type::Kind;

Storage::Storage(Emitter& out, std::vector<std::uint32_t> outgrown)
    : out_(&out), outgrown_(std::move(outgrown)) {
  for (const char* name : {"bool", "int", "rational", "string"}) {
    const Sort sort = primitive(name)->sort;
    plain_[index_of(sort)] = add({.name = name, .sort = sort});
  }
}

const Type* Storage::add(Type type) {
  if (type.kind == Kind::structure) {
    type.leaves = type.cells = 0;
    for (const Field& field : type.fields) {
      type.leaves += field.type->leaves;
      type.cells += field.type->cells;
      type.depth = std::max(type.depth, field.type->depth + 1);
    }
  } else if (!type.is_scalar()) {
    const std::uint32_t length = type.is_collection() ? 1 : 0;
    type.leaves = length + type.element->leaves;
    type.cells = length + type.capacity * type.element->cells;
    type.depth = type.element->depth + 1;
  }
  if (type.cells > max_values || type.capacity > max_values) {
    out_->refuse(out_->position(), fmt::format("'{}' needs more than {} cells", type.name, max_values));
  }
  check_nesting(type.depth, max_code_nesting, "types", out_->model().sources, out_->position());
  return &types_.emplace_back(std::move(type));
}

Place Storage::allocate(const Type* type, const std::string& name, Role role, MachineId owner) {
  allocated_ += type->cells;
  if (allocated_ > max_values) {
    out_->refuse(out_->position(), fmt::format("the model needs more than {} cells", max_values));
  }
  const VarId first{out_->model().variables.size()};
  add_variables(*type, {.name = name, .role = role, .owner = owner, .position = out_->position()},
                role == Role::data);
  return {.type = type, .first = first};
}

void Storage::add_variables(const Type& type, Variable pattern, bool clocks_run) {
  if (type.is_scalar()) {
    pattern.sort = type.sort;
    pattern.range = type.sort == Sort::boolean ? Range{0, 1} : type.range;
    pattern.enumeration = type.enumeration;
    if (type.is_clock && clocks_run) pattern.role = Role::clock;
    out_->model().variables.add(std::move(pattern));
    return;
  }
  for (const Field& field : type.fields) {
    Variable part = pattern;
    part.name += "." + field.name;
    add_variables(*field.type, std::move(part), clocks_run);
  }
  if (type.kind == Kind::structure) return;
  if (type.is_collection()) {
    Variable length = pattern;
    length.name += ".size";
    length.range = {0, type.capacity};
    out_->model().variables.add(std::move(length));
  }
  pattern.name += "[]";
  pattern.dimensions.push_back(type.capacity);
  add_variables(*type.element, std::move(pattern), clocks_run && !type.is_collection());
}

Place Storage::field(Place place, std::size_t number) {
  const std::vector<Field>& fields = place.type->fields;
  for (std::size_t i = 0; i < number; ++i)
    place.first = VarId{index_of(place.first) + fields[i].type->leaves};
  place.type = fields[number].type;
  return place;
}

Place Storage::item(Place place, ExprId index) {
  if (place.index != none<ExprId>) {
    const ExprId base = out_->binary(Op::multiply, place.index, out_->constant(place.type->capacity));
    index = out_->binary(Op::add, base, index);
  }
  place.index = index;
  if (place.type->is_collection()) place.first = VarId{index_of(place.first) + 1};
  place.type = place.type->element;
  return place;
}

Place Storage::checked_item(const Place& place, ExprId index) {
  Place result = item(place, index);
  // The pivot checks the one index of a variable. Any other wrong index is turned into a negative one.
  if (place.index == none<ExprId> && !place.type->is_collection()) return result;
  const ExprId valid = out_->all({out_->binary(Op::less_equal, out_->constant(0), index),
                                  out_->binary(Op::less, index, size(read(place)))});
  result.index = out_->conditional(valid, result.index, out_->constant(-1));
  return result;
}

Value Storage::read(const Place& place) {
  return {.type = place.type,
          .scalar = place.type->is_scalar() ? out_->load(place.first, place.index) : none<ExprId>,
          .place = place};
}

std::vector<Value> Storage::parts(const Value& value) {
  if (!value.place) return value.items;
  std::vector<Value> found;
  for (std::size_t i = 0; i < value.type->fields.size(); ++i) found.push_back(read(field(*value.place, i)));
  for (std::uint32_t i = 0; i < value.type->capacity; ++i) {
    found.push_back(read(item(*value.place, out_->constant(i))));
  }
  return found;
}

std::vector<Storage::Slot> Storage::slots(const Place& place) {
  std::vector<Slot> found;
  add_slots(place, found);
  return found;
}

void Storage::add_slots(const Place& place, std::vector<Slot>& into) {
  const Nesting nesting = out_->nest(out_->position());
  const Type& type = *place.type;
  if (type.is_scalar() || type.is_collection()) into.push_back({place.first, place.index});
  for (std::size_t i = 0; i < type.fields.size(); ++i) add_slots(field(place, i), into);
  for (std::uint32_t i = 0; i < type.capacity; ++i) add_slots(item(place, out_->constant(i)), into);
}

void Storage::mismatch(const Value& value, const Type& type) const {
  out_->refuse(out_->position(),
               fmt::format("expected a value of type {}, found {}", type.name, value.type_name()));
}

ExprId Storage::converted(const Value& value, const Type& type) {
  if (!value.is_scalar() ||
      (value.type->sort != type.sort && !(value.type->is_number() && type.is_number()))) {
    mismatch(value, type);
  }
  if (value.type->sort == Sort::rational && type.sort == Sort::integer) {
    out_->warn(out_->position(), "a rational is stored as an integer, and so rounded towards zero");
  }
  return out_->convert(value.scalar, type.sort);
}

std::vector<ExprId> Storage::cells(const Value& value, const Type& type) {
  std::vector<ExprId> found;
  add_cells(value, type, found);
  return found;
}

void Storage::add_cells(const Value& value, const Type& type, std::vector<ExprId>& into) {
  const Nesting nesting = out_->nest(out_->position());
  if (type.is_scalar()) return into.push_back(converted(value, type));
  if (value.type != nullptr && value.type->kind != type.kind &&
      !(type.is_collection() && value.type->kind == Kind::array)) {
    mismatch(value, type);
  }
  if (type.is_collection()) return add_collection_cells(value, type, into);
  const std::vector<Value> given = parts(value);
  const std::size_t wanted = type.kind == Kind::array ? type.capacity : type.fields.size();
  if (given.size() != wanted) {
    out_->refuse(out_->position(),
                 fmt::format("{} takes {} values, not {}", type.name, wanted, given.size()));
  }
  for (std::size_t i = 0; i < wanted; ++i) {
    add_cells(given[i], type.kind == Kind::array ? *type.element : *type.fields[i].type, into);
  }
}

void Storage::add_zeros(const Type& type, std::vector<ExprId>& into) {
  if (type.is_scalar() || type.is_collection()) into.push_back(out_->zero(type.sort));
  for (const Field& field : type.fields) add_zeros(*field.type, into);
  for (std::uint32_t i = 0; i < type.capacity; ++i) add_zeros(*type.element, into);
}

void Storage::store_cells(Place place, std::vector<ExprId> values) {
  // Cells are written one by one, so whatever reads the target is worked out first.
  if (values.size() > 1 && out_->reads({place.index}, place.first, place.type->leaves)) {
    const VarId index = out_->scratch("index", Sort::integer);
    out_->emit(out_->assign(index, place.index));
    place.index = out_->load(index);
  }
  if (values.size() > 1 && out_->reads(values, place.first, place.type->leaves)) {
    const Place copy = temporary(place.type);
    store_cells(copy, values);
    values = cells(read(copy), *copy.type);
  }
  const std::vector<Slot> targets = slots(place);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    out_->emit(out_->assign(targets[i].variable, targets[i].index, values[i]));
  }
}

void Storage::clear(const Place& place) {
  std::vector<ExprId> zeros;
  add_zeros(*place.type, zeros);
  store_cells(place, std::move(zeros));
}

ExprId Storage::has_sign(ExprId value, Sign sign) {
  if (sign == Sign::any) return out_->boolean(true);
  return out_->binary(sign == Sign::positive ? Op::less : Op::less_equal, out_->constant(0), value);
}

void Storage::refresh(const Place& place) {
  if (place.type->is_collection()) return clear(place);
  if (!place.type->is_scalar()) {
    for (const Value& part : parts(read(place))) refresh(*part.place);
    return;
  }
  if (place.type->is_widened) {
    const VarId whole = out_->scratch("unknown", Sort::integer);
    out_->emit(out_->fresh(whole));
    out_->emit(out_->assign(place.first, place.index, out_->load(whole)));
  } else {
    out_->emit(out_->fresh(place.first, place.index));
  }
  out_->emit(out_->assume(has_sign(read(place).scalar, place.type->sign)));
}

ExprId Storage::equal(const Value& a, const Value& b) {
  const Nesting nesting = out_->nest(out_->position());
  const auto incomparable = [&] {
    out_->refuse(out_->position(), fmt::format("cannot compare {} with {}", a.type_name(), b.type_name()));
  };
  if (a.is_scalar() != b.is_scalar()) incomparable();
  if (a.is_scalar()) {
    if (a.type->sort != b.type->sort && !(a.type->is_number() && b.type->is_number())) incomparable();
    return out_->binary(Op::equal, a.scalar, b.scalar);
  }
  const std::vector<Value> left = parts(a);
  const std::vector<Value> right = parts(b);
  const auto is_unordered = [](const Value& value) {
    return value.is_collection() && value.type->order == Order::set;
  };
  std::vector<ExprId> conditions;
  if (a.is_collection() || b.is_collection()) {
    conditions.push_back(out_->binary(Op::equal, size(a), size(b)));
  } else if (left.size() != right.size()) {
    incomparable();
  }
  for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    ExprId same = none<ExprId>;
    if (is_unordered(a)) {
      same = contains(b, left[i]);
    } else {
      same = is_unordered(b) ? contains(a, right[i]) : equal(left[i], right[i]);
    }
    conditions.push_back(out_->any({out_->negation(is_used(a, i)), same}));
  }
  return out_->all(conditions);
}

ExprId Storage::in_range(const Value& value) {
  const Type& type = *value.type;
  std::vector<ExprId> conditions;
  if (!type.is_scalar()) {
    for (const Value& part : parts(value)) {
      conditions.push_back(out_->any({out_->negation(is_used(value, conditions.size())), in_range(part)}));
    }
    return out_->all(conditions);
  }
  conditions.push_back(has_sign(value.scalar, type.sign));
  if (type.low.value != none<ExprId>) {
    conditions.push_back(
        out_->binary(type.low.open ? Op::less : Op::less_equal, type.low.value, value.scalar));
    conditions.push_back(
        out_->binary(type.high.open ? Op::less : Op::less_equal, value.scalar, type.high.value));
  } else if (!type.literals.empty()) {
    std::vector<ExprId> cases;
    cases.reserve(type.literals.size());
    for (const auto& literal : type.literals) cases.push_back(out_->equals(value.scalar, literal.second));
    conditions.push_back(out_->any(cases));
  }
  return out_->all(conditions);
}

}  // namespace trawl::xlia
