#include <fmt/core.h>

#include <algorithm>

#include "common/source/files.hpp"
#include "coordinator/import/protocol/architecture.hpp"
#include "coordinator/import/toml_file.hpp"

namespace trawl::protocol {
namespace {

class TomlReader : TomlFile {
 public:
  TomlReader(Sources& sources, FileId file) : TomlFile(sources, file), sources_(sources) {}

  Component read() { return component(root(), "", {}, 0); }

 private:
  Excerpt excerpt(const toml::node& node) { return excerpt_of(sources_, at(node.source()), text(node)); }

  Component component(const toml::table& entries, std::string_view name, Position position, int level) {
    if (level > max_levels)
      sources_.fail(position, fmt::format("components nest deeper than the limit of {}", max_levels));
    if (++count_ > max_components)
      sources_.fail(position, fmt::format("more components than the limit of {}", max_components));
    Component result{.name = std::string(name), .position = position};
    for (const auto& [key, node] : entries) {
      const Position place = at(node.source());
      if (key == "name" && level == 0) {
        result.name = text(node);
      } else if (key == "frame") {
        result.frame = protocol_at(sources_, place, text(node));
      } else if (key == "environment") {
        result.assumptions = protocol_at(sources_, place, text(node));
      } else if (key == "implementation") {
        result.implementation = path_beside(sources_, place, text(node));
        result.implementation_position = place;
      } else if (key == "values") {
        values(table(node), "", result.values);
      } else if (key == "invariants") {
        for (const toml::node& entry : list(node))
          result.invariants.push_back({Sort::text, text(entry), at(entry.source())});
      } else if (key == "signatures") {
        for (const toml::node& entry : list(node)) add_signature(sources_, result.signatures, excerpt(entry));
      } else if (key == "bindings") {
        for (const toml::node& entry : list(node)) result.bindings.push_back(binding(entry));
      } else if (key == "components") {
        for (const auto& [own, part] : table(node))
          result.parts.push_back(component(table(part), own, at(own.source()), level + 1));
      } else if (key == "budget" || key == "model" || key == "property") {
        sources_.fail(
            at(key.source()),
            fmt::format("'{}' is a key of campaigns; give such a file to trawl campaign", key.str()));
      } else {
        sources_.fail(at(key.source()),
                      fmt::format("unknown key '{}'; a component has frame, implementation, environment, "
                                  "values, invariants, signatures, components and bindings",
                                  key.str()));
      }
    }
    std::ranges::sort(result.parts, {}, &Component::position);
    return result;
  }

  Binding binding(const toml::node& node) {
    Scanner in(sources_, excerpt(node));
    Binding result{.position = in.position()};
    result.caller = read_side(in);
    in.expect("->");
    result.callee = read_side(in);
    if (!in.at_end()) in.expected("the end of the binding");
    return result;
  }

  void values(const toml::table& entries, const std::string& scope, ValueSets& sets) {
    for (const auto& [key, node] : entries) {
      if (node.is_table()) {
        values(table(node), (scope.empty() ? "" : scope + '.') + std::string(key.str()), sets);
        continue;
      }
      const Type type = type_named(sources_, key, at(key.source()));
      ValueSet set{.position = at(key.source())};
      for (const toml::node& value : list(node)) set.values.push_back(literal(value, type));
      add_values(sources_, sets, scope, type, set);
    }
  }

  Literal literal(const toml::node& node, Type type) {
    const Position position = at(node.source());
    if (const auto* truth = node.as_boolean())
      return {Sort::boolean, truth->get() ? "true" : "false", position};
    if (const auto* number = node.as_integer())
      return {Sort::integer, std::to_string(number->get()), position};
    if (!node.is_string())
      sources_.fail(position, R"(expected an integer, a boolean or a string; a fraction is written "3/2")");
    if (type != Type::rational && type != Type::integer) return {Sort::text, text(node), position};
    Scanner in(sources_, excerpt(node));
    const std::optional<Literal> number = in.literal();
    if (!number || !in.at_end()) in.expected("a number");
    return *number;
  }

  Sources& sources_;
  std::size_t count_ = 0;
};

}  // namespace

Component read_toml(Sources& sources, FileId file) { return TomlReader(sources, file).read(); }

}  // namespace trawl::protocol
