#include "coordinator/import/statechart/data.hpp"

#include <algorithm>

namespace trawl::statechart {
namespace {

using Kind = Type::Kind;

bool is_parameter(const std::string& name) { return name.starts_with("_event."); }

Kind join(Kind first, Kind second) {
  if (first == Kind::unknown || second == Kind::unknown || first == second) return std::max(first, second);
  return std::max(first, second) >= Kind::text ? Kind::mixed : std::max(first, second);
}

void merge(Type& into, const Type& type) {
  if (into.declared) return;
  if (into.kind == Kind::unknown) {
    into.literals = type.literals;
    into.length = std::max(into.length, type.length);
  } else if (type.kind != Kind::unknown && into.length != type.length) {
    into.kind = Kind::mixed;
  }
  into.kind = join(into.kind, type.kind);
  into.optional |= type.optional;
}

/// What follows the first of `prefixes` that `path` starts with.
std::optional<std::string> after(const std::string& path, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (path.starts_with(prefix)) return path.substr(prefix.size());
  }
  return std::nullopt;
}

}  // namespace

Sort sort_of(Kind kind) {
  return kind == Kind::boolean ? Sort::boolean : kind == Kind::rational ? Sort::rational : Sort::integer;
}

std::string parameter_datum(const std::string& name) {
  return std::string(parameter_prefix) + (name.empty() ? "" : ".") + name;
}

void Data::declare(const System& system, Facts& facts) {
  for (const Chart& chart : system.charts) {
    std::map<std::string, Type>& types = facts.charts.emplace_back().types;
    for (const Datum& datum : chart.data) types[datum.name] = datum.type;
    // Parameters of one name share a datum, whichever signal they belong to.
    const auto add = [&](const std::vector<Datum>& parameters) {
      for (const Datum& parameter : parameters) merge(types[parameter_datum(parameter.name)], parameter.type);
    };
    for (const auto& [name, signal] : system.signals) add(signal.parameters);
    for (const auto& [name, parameters] : chart.ports) add(parameters);
  }
}

void Data::assume_types(Facts& facts) {
  for (Facts::OfChart& chart : facts.charts) {
    for (auto& [name, type] : chart.types) {
      if (type.kind == Kind::unknown && is_parameter(name))
        type.kind = chart.tested.contains(name) ? Kind::boolean : Kind::integer;
    }
  }
}

Data::Data(Emitter& out) : out_(out), texts_(out.model().enumerations.add({{{0, "''"}}})) {
  for (std::size_t chart = 0; chart < out.system.charts.size(); ++chart) {
    std::map<std::string, Position> positions;
    for (const Datum& datum : out.system.charts[chart].data) positions[datum.name] = datum.position;
    for (const auto& [name, type] : out.facts.charts[chart].types) {
      const bool needed = !is_parameter(name) || is_read({chart, name});
      if (needed && type.kind != Kind::unknown && type.kind != Kind::mixed)
        allocate({chart, name}, type, positions[name]);
    }
  }
}

void Data::allocate(const Slot& slot, const Type& type, Position position) {
  Variable variable{.name = out_.qualified(slot.chart, slot.name),
                    .sort = sort_of(type.kind),
                    .role = is_parameter(slot.name) ? Role::scratch : Role::data,
                    .enumeration = enumeration(type),
                    .position = position};
  if (type.kind == Kind::boolean) variable.range = {0, 1};
  Cells& cells = cells_[slot] = {.type = type};
  if (type.length > 0) {
    variable.name += "[]";
    variable.dimensions = {type.length};
  } else if (type.optional && !is_parameter(slot.name)) {
    cells.defined = out_.flag("defined(" + variable.name + ")", Role::data);
  }
  cells.value = out_.model().variables.add(std::move(variable));
}

EnumId Data::enumeration(const Type& type) {
  if (type.kind == Kind::text) return texts_;
  if (type.literals.empty()) return none<EnumId>;
  const auto [entry, added] = enumerations_.try_emplace(type.literals);
  if (added) entry->second = out_.model().enumerations.add({type.literals});
  return entry->second;
}

std::optional<Slot> Data::find(std::size_t chart, const std::string& path) {
  std::map<std::string, Type>& types = out_.facts.charts[chart].types;
  if (types.contains(path)) return Slot{chart, path};
  if (out_.system.is_scxml &&
      (path == event_name_datum || (path + '.').starts_with(parameter_datum("") + '.'))) {
    types[path].kind = path == event_name_datum ? Kind::text : Kind::unknown;
    return Slot{chart, path};
  }
  if (const auto own = after(path, {"this.", "self.", "me."}); own && types.contains(*own))
    return Slot{chart, *own};
  const std::size_t dot = path.find('.');
  const std::string owner = path.substr(0, dot);
  const std::string rest = dot == std::string::npos ? "" : path.substr(dot + 1);
  if (!out_.system.is_scxml && !out_.system.charts[chart].constants.contains(path)) {
    const bool of_message = out_.system.signals.contains(owner) ||
                            out_.system.charts[chart].ports.contains(owner) ||
                            after(path, {"event.", "evt.", "params.", "msg."});
    const std::string parameter = parameter_datum(of_message ? rest : path);
    if (types.contains(parameter)) return Slot{chart, parameter};
  }
  std::vector<Slot> others;
  for (std::size_t other = 0; other < out_.system.charts.size(); ++other) {
    const Chart& candidate = out_.system.charts[other];
    if ((candidate.name == owner || candidate.type == owner) && out_.facts.charts[other].types.contains(rest))
      others.push_back({other, rest});
  }
  return others.size() == 1 ? std::optional(others[0]) : std::nullopt;
}

