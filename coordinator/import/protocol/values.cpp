#include "coordinator/import/protocol/values.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace trawl::protocol {

bool has_type(const Literal& literal, Type type) {
  switch (literal.sort) {
    case Sort::boolean: return type == Type::boolean;
    case Sort::integer: return type == Type::integer || type == Type::rational;
    case Sort::rational: return type == Type::rational;
    default: return type == Type::text || type == Type::enumeration;
  }
}

Type type_named(const Sources& sources, std::string_view name, Position position) {
  const auto found = std::ranges::find(type_names, name);
  if (found == type_names.end()) {
    sources.fail(position, fmt::format("unknown type '{}'; there are {}", name, fmt::join(type_names, ", ")));
  }
  return static_cast<Type>(found - type_names.begin());
}

void add_values(const Sources& sources, ValueSets& sets, const std::string& scope, Type type,
                const ValueSet& set) {
  const Position position = set.position;
  if (set.values.empty()) sources.fail(position, "a value set needs at least one value");
  for (const Literal& value : set.values) {
    if (!has_type(value, type))
      sources.fail(value.position, fmt::format("this value is no {}", name_of(type)));
  }
  if (!sets.try_emplace({scope, type}, set).second) sources.fail(position, "this value set is given twice");
}

const ValueSet* values_for(const ValueSets& sets, const Action& action, Type type) {
  for (const std::string& scope : {action.method, action.interface(), std::string()}) {
    if (const auto found = sets.find({scope, type}); found != sets.end()) return &found->second;
  }
  return nullptr;
}

void add_signature(const Sources& sources, Signatures& signatures, Excerpt excerpt) {
  Scanner in(sources, excerpt);
  const auto parameter = [&] {
    const Position position = in.position();
    return Parameter{type_named(sources, in.name("a type"), position)};
  };
  Signature signature{.position = in.position()};
  std::string method = in.name("the name of an interface");
  in.expect(".");
  method += '.' + in.name("the name of a method");
  in.expect("(");
  while (!in.accept(")")) {
    if (!signature.arguments.empty() && !in.accept(",")) in.expected("',' or ')'");
    signature.arguments.push_back(parameter());
  }
  if (in.accept("->")) signature.results.push_back(parameter());
  if (!in.at_end()) in.expected("'->' and a type, or the end of the signature");
  if (!signatures.emplace(method, signature).second)
    in.fail(signature.position, fmt::format("{} has two signatures", method));
}

void check_scopes(const Sources& sources, const Term& frame, const ValueSets& sets,
                  const Signatures& signatures) {
  std::set<std::string> known{""};
  for (const Action& action : frame.alphabet) known.insert({action.method, action.interface()});
  const auto require = [&](const std::string& scope, Position position) {
    if (!known.contains(scope)) sources.fail(position, fmt::format("the frame never mentions {}", scope));
  };
  for (const auto& [key, set] : sets) require(key.first, set.position);
  for (const auto& [method, signature] : signatures) require(method, signature.position);
}

}  // namespace trawl::protocol
