#include "coordinator/import/protocol/architecture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/import/protocol/parser.hpp"

namespace trawl::protocol {
namespace {

void check_parts(const Sources& sources, const Component& composite) {
  std::set<std::string_view> names;
  for (const Component& part : composite.parts) {
    const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (part.name.empty() || std::isdigit(static_cast<unsigned char>(part.name[0])) != 0 ||
        part.name == enclosing || !std::ranges::all_of(part.name, in_name)) {
      sources.fail(
          part.position,
          "a component's name is made of letters, digits and '_', starts with no digit, and is not 'this'");
    }
    if (!names.insert(part.name).second)
      sources.fail(part.position, fmt::format("there are two components '{}'", part.name));
  }
}

void check(const Sources& sources, Component& component, bool is_root) {
  const bool composite = !component.parts.empty();
  if (!component.frame && !(is_root && composite)) {
    sources.fail(component.position, fmt::format("component '{}' has no frame", component.path));
  }
  if (composite &&
      (!component.implementation.empty() || component.assumptions || !component.values.empty())) {
    sources.fail(component.position,
                 fmt::format("'{}' is made of components, so it has no implementation, environment or "
                             "values of its own",
                             component.path));
  }
  if (component.implementation.empty() && !component.invariants.empty()) {
    sources.fail(component.invariants[0].position,
                 fmt::format("'{}' has no implementation for this to speak of", component.path));
  }
  if (!composite && !component.bindings.empty()) {
    sources.fail(component.bindings[0].position,
                 fmt::format("'{}' has no components to bind", component.path));
  }
  if (!composite) return check_scopes(sources, *component.frame, component.values, component.signatures);
  check_parts(sources, component);
  for (Component& part : component.parts) {
    if (is_root && part.name == component.name) {
      sources.fail(
          part.position,
          fmt::format("'{}' is also the name of the whole system; give that another name", part.name));
    }
    part.path = is_root ? part.name : component.path + '.' + part.name;
    check(sources, part, false);
  }
  wire(sources, component);
}

}  // namespace

Component read_architecture(Sources& sources, const ImportOptions& options) {
  const FileId file = open_file(sources, options.path);
  const std::string& language = language_for(options).name;
  Component root;
  if (language == "architecture") {
    root = read_toml(sources, file);
  } else if (language == "fractal") {
    root = read_fractal(sources, file);
  } else if (language == "protocol") {
    root.frame = read_protocol(sources, options.path);
  } else {
    throw InputError(
        fmt::format("{}: error: this is {}, not a protocol or an architecture", options.path, language));
  }
  if (root.name.empty()) root.name = std::filesystem::path(options.path).stem();
  if (root.position.file == none<FileId>) root.position = {file, 1, 1};
  root.path = root.name;
  check(sources, root, true);
  return root;
}

std::vector<const Component*> all_components(const Component& root) {
  std::vector<const Component*> all{&root};
  for (const Component& part : root.parts) std::ranges::copy(all_components(part), std::back_inserter(all));
  return all;
}

Excerpt excerpt_of(Sources& sources, Position from, std::string_view text) {
  const std::string& whole = sources[from.file].text;
  const std::size_t start = sources.line(from).data() - whole.data() + from.column - 1;
  // Between the two there is only an opening quote, or the names of an element and its attribute.
  constexpr std::size_t longest_gap = 40;
  const std::size_t found =
      std::string_view(whole).substr(0, start + longest_gap + text.size()).find(text, start);
  if (found != std::string::npos) return {from.file, found, found + text.size(), from.line};
  return {sources.add(fmt::format("<{}>", sources.where(from)), text)};
}

TermPtr protocol_at(Sources& sources, Position from, const std::string& text) {
  const bool in_place = text.find_first_of("?!\n") != std::string::npos || text.empty() || text == "NULL";
  if (!in_place) return read_protocol(sources, path_beside(sources, from, text), from);
  const Excerpt excerpt = excerpt_of(sources, from, text);
  return parse_protocol(sources, excerpt);
}

Binding::Side read_side(Scanner& in) {
  Binding::Side side{in.name("the name of a component, or 'this'")};
  if (!in.accept(".")) in.expected("'.' and the name of an interface");
  side.interface = in.name("the name of an interface");
  if (in.accept(".")) side.method = in.name("the name of a method");
  return side;
}

}  // namespace trawl::protocol
