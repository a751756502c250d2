// Lvalues, and values that are aggregates.
#include <algorithm>

#include "coordinator/import/c/translator.hpp"

namespace trawl::c {

using Kind = Expression::Kind;

Place Translator::whole(RegionId region, TypeId type) const {
  return {.type = type, .scalar = Scalar::of(program_[type]), .region = region};
}

Place Translator::part(Place outer, const Field& field) const {
  outer.type = field.type;
  outer.scalar = Scalar::of(program_[field.type], field.width);
  outer.offset += field.offset;
  return outer;
}

Place Translator::pointee(ExpressionId pointer) {
  const Expression& it = program_[pointer];
  if (it.kind == Kind::address) return place(it.operands[0]);
  const TypeId type = program_[it.type].target;
  if (type == none<TypeId>) refuse(it.position, "this use of a value that is no pointer");
  return {.type = type, .scalar = Scalar::of(program_[type]), .pointer = value(pointer)};
}

Place Translator::element(const Expression& it, bool checked) {
  const Expression& decayed = program_[it.operands[0]];
  const bool is_array = decayed.kind == Kind::cast && decayed.value == 0 &&
                        program_.type_of(decayed.operands[0]).kind == Type::Kind::array;
  if (program_[it.type].size == 0) refuse(it.position, "an array of elements of unknown size");
  Place base = is_array ? place(decayed.operands[0], checked) : pointee(it.operands[0]);
  if (program_[it.operands[1]].has_effects) {
    if (base.pointer != none<ExprId>) base.pointer = kept(base.pointer, Scalar::pointer());
    for (Place::Index& index : base.indices) index.value = kept(index.value, {.width = 64});
  }
  const ExprId index = build_.convert(value(it.operands[1]), Sort::integer);
  // By an old custom, an array of one element at the end of a block stands for a longer one.
  const std::uint64_t count = is_array ? program_[base.type].count : 0;
  const bool bounded = count > 1 || (count == 1 && base.region != none<RegionId>);
  if (bounded && checked && !observing_) {
    require(build_.all({build_.binary(Op::less_equal, build_.constant(0), index),
                        build_.binary(Op::less, index, build_.constant(static_cast<std::int64_t>(count)))}),
            SiteKind::runtime, "array index out of range");
  }
  const std::uint64_t stride = program_[it.type].size * 8;
  const auto known = build_.constant_value(index);
  if (known && *known >= 0 && static_cast<std::uint64_t>(*known) < count) {
    return part(base, {.type = it.type, .offset = *known * stride});
  }
  if (!bounded) base = {.pointer = memory_.address_of(base)};
  base.indices.push_back({index, stride});
  return part(base, {.type = it.type});
}

Place Translator::place(ExpressionId id, bool checked) {
  const Expression& it = program_[id];
  switch (it.kind) {
    case Kind::string:
    case Kind::object: {
      const Object& object = program_[it.object];
      const Type& type = program_[object.type];
      if (!object.defined && !type.is_integer() &&
          (type.kind != Type::Kind::array || !program_[type.target].is_integer())) {
        refuse(it.position, "'" + object.name + "', which no file defines");
      }
      if (command_line_.contains(it.object))
        out_.emit(limits_.give_up("a use of the command line, '" + object.name + "',", it.position));
      const RegionId held = region(now_.frame, it.object);
      if (it.has_effects) initialise(it.object, held);
      return whole(held, object.type);
    }
    case Kind::member: {
      const bool direct = program_.type_of(it.operands[0]).kind == Type::Kind::record;
      return part(direct ? place(it.operands[0], checked) : pointee(it.operands[0]), it.parts[0]);
    }
    case Kind::index: return element(it, checked);
    case Kind::dereference: return pointee(it.operands[0]);
    case Kind::unmodelled: refuse(it.position, it.text);
    default: return aggregate_value(id);
  }
}

Place Translator::scratch_place(ExpressionId id, TypeId type) {
  const auto [entry, added] = current().values.try_emplace(id);
  if (added) {
    entry->second = memory_.add({.name = current().prefix + "value",
                                 .position = program_[id].position,
                                 .role = Role::internal,
                                 .owner = contexts_[current().context].owner},
                                type);
  }
  return whole(entry->second, type);
}

Place Translator::aggregate_value(ExpressionId id) {
  const Expression& it = program_[id];
  switch (it.kind) {
    case Kind::cast:
      if (program_.type_of(it.operands[0]).is_scalar() != program_[it.type].is_scalar()) break;
      return place(it.operands[0]);
    case Kind::call: call(id, true); return scratch_place(id, it.type);
    case Kind::binary: discard(it.operands[0]); return place(it.operands[1]);
    case Kind::block: run_block(it.statement); return place(it.operands.at(0));
    case Kind::assign: {
      const Place from = place(it.operands[1]);
      Place to = place(it.operands[0]);
      copy(to, from);
      return to;
    }
    case Kind::conditional: {
      Place result = scratch_place(id, it.type);
      either(it.operands[0], [&](std::size_t arm) { assign(result, it.operands[arm]); });
      return result;
    }
    default: break;
  }
  refuse(it.position, "this value of type '" + program_[it.type].name + '\'');
}

bool Translator::is_shared(const Place& place) const {
  return !alone_ && (place.region == none<RegionId> || memory_[place.region].shared);
}

void Translator::touch(const Place& place, bool writes) {
  if (is_shared(place) && (settings_.concurrent || (writes && settings_.observed))) out_.touch();
}

ExprId Translator::read(const Place& place) {
  touch(place, false);
  const Evaluation loaded = memory_.load(place);
  out_.emit(loaded.effects);
  const bool fleeting = !build_.is_skip(loaded.effects) || (settings_.concurrent && is_shared(place));
  return fleeting ? kept(loaded.value, place.scalar) : loaded.value;
}

void Translator::write(const Place& place, ExprId value) {
  touch(place, true);
  out_.emit(memory_.store(place, value));
  const Type& type = program_[place.type];
  const bool is_bit_field = type.is_integer() && place.scalar.width < Scalar::of(type).width;
  if (is_bit_field && settings_.concurrent && is_shared(place)) watch_for_bit_field_race();
}

// A processor writes a bit-field by rewriting its neighbours too, so two such writes at once may lose one.
void Translator::watch_for_bit_field_race() {
  VarId& writing = writing_bit_field_;
  if (writing == none<VarId>)
    writing = build_.model().variables.add(
        {.name = "writing a bit-field", .range = {0, 1}, .role = Role::internal});
  out_.emit(build_.branch(
      build_.load(writing),
      limits_.doubt("two threads write bit-fields at once, which loses a write if they are neighbours"),
      build_.assign(writing, build_.constant(1))));
  out_.touch();
  out_.emit(build_.assign(writing, build_.constant(0)));
}

void Translator::copy(const Place& to, const Place& from) {
  Place target = to;
  Place source = from;
  // The copy may overwrite what its own addresses were computed from.
  for (Place* side : {&target, &source}) {
    if (side->pointer != none<ExprId>) side->pointer = kept(side->pointer, Scalar::pointer());
    for (Place::Index& index : side->indices) index.value = kept(index.value, {.width = 64});
  }
  const auto used = now_.temporaries_used;
  for (const Leaf& leaf : memory_.leaves_of(to.type, out_.description().position)) {
    target.scalar = source.scalar = leaf.scalar;
    for (std::uint64_t cell = 0; cell < leaf.cells(); ++cell) {
      target.offset = to.offset + leaf.offset_of(cell);
      source.offset = from.offset + leaf.offset_of(cell);
      write(target, read(source));
      now_.temporaries_used = used;
    }
  }
}

void Translator::assign(const Place& to, ExpressionId from) {
  const Type& type = program_[to.type];
  if (type.kind == Type::Kind::unmodelled) refuse(program_[from].position, "the type '" + type.name + '\'');
  if (type.is_scalar()) return write(to, value_as(from, to.scalar));
  const Expression& text = program_[program_.uncast(from)];
  if (text.kind != Kind::string) return copy(to, place(from));
  for (std::uint64_t i = 0; i < std::min<std::uint64_t>(type.count, text.text.size()); ++i) {
    const Place character = part(to, {.type = type.target, .offset = i * 8});
    write(character, number(text.text[i], character.scalar));
  }
}

void Translator::initialise(ObjectId id, RegionId region) {
  const Object& object = program_[id];
  const Expression& initial = program_[object.initial];
  const Place all = whole(region, object.type);
  if (initial.kind == Kind::unmodelled) refuse(initial.position, initial.text);
  if (initial.kind == Kind::list || program_[object.type].kind == Type::Kind::array) {
    touch(all, true);
    if (object.storage == Object::Storage::automatic) out_.emit(memory_.fill(region, Memory::Fill::zero));
  }
  if (initial.kind != Kind::list) return assign(all, object.initial);
  const auto used = now_.temporaries_used;
  for (std::size_t i = 0; i < initial.parts.size(); ++i) {
    assign(part(all, initial.parts[i]), initial.operands[i]);
    now_.temporaries_used = used;
  }
}

void Translator::forget(RegionId region, bool addressed) {
  if (addressed || memory_[region].watched) return out_.emit(memory_.fill(region, Memory::Fill::unknown));
  out_.edge().forgets.push_back(memory_[region].leaves[0].variable);
}

void Translator::release(std::span<const ObjectId> objects) {
  for (const ObjectId id : objects) {
    const auto held = current().objects.find(id);
    if (held == current().objects.end() || !survey_.is_addressed(id)) continue;
    if (!out_.edge().shared) touch(whole(held->second, program_[id].type), true);
    out_.emit(memory_.release(held->second));
  }
}

void Translator::release_thread_locals(FrameId frame) {
  for (const ObjectId id : program_.objects.ids()) {
    if (program_[id].storage != Object::Storage::thread || !survey_.is_addressed(id)) continue;
    const RegionId held = region(frame, id);
    if (!out_.edge().shared) touch(whole(held, program_[id].type), true);
    out_.emit(memory_.release(held));
  }
}

}  // namespace trawl::c
