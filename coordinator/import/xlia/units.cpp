#include "coordinator/import/xlia/units.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/xlia/limits.hpp"

namespace trawl::xlia {
namespace {

Space space_of(Declaration::Kind kind) {
  switch (kind) {
    case Declaration::Kind::port:
    case Declaration::Kind::signal: return Space::port;
    case Declaration::Kind::buffer: return Space::buffer;
    case Declaration::Kind::type: return Space::type;
    case Declaration::Kind::routine:
    case Declaration::Kind::procedure: return Space::routine;
    default: return Space::data;
  }
}

std::string dotted(const std::string& prefix, const std::string& name) {
  return prefix.empty() ? name : prefix + "." + name;
}

}  // namespace

Symbol& Scope::declare(const Declaration& declaration, const Sources& sources) {
  const Name& name = declaration.name;
  const std::string key = name.text.empty() ? std::to_string(symbols.size()) : name.text;
  const auto [entry, added] = symbols.try_emplace({space_of(declaration.kind), key},
                                                  Symbol{.declaration = &declaration, .scope = this});
  Symbol& symbol = entry->second;
  if (!added) {
    sources.fail(name.position, fmt::format("'{}' is already declared, on line {}", name.text,
                                            symbol.declaration->name.position.line));
  }
  if (declaration.type && declaration.type->kind == TypeSyntax::Kind::enumeration) {
    for (const Declaration& literal : declaration.type->members) literals.emplace(literal.name.text, &symbol);
  }
  declared.push_back(&symbol);
  return symbol;
}

Symbol* Scope::own(Space space, const std::string& name) {
  const auto found = symbols.find({space, name});
  return found == symbols.end() ? nullptr : &found->second;
}

Symbol* Scope::find(Space space, const std::string& name) {
  for (Scope* scope = this; scope != nullptr; scope = scope->outer) {
    if (Symbol* found = scope->own(space, name)) return found;
  }
  return nullptr;
}

bool Unit::encloses(const Unit& other) const {
  const Unit* at = &other;
  while (at != nullptr && at != this) at = at->parent;
  return at != nullptr;
}

Unit* Unit::child_towards(Unit& other) const {
  Unit* at = &other;
  while (at != nullptr && at->parent != this) at = at->parent;
  return at;
}

MachineId Unit::nearest_machine() const {
  return machine != none<MachineId> || parent == nullptr ? machine : parent->nearest_machine();
}

MachineId Unit::outermost_machine() const {
  const MachineId outer = parent == nullptr ? none<MachineId> : parent->outermost_machine();
  return outer != none<MachineId> ? outer : machine;
}

const Statement* Unit::block(const std::string& label) const {
  const auto found = syntax->blocks.find(label);
  return found == syntax->blocks.end() ? nullptr : &found->second;
}

std::string Unit::qualified(const std::string& member) const { return dotted(path, member); }

Units::Units(const Sources& sources, const MachineSyntax& system) : sources_(&sources) {
  add(system, nullptr, 0);
  for (Unit& unit : units_) {
    for (Edge& edge : unit.edges) {
      if (!edge.syntax->target) continue;
      edge.target = &target(*edge.syntax->target, unit);
      edge.target->incoming.push_back(&edge);
    }
  }
}

Unit& Units::add(const MachineSyntax& written, Unit* parent, std::uint32_t depth) {
  const Position position = written.name.position;
  const Nesting nesting(depth, *sources_, position, "machines and states", max_structure_nesting);
  if (units_.size() == max_units)
    sources_->fail(position, fmt::format("more than {} machines and states", max_units));
  Unit& unit = units_.emplace_back(Unit{.syntax = &written, .name = written.name, .parent = parent});
  unit.scope.unit = &unit;
  if (parent != nullptr) {
    unit.scope.outer = &parent->scope;
    if (written.instance) unit.syntax = &model_of(written.instance->operands[0], unit.scope.outer);
    unit.path = parent->qualified(unit.name.text);
    unit.model_path = dotted(unit.scope.outer->unit->model_path, unit.syntax->name.text);
    if (!parent->named.try_emplace(unit.name.text, &unit).second) {
      sources_->fail(position, fmt::format("'{}' already has a '{}'", parent->name.text, unit.name.text));
    }
    parent->children.push_back(&unit);
  }
  by_name_.emplace(unit.name.text, &unit);
  for (const Declaration& declaration : unit.syntax->declarations) unit.scope.declare(declaration, *sources_);
  if (written.instance) give_arguments(unit, *written.instance);
  for (const TransitionSyntax& transition : unit.syntax->transitions) {
    unit.edges.push_back({.syntax = &transition, .source = &unit});
  }
  for (const MachineSyntax& child : unit.syntax->children) {
    if (!child.is_model) add(child, &unit, depth);
  }
  return unit;
}

// Moves `scope` out to where the model is written.
const MachineSyntax& Units::model_of(const Expression& name, Scope*& scope) const {
  if (name.kind != Expression::Kind::name)
    sources_->fail(name.position, "a dotted name of a model is not supported");
  for (; scope != nullptr; scope = scope->outer) {
    for (const MachineSyntax& candidate : scope->unit->syntax->children) {
      if (candidate.name.text == name.text && !candidate.instance) return candidate;
    }
  }
  sources_->fail(name.position, fmt::format("unknown model '{}'", name.text));
}

void Units::give_arguments(Unit& instance, const Expression& call) const {
  std::vector<Symbol*> parameters = instance.scope.declared;
  std::erase_if(parameters, [](const Symbol* symbol) {
    return !symbol->declaration->is_parameter || space_of(symbol->declaration->kind) != Space::data;
  });
  for (std::size_t i = 0; i < call.names.size(); ++i) {
    const Expression& argument = call.operands[i + 1];
    const Name& label = call.names[i];
    const std::string& model = instance.syntax->name.text;
    if (label.text.empty() && i >= parameters.size()) {
      sources_->fail(argument.position, fmt::format("'{}' has only {} parameters", model, parameters.size()));
    }
    Symbol* parameter = label.text.empty() ? parameters[i] : instance.scope.own(Space::data, label.text);
    if (parameter == nullptr || parameter->declaration->kind == Declaration::Kind::macro) {
      sources_->fail(argument.position, fmt::format("'{}' has no parameter '{}'", model, label.text));
    }
    if (parameter->argument != nullptr)
      sources_->fail(argument.position, "this parameter already has a value");
    parameter->argument = &argument;
  }
}

Unit* Units::below(const Unit& unit, const Expression& name) {
  if (const auto child = unit.named.find(name.text); child != unit.named.end()) return child->second;
  Unit* found = nullptr;
  for (auto [entry, end] = by_name_.equal_range(name.text); entry != end; ++entry) {
    if (entry->second == &unit || !unit.encloses(*entry->second)) continue;
    if (found != nullptr) {
      sources_->fail(name.position,
                     fmt::format("'{}' could be '{}' or '{}'", name.text, found->path, entry->second->path));
    }
    found = entry->second;
  }
  return found;
}

Unit* Units::find(const Expression& path, Scope& scope) {
  if (path.kind == Expression::Kind::member) {
    const Unit* outer = find(path.operands[0], scope);
    return outer == nullptr ? nullptr : below(*outer, path);
  }
  if (path.kind != Expression::Kind::name) return nullptr;
  if (path.text == "$system") return &system();
  for (Scope* at = &scope; at != nullptr; at = at->outer) {
    Unit* unit = at->unit;
    if (unit == nullptr) continue;
    if (const auto child = unit->named.find(path.text); child != unit->named.end()) return child->second;
    if (path.text == "$parent") return unit->parent;
    for (const std::string& own : {unit->name.text, unit->syntax->name.text}) {
      if (path.text == own || path.text == "self" || path.text == "$self" || path.text == "$this")
        return unit;
    }
  }
  return nullptr;
}

Unit& Units::get(const Expression& path, Scope& scope) {
  Unit* found = find(path, scope);
  if (found == nullptr && path.kind == Expression::Kind::name) {
    for (Scope* at = &scope; at != nullptr && found == nullptr; at = at->outer) {
      if (at->unit != nullptr) found = below(*at->unit, path);
    }
  }
  if (found == nullptr && path.kind == Expression::Kind::member)
    found = below(get(path.operands[0], scope), path);
  if (found == nullptr)
    sources_->fail(path.position, fmt::format("unknown machine or state '{}'", path.text));
  return *found;
}

Unit& Units::target(const Expression& path, Unit& source) {
  if (path.kind == Expression::Kind::name && source.is_alternative()) {
    const auto sibling = source.parent->named.find(path.text);
    if (sibling != source.parent->named.end()) return *sibling->second;
  }
  // A state of this state machine comes before a machine of the same name further out.
  const Unit* machine = &source;
  for (const Unit* at = &source; at != nullptr; at = at->parent) {
    if (at->is_exclusive()) machine = at;
  }
  Unit* found = find(path, source.scope);
  if (found != nullptr && found != machine && machine->encloses(*found)) return *found;
  for (const Unit* at = &source; path.kind == Expression::Kind::name && at != machine->parent;
       at = at->parent) {
    if (Unit* nested = below(*at, path)) return *nested;
  }
  return get(path, source.scope);
}

Symbol* Units::symbol(Space space, const Expression& path, Scope& scope) {
  if (path.kind == Expression::Kind::name) return scope.find(space, path.text);
  Unit* unit = path.kind == Expression::Kind::member ? find(path.operands[0], scope) : nullptr;
  return unit == nullptr ? nullptr : unit->scope.own(space, path.text);
}

Symbol* Units::symbol_below(Space space, const Expression& name, const Unit& unit) {
  Symbol* found = nullptr;
  for (Unit& candidate : units_) {
    Symbol* symbol = candidate.scope.own(space, name.text);
    if (symbol == nullptr || !unit.encloses(candidate)) continue;
    if (found != nullptr) {
      sources_->fail(name.position,
                     fmt::format("'{}' could be '{}' or '{}'", name.text,
                                 found->scope->unit->qualified(name.text), candidate.qualified(name.text)));
    }
    found = symbol;
  }
  return found;
}

}  // namespace trawl::xlia