std::vector<std::string> Data::fields(std::size_t chart, const std::string& path) const {
  std::vector<std::string> names;
  for (const Datum& datum : out_.system.charts[chart].data) {
    if (datum.name.starts_with(path + '.')) names.push_back(datum.name);
  }
  return names;
}

VarId Data::variable(const Slot& slot) const {
  const auto found = cells_.find(slot);
  return found == cells_.end() ? none<VarId> : found->second.value;
}

void Data::widen(const Slot& slot, const Type& type) {
  merge(out_.facts.charts[slot.chart].types[slot.name], type);
}

std::optional<Value> Data::load(const Slot& slot, ExprId index) {
  out_.facts.charts[slot.chart].read.insert(slot.name);
  const auto found = cells_.find(slot);
  if (found == cells_.end() || (found->second.type.length > 0) != (index != none<ExprId>))
    return std::nullopt;
  const Cells& cells = found->second;
  return Value{out_.load(cells.value, index), cells.type.kind,
               cells.defined == none<VarId> ? out_.boolean(true) : out_.load(cells.defined)};
}

StmtId Data::store(const Slot& slot, ExprId index, const std::optional<Value>& value, Position position) {
  if (value) {
    widen(slot, {.kind = value->kind,
                 .length = index == none<ExprId> ? 0 : type(slot).length,
                 .optional = out_.constant_value(value->defined) != 1});
  }
  const auto found = cells_.find(slot);
  if (found == cells_.end()) return out_.skip();
  const Cells& cells = found->second;
  const bool fits =
      value && (cells.type.length > 0) ==
                   (index != none<ExprId>)&&(value->kind == Kind::unknown ||
                                             (value->kind == Kind::text) == (cells.type.kind == Kind::text));
  const bool is_optional = cells.defined != none<VarId>;
  if (fits) {
    if (!is_optional) return out_.assign(cells.value, index, value->expr);
    return out_.sequence({out_.assign(cells.value, value->expr), out_.assign(cells.defined, value->defined)});
  }
  return out_.sequence({refresh(cells.value, cells.type),
                        is_optional ? out_.set(cells.defined, 1) : out_.skip(),
                        is_read(slot) ? out_.taint(position) : out_.skip()});
}

StmtId Data::refresh(VarId variable, const Type& as) {
  const bool is_array = !out_.model().variables[variable].dimensions.empty();
  std::vector<StmtId> steps;
  for (std::uint32_t cell = 0; cell < out_.model().variables[variable].cells(); ++cell) {
    const ExprId index = is_array ? out_.constant(cell) : none<ExprId>;
    steps.push_back(out_.fresh(variable, index));
    if (as.literals.empty()) continue;
    const ExprId value = out_.load(variable, index);
    const std::int64_t least = as.literals.begin()->first;
    const std::int64_t most = as.literals.rbegin()->first;
    std::vector<ExprId> limits{out_.binary(Op::less_equal, out_.constant(least), value),
                               out_.binary(Op::less_equal, value, out_.constant(most))};
    for (std::int64_t gap = least; gap < most; ++gap) {
      if (!as.literals.contains(gap)) limits.push_back(out_.binary(Op::not_equal, value, out_.constant(gap)));
    }
    steps.push_back(out_.assume(out_.all(limits)));
  }
  return out_.sequence(steps);
}

// The code of a text does not depend on the others, so that an edit elsewhere leaves it alone.
Value Data::text(const std::string& text) {
  std::map<std::int64_t, std::string>& names = out_.model().enumerations[texts_].names;
  std::int64_t code = text.empty() ? 0 : stable_code(text);
  while (code != 0 && names.try_emplace(code, text).first->second != text) ++code;
  return {out_.constant(code), Kind::text, out_.boolean(true)};
}

std::optional<std::string> Data::constant_text(const Value& value) const {
  const std::optional<std::int64_t> code = out_.constant_value(value.expr);
  if (value.kind != Kind::text || !code) return std::nullopt;
  return *code == 0 ? "" : out_.model().enumerations[texts_].names.at(*code);
}

}  // namespace trawl::statechart
