#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "coordinator/import/xlia/code.hpp"

namespace trawl::xlia {
namespace {

using Kind = Declaration::Kind;

/// An unbounded collection starts with room for the file's longest list, within these.
constexpr std::size_t least_room = 4;
constexpr std::size_t most_room = 64;

Order order_of(const std::string& kind, bool of_messages) {
  if (kind == "lifo") return Order::lifo;
  if (kind == "ram") return Order::ram;
  if (kind == "set") return of_messages ? Order::bag : Order::set;
  return kind == "bag" || kind == "multiset" ? Order::bag : Order::fifo;
}

}  // namespace

Code::Code(Emitter& out, Storage& storage, Units& units, Combiner& combiner, const SystemSyntax& system)
    : out_(&out), storage_(&storage), units_(&units), combiner_(&combiner), system_(&system) {
  frame_ = {.scope = &units.system().scope, .actor = &units.system()};
  if (system.timing == Timing::untimed) return;
  const Sort sort = system.timing == Timing::dense ? Sort::rational : Sort::integer;
  const Type* duration =
      storage.add({.name = "time", .sort = sort, .sign = Sign::not_negative, .is_clock = true});
  delay_ = storage.allocate(duration, "$delay", Role::scratch);
}

void Code::in_frame(Frame frame, const std::function<void()>& lower) {
  const Position position = out_->position();
  std::swap(frame_, frame);
  lower();
  frame_ = frame;
  out_->locate(position);
}

StmtId Code::within(Unit& unit, const std::function<void()>& lower) {
  return out_->capture([&] { in_frame({.scope = &unit.scope, .actor = &unit}, lower); });
}

StmtId Code::pass_time() {
  if (delay_.type == nullptr) return out_->skip();
  return out_->capture([&] {
    storage_->refresh(delay_);
    out_->emit(out_->add({.kind = StmtKind::elapse, .exprs = {out_->load(delay_.first)}}));
  });
}

// `$time` exists only once something reads it: it grows for ever, and would keep any two nodes apart.
Value Code::time_value(const Expression& name) {
  if (delay_.type == nullptr)
    out_->refuse(name.position, fmt::format("'{}' needs a timed system", name.text));
  if (name.text != "$time") {
    if (delegates.observe) out_->refuse(name.position, "a property cannot read the delay of a step");
    return storage_->scalar(out_->load(delay_.first));
  }
  if (time_.type == nullptr) {
    time_ = storage_->allocate(delay_.type, "$time", Role::data);
    initial_.push_back(out_->capture([&] { storage_->refresh(time_); }));
  }
  return storage_->scalar(out_->load(time_.first));
}

Symbol& Code::resolve(Symbol& symbol) {
  if (symbol.progress == Symbol::Progress::resolved) return symbol;
  const Name& name = symbol.declaration->name;
  if (symbol.progress == Symbol::Progress::resolving) {
    out_->refuse(name.position, fmt::format("'{}' is defined in terms of itself", name.text));
  }
  const Nesting nesting = out_->nest(name.position);
  symbol.progress = Symbol::Progress::resolving;
  const StmtId first_value = out_->capture([&] { in_scope(*symbol.scope, [&] { define(symbol); }); });
  symbol.progress = Symbol::Progress::resolved;
  symbol.scope->unit == nullptr ? out_->emit(first_value) : initial_.push_back(first_value);
  return symbol;
}

void Code::define(Symbol& symbol) {
  const Declaration& declaration = *symbol.declaration;
  out_->locate(declaration.name.position);
  switch (declaration.kind) {
    case Kind::variable:
    case Kind::constant: return define_variable(symbol);
    case Kind::macro:
      if (!declaration.value) out_->refuse(declaration.name.position, "a macro needs a value");
      symbol.value.type = type(*declaration.type);
      return;
    case Kind::type: symbol.value.type = type(*declaration.type, declaration.name.text); return;
    case Kind::port:
    case Kind::signal: symbol.value.type = storage_->add(structure(declaration.parameters)); return;
    default: return;
  }
}

// xLIA does not check assignments, and an input has the type of its port.
void Code::widen_for(const Declaration& variable, const Type& declared, const Value& given) {
  if (declared.is_number() && declared.sort == Sort::integer && !declared.is_clock && given.is_scalar() &&
      given.type->sort == Sort::rational) {
    widened.insert(&variable);
  }
}

const Type* Code::variable_type(const Declaration& declaration) {
  const Type* declared = type(*declaration.type);
  if (!widened.contains(&declaration) || !declared->is_number()) return declared;
  Type wider = *declared;
  wider.name += " that is given rationals";
  wider.sort = Sort::rational;
  wider.enumeration = none<EnumId>;
  wider.is_widened = true;
  return storage_->add(std::move(wider));
}

void Code::define_variable(Symbol& symbol) {
  const Declaration& declaration = *symbol.declaration;
  const Unit* unit = symbol.scope->unit;
  const Type* declared = variable_type(declaration);
  if (declaration.transient) {
    if (declaration.value || symbol.argument != nullptr || unit == nullptr) {
      out_->refuse(declaration.name.position,
                   "a transient variable belongs to a machine and has no initial value");
    }
    Place place = storage_->allocate(declared, unit->qualified(declaration.name.text), Role::scratch);
    place.root = &symbol;
    symbol.value = storage_->read(place);
    return;
  }
  std::vector<ExprId> first;
  if (symbol.argument != nullptr || declaration.value) {
    const Expression& written = symbol.argument != nullptr ? *symbol.argument : *declaration.value;
    const Value given =
        value_in(symbol.argument != nullptr && unit->parent != nullptr ? unit->parent->scope : scope(),
                 written, declared);
    widen_for(declaration, *declared, given);
    out_->locate(written.position);
    first = storage_->cells(given, *declared);
    if (declaration.kind == Kind::constant && declared->is_scalar() && out_->is_closed(first[0]) &&
        !out_->bounds().may_fault(first[0])) {
      symbol.value = {.type = declared, .scalar = first[0]};
      return;
    }
  }
  out_->locate(declaration.name.position);
  Place place = unit == nullptr ? storage_->allocate(declared, declaration.name.text, Role::scratch)
                                : storage_->allocate(declared, unit->qualified(declaration.name.text),
                                                     Role::data, unit->nearest_machine());
  first.empty() ? initialise(place) : storage_->store_cells(place, std::move(first));
  place.root = &symbol;
  symbol.value = storage_->read(place);
}

void Code::initialise(const Place& place) {
  const Type& declared = *place.type;
  if (declared.kind == Type::Kind::array) {
    for (std::uint32_t i = 0; i < declared.capacity; ++i)
      initialise(storage_->item(place, out_->constant(i)));
  } else if (declared.kind == Type::Kind::structure) {
    for (std::size_t i = 0; i < declared.fields.size(); ++i) {
      const Field& field = declared.fields[i];
      const auto& written = field.declaration->value;
      written ? storage_->store(Storage::field(place, i), value_in(*field.scope, *written, field.type))
              : initialise(Storage::field(place, i));
    }
  } else if (!declared.is_clock && !declared.is_collection()) {
    storage_->refresh(place);
  } else if (scope().unit == nullptr) {
    storage_->clear(place);  // A procedure may run twice in one step.
  }
}

std::int64_t Code::integer_constant(const Expression& expression) {
  const auto known = out_->constant_value(checked(value(expression), Sort::integer, expression.position));
  if (!known) out_->refuse(expression.position, "expected a constant integer of at most 18 digits");
  return *known;
}

const Type* Code::type(const TypeSyntax& syntax, const std::string& name) {
  Type result;
  switch (syntax.kind) {
    case TypeSyntax::Kind::named: {
      const Expression& path = syntax.bounds[0];
      Symbol* found = units_->symbol(Space::type, path, scope());
      if (found == nullptr) out_->refuse(path.position, fmt::format("unknown type '{}'", path.text));
      return resolve(*found).value.type;
    }
    case TypeSyntax::Kind::primitive:
      result = primitive_type(syntax);
      if (syntax.bounds.empty() && result.sign == Sign::any) return storage_->plain(result.sort);
      break;
    case TypeSyntax::Kind::clock:
      result = *type(*syntax.element);
      if (!result.is_number()) out_->refuse(syntax.position, "a clock must be a number");
      return delay_.type != nullptr ? delay_.type : storage_->add(std::move(result));
    case TypeSyntax::Kind::array: {
      const std::int64_t count = integer_constant(syntax.bounds[0]);
      if (count < 1 || std::cmp_greater(count, max_values)) {
        out_->refuse(syntax.bounds[0].position, fmt::format("an array has 1 to {} items", max_values));
      }
      result = {.kind = Type::Kind::array,
                .element = type(*syntax.element),
                .capacity = static_cast<std::uint32_t>(count)};
      result.name = fmt::format("{}[{}]", result.element->name, count);
      break;
    }
    case TypeSyntax::Kind::collection:
      result = collection(syntax, std::clamp(system_->longest_list, least_room, most_room));
      result.element = type(*syntax.element);
      result.name = fmt::format("{}<{}>", syntax.text, result.element->name);
      break;
    case TypeSyntax::Kind::interval: result = interval(syntax); break;
    case TypeSyntax::Kind::enumeration: result = enumeration(syntax); break;
    case TypeSyntax::Kind::structure: result = structure(syntax.members); break;
  }
  if (!name.empty()) result.name = name;
  out_->locate(syntax.position);
  return storage_->add(std::move(result));
}

Type Code::primitive_type(const TypeSyntax& syntax) {
  const Primitive& found = *primitive(syntax.text);
  Type result{.name = syntax.text, .sort = found.sort, .sign = found.sign};
  if (syntax.bounds.empty() || found.sort != Sort::integer) return result;
  constexpr std::int64_t most_bits = 128;
  const std::int64_t bits = integer_constant(syntax.bounds[0]);
  if (bits < 1 || bits > most_bits) out_->refuse(syntax.bounds[0].position, "an integer has 1 to 128 bits");
  const bool is_signed = found.sign == Sign::any;
  const ExprId count =
      out_->binary(Op::shift_left, out_->constant(1), out_->constant(bits - (is_signed ? 1 : 0)));
  result.low = {is_signed ? out_->unary(Op::negate, count) : out_->constant(0)};
  result.high = {count, true};
  return result;
}

Type Code::collection(const TypeSyntax& syntax, std::uint64_t first_capacity) {
  Type result{
      .kind = Type::Kind::collection, .order = order_of(syntax.text, !syntax.element), .key = syntax.key};
  if (!syntax.bounds.empty()) result.bound = integer_constant(syntax.bounds[0]);
  if (result.bound.value_or(0) < 0) out_->refuse(syntax.bounds[0].position, "a size cannot be negative");
  if (result.order == Order::ram) result.bound = 1;
  storage_->make_room(result, first_capacity);
  return result;
}

Type Code::interval(const TypeSyntax& syntax) {
  const Type& base = *type(*syntax.element);
  if (!base.is_number()) out_->refuse(syntax.position, "an interval must be of numbers");
  const auto limit = [&](std::size_t end, char closed) {
    const Expression& written = syntax.bounds[end];
    return Limit{checked(value(written), Sort::rational, written.position), syntax.text[end] != closed};
  };
  return {.name = "interval", .sort = base.sort, .low = limit(0, '['), .high = limit(1, ']')};
}

Type Code::enumeration(const TypeSyntax& syntax) {
  Type result;
  Enumeration shown;
  std::set<std::string> seen;
  std::int64_t next = 0;
  for (const Declaration& member : syntax.members) {
    const Name& name = member.name;
    if (!seen.insert(name.text).second)
      out_->refuse(name.position, fmt::format("'{}' is already declared", name.text));
    if (member.value) next = integer_constant(*member.value);
    if (next == INT64_MAX) out_->refuse(name.position, "this literal's value is too large");
    shown.names.try_emplace(next, name.text);
    result.literals.emplace_back(name.text, next++);
  }
  const std::int64_t low = shown.names.begin()->first;
  const std::int64_t high = shown.names.rbegin()->first;
  if (high == low + (std::ssize(shown.names) - 1)) {
    result.low = {out_->constant(low)};
    result.high = {out_->constant(high)};
  }
  result.enumeration = out_->model().enumerations.add(std::move(shown));
  return result;
}

Type Code::structure(const std::vector<Declaration>& members) {
  Type result{.kind = Type::Kind::structure, .name = "the parameters"};
  std::set<std::string> seen;
  for (const Declaration& member : members) {
    const Name& name = member.name;
    if (!name.text.empty() && !seen.insert(name.text).second) {
      out_->refuse(name.position, fmt::format("'{}' is already declared", name.text));
    }
    result.fields.push_back({name.text.empty() ? std::to_string(result.fields.size()) : name.text,
                             variable_type(member), &member, &scope()});
  }
  return result;
}

}  // namespace trawl::xlia
