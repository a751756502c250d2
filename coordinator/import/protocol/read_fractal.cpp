#include <fmt/core.h>

#include <algorithm>

#include "common/source/files.hpp"
#include "common/source/limits.hpp"
#include "coordinator/import/protocol/architecture.hpp"
#include "coordinator/import/protocol/parser.hpp"
#include "coordinator/import/xmi/xml_file.hpp"

namespace trawl::protocol {
namespace {

/// What all the files have given so far.
struct Count {
  std::size_t components = 1;
  std::size_t definitions = 0;
};

/// Reads one file of Fractal ADL. A definition that it refers to is read by another reader.
class FractalReader {
 public:
  FractalReader(Sources& sources, FileId file, Count& count)
      : sources_(sources), file_(file), count_(count), xml_(sources, file) {}

  void read(Component& component, int level) {
    const pugi::xml_node root = xml_.root();
    if (std::string_view(root.name()) != "definition") sources_.fail(at(root), "expected <definition>");
    if (level == 0) {
      const std::string name = required(root, "name");
      component = {.name = name.substr(name.rfind('.') + 1), .position = at(root)};
    }
    fill(component, root, level);
  }

 private:
  [[nodiscard]] Position at(pugi::xml_node node) const { return xml_.at(node); }
  std::string required(pugi::xml_node node, const char* name) const { return xml_.required(node, name); }

  void inherit(Component& component, pugi::xml_node node, std::string name, int level) {
    if (name.find_first_of(",(") != std::string::npos) {
      sources_.fail(at(node),
                    "several definitions at once, and definitions with arguments, are not supported");
    }
    if (name.find('/') != std::string::npos) sources_.fail(at(node), "shared components are not supported");
    check_count(++count_.definitions, max_list_length, "definitions are included", sources_, at(node));
    // A name is looked for below this file's folder, by its packages, and then beside this file.
    std::ranges::replace(name, '.', '/');
    std::optional<FileId> file = sources_.open(path_beside(sources_, at(node), name + ".fractal"));
    if (!file)
      file = open_file(
          sources_, path_beside(sources_, at(node), name.substr(name.rfind('/') + 1) + ".fractal"), at(node));
    FractalReader(sources_, *file, count_).read(component, level + 1);
  }

  void fill(Component& component, pugi::xml_node node, int level) {
    if (level > max_levels) {
      sources_.fail(
          at(node),
          fmt::format("definitions nest deeper than the limit of {}; does one contain itself?", max_levels));
    }
    for (const char* key : {"extends", "definition"}) {
      if (node.attribute(key)) inherit(component, node, node.attribute(key).value(), level);
    }
    for (const pugi::xml_node child : elements_in(node)) element(component, child, level);
  }

  /// A mistyped attribute, or an element that replaces its twin, would change what is checked.
  void refuse_oversights(pugi::xml_node node) const {
    static const std::map<std::string_view, std::set<std::string_view>> attributes{
        {"content", {"class", "model", "language"}},
        {"protocol", {"value", "file"}},
        {"environment", {"value", "file"}},
        {"values", {"type", "for"}}};
    const auto known = attributes.find(node.name());
    if (known == attributes.end()) return;
    for (const pugi::xml_attribute attribute : node.attributes()) {
      if (!known->second.contains(attribute.name()))
        sources_.fail(at(node), fmt::format("<{}> has no attribute '{}'", node.name(), attribute.name()));
    }
    if (node.attribute("value") && node.attribute("file"))
      sources_.fail(at(node), fmt::format("<{}> takes 'value' or 'file', not both", node.name()));
    if (known->first != "values" && node.previous_sibling(node.name()))
      sources_.fail(at(node), fmt::format("a second <{}> for one component", node.name()));
  }

  void element(Component& component, pugi::xml_node node, int level) {
    static constexpr std::string_view without_behaviour[] = {
        "interface",   "controller", "template-controller", "attributes", "comment",
        "coordinates", "logger",     "virtual-node"};
    const std::string_view tag = node.name();
    refuse_oversights(node);
    if (tag == "component") {
      fill(part(component, node), node, level + 1);
    } else if (tag == "binding") {
      component.bindings.push_back({side(node, "client"), side(node, "server"), at(node)});
    } else if (tag == "protocol") {
      component.frame = protocol(node);
    } else if (tag == "environment") {
      component.assumptions = protocol(node);
    } else if (tag == "content") {
      // The class of a content is Java. Only a model of it can be checked.
      if (node.attribute("model"))
        component.implementation = path_beside(sources_, at(node), required(node, "model"));
      component.implementation_position = at(node);
    } else if (tag == "values") {
      values(component, node);
    } else if (tag == "invariant") {
      component.invariants.push_back({Sort::text, required(node, "value"), at(node)});
    } else if (tag == "signature") {
      add_signature(sources_, component.signatures, excerpt_of(sources_, at(node), required(node, "value")));
    } else if (std::ranges::count(without_behaviour, tag) == 0) {
      sources_.fail(at(node), fmt::format("unknown element <{}>", tag));
    }
  }

  /// A definition may add to a component that it inherits.
  Component& part(Component& composite, pugi::xml_node node) {
    if (++count_.components > max_components)
      sources_.fail(at(node), fmt::format("more components than the limit of {}", max_components));
    const std::string name = required(node, "name");
    const auto known = std::ranges::find(composite.parts, name, &Component::name);
    if (known != composite.parts.end() && known->position.file != file_) return *known;
    return composite.parts.emplace_back(Component{.name = name, .position = at(node)});
  }

  TermPtr protocol(pugi::xml_node node) {
    return protocol_at(sources_, at(node), required(node, node.attribute("file") ? "file" : "value"));
  }

  Binding::Side side(pugi::xml_node node, const char* key) {
    Scanner in(sources_, excerpt_of(sources_, at(node), required(node, key)));
    Binding::Side result = read_side(in);
    if (!in.at_end()) in.expected("the end of the name");
    return result;
  }

  void values(Component& component, pugi::xml_node node) {
    const Type type = type_named(sources_, required(node, "type"), at(node));
    ValueSet set{.position = at(node)};
    Scanner in(sources_,
               excerpt_of(sources_, at(node.first_child() ? node.first_child() : node), node.child_value()));
    while (!in.at_end()) {
      if (!set.values.empty()) in.expect(",");
      const std::optional<Literal> value = in.literal();
      if (!value) in.expected("a number, true, false or a quoted text");
      set.values.push_back(*value);
    }
    add_values(sources_, component.values, node.attribute("for").value(), type, set);
  }

  Sources& sources_;
  FileId file_;
  Count& count_;
  XmlFile xml_;
};

}  // namespace

Component read_fractal(Sources& sources, FileId file) {
  Component root;
  Count count;
  FractalReader(sources, file, count).read(root, 0);
  return root;
}

}  // namespace trawl::protocol
