#include "coordinator/import/scxml/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/import/scxml/content.hpp"

namespace trawl::scxml {
namespace {

using namespace statechart;
using Kind = Vertex::Kind;

std::vector<Trigger> triggers_of(const std::string& descriptors) {
  std::vector<Trigger> triggers;
  for (std::string name : words_of_list(descriptors)) {
    if (name.ends_with(".*")) name.pop_back();
    if (name.ends_with('.')) name.pop_back();
    triggers.push_back(name == "*" || name.empty() ? Trigger{Trigger::Kind::any}
                                                   : Trigger{Trigger::Kind::signal, name});
  }
  return triggers;
}

class ChartReader {
 public:
  ChartReader(Model& model, FileId file, Chart& chart)
      : sources_(model.sources), xml_(model.sources, file), chart_(chart), content_(xml_, model, chart) {}

  void read() {
    const pugi::xml_node top = xml_.root();
    if (content_.tag(top) != "scxml") xml_.fail(top, fmt::format("expected <scxml>, found <{}>", top.name()));
    chart_.name = top.attribute("name").value();
    binds_late_ = std::string_view(top.attribute("binding").value()) == "late";
    add_state(top, Kind::state, none<VertexId>);
    if (chart_.substates(root).empty()) xml_.fail(top, "the chart has no state");
    extend(chart_.prologue, std::move(scripts_));
    for (const auto& [element, state] : defaults_) add_default(element, state);
    for (const auto& [element, source] : transitions_) add_edge(element, source);
    chart_.complete(true);
  }

 private:
  VertexId add_vertex(pugi::xml_node element, Kind kind, VertexId parent) {
    std::string name = element.attribute("id").value();
    if (name.empty()) name = fmt::format("({} {})", content_.tag(element), ++nameless_);
    if (parent == none<VertexId>) name = "<scxml>";
    const VertexId id =
        chart_.add(sources_, {kind, name, xml_.at(element), parent != none<VertexId>}, parent);
    if (const auto [first, added] = ids_.emplace(name, id); !added) {
      xml_.fail(element, fmt::format("the id '{}' is already that of the state in line {}", name,
                                     chart_.vertices[first->second].position.line));
    }
    return id;
  }

  void add_state(pugi::xml_node element, Kind kind, VertexId parent) {
    const VertexId id = add_vertex(element, kind, parent);
    content_.check_attributes(element,
                              id == root ? "initial name version datamodel binding profile" : "id initial");
    pugi::xml_node donedata;
    for (const pugi::xml_node child : elements_in(element)) {
      if (content_.tag(child) == "donedata" && kind == Kind::final) {
        donedata = child;
      } else if (!content_.tag(child).empty()) {
        add_member(child, id);
      }
    }
    if (kind == Kind::final) add_completion(id, donedata);
    if (kind == Kind::state) defaults_.emplace_back(element, id);
  }

  void add_member(pugi::xml_node element, VertexId state) {
    static const std::map<std::string_view, Kind> states{
        {"state", Kind::state}, {"parallel", Kind::parallel}, {"final", Kind::final}};
    const std::string_view tag = content_.tag(element);
    const Kind kind = chart_.vertices[state].kind;
    const bool can_hold = kind != Kind::final;
    if (states.contains(tag) && can_hold) {
      add_state(element, states.at(tag), state);
    } else if ((tag == "onentry" || tag == "onexit") && state != root) {
      Block block = content_.block(element);
      extend(tag == "onentry" ? chart_.vertices[state].entry : chart_.vertices[state].exit, std::move(block));
    } else if (tag == "transition" && can_hold && state != root) {
      transitions_.emplace_back(element, state);
    } else if ((tag == "history" && can_hold && state != root) || (tag == "initial" && kind == Kind::state)) {
      add_pseudostate(element, state);
    } else if (tag == "datamodel") {
      add_data(element, state);
    } else if (tag == "script" && state == root) {
      extend(scripts_, content_.script(element));
    } else if (tag == "invoke" && can_hold) {
      // What is invoked is part of the environment. Its <finalize> can change the data.
      chart_.vertices[state].entry.push_back({Action::Kind::opaque, xml_.at(element), "<invoke>"});
    } else {
      xml_.fail(element, fmt::format("<{}> cannot stand in <{}>", tag, content_.tag(element.parent())));
    }
  }

  void add_pseudostate(pugi::xml_node element, VertexId state) {
    const std::string_view type = element.attribute("type").value();
    if (!type.empty() && type != "deep" && type != "shallow")
      sources_.fail(xml_.at(element, "type"), "a history is 'shallow' or 'deep'");
    const bool is_initial = content_.tag(element) == "initial";
    if (is_initial && (element.parent().attribute("initial") ||
                       chart_.child_of_kind(state, Kind::initial) != none<VertexId>))
      xml_.fail(element, "this state names its initial state twice");
    const VertexId id =
        is_initial ? chart_.add(sources_, {Kind::initial, "(initial)", xml_.at(element)}, state)
                   : add_vertex(element, type == "deep" ? Kind::deep_history : Kind::shallow_history, state);
    int count = 0;
    for (const pugi::xml_node child : elements_in(element)) {
      if (content_.tag(child).empty()) continue;
      if (content_.tag(child) != "transition" || ++count > 1 || child.attribute("event") ||
          child.attribute("cond"))
        xml_.fail(child,
                  fmt::format("<{}> holds one <transition>, without event or cond", content_.tag(element)));
      xml_.required(child, "target");
      transitions_.emplace_back(child, id);
    }
    if (is_initial && count == 0) xml_.fail(element, "<initial> needs a <transition>");
  }

  void add_data(pugi::xml_node element, VertexId state) {
    const bool is_late = binds_late_ && state != root;
    Block initial = content_.data(element, is_late);
    if (!is_late) return extend(chart_.prologue, std::move(initial));
    const Position position = xml_.at(element);
    const Expression unbound = name_expression("unbound(" + chart_.vertices[state].name + ")", position);
    chart_.prologue.push_back(assignment(unbound, name_expression("true", position)));
    initial.push_back(assignment(unbound, name_expression("false", position)));
    Block& entry = chart_.vertices[state].entry;
    entry.insert(entry.begin(), {Action::Kind::branch, position, "", {unbound}, {std::move(initial)}});
  }

  void add_completion(VertexId final, pugi::xml_node donedata) {
    Vertex& vertex = chart_.vertices[final];
    const Position position = vertex.position;
    // The interpreter leaves a final state at the top as it ends, though the state is still shown.
    if (vertex.parent == root) return extend(vertex.entry, std::exchange(vertex.exit, {}));
    const Vertex& parent = chart_.vertices[vertex.parent];
    extend(vertex.entry, content_.completion("done.state." + parent.name, position, donedata));
    const Vertex& outer = chart_.vertices[parent.parent];
    if (outer.kind != Kind::parallel) return;
    const Expression all_final{
        .kind = Expression::Kind::call,
        .position = position,
        .operands = {name_expression("finished", position), text_expression(outer.name, position)}};
    vertex.entry.push_back({Action::Kind::branch,
                            position,
                            "",
                            {all_final},
                            {{content_.raise("done.state." + outer.name, position)}}});
  }

  /// With `around`, they must lie within that state.
  std::vector<VertexId> targets(pugi::xml_node element, const char* attribute, VertexId around) const {
    const Position position = xml_.at(element, attribute);
    std::vector<VertexId> found;
    for (const std::string& name : words_of_list(element.attribute(attribute).value())) {
      if (!ids_.contains(name)) sources_.fail(position, fmt::format("there is no state '{}'", name));
      const VertexId target = ids_.at(name);
      if (target == around || !chart_.contains(around, target))
        sources_.fail(position, fmt::format("'{}' is not within '{}'", name, chart_.vertices[around].name));
      for (const VertexId other : found) {
        if (!chart_.orthogonal(other, target) && !chart_.contains(other, target) &&
            !chart_.contains(target, other))
          sources_.fail(position, fmt::format("'{}' and '{}' cannot be active together",
                                              chart_.vertices[other].name, name));
      }
      found.push_back(target);
    }
    return found;
  }

  void add_default(pugi::xml_node element, VertexId state) {
    std::vector<VertexId> initial = targets(element, "initial", state);
    const std::vector<VertexId> substates = chart_.substates(state);
    if (substates.empty() || chart_.child_of_kind(state, Kind::initial) != none<VertexId>) return;
    chart_.add_default(sources_, state, initial.empty() ? std::vector{substates[0]} : std::move(initial));
  }

  void add_edge(pugi::xml_node element, VertexId source) {
    content_.check_attributes(element, "event cond target type");
    const std::string_view type = element.attribute("type").value();
    if (!type.empty() && type != "internal" && type != "external")
      sources_.fail(xml_.at(element, "type"), "a transition is 'internal' or 'external'");
    const Vertex& from = chart_.vertices[source];
    Edge edge{.kind = type == "internal" ? Edge::Kind::local : Edge::Kind::external,
              .position = xml_.at(element),
              .source = source,
              .targets = targets(element, "target", from.is_state() ? root : from.parent),
              .triggers = triggers_of(element.attribute("event").value()),
              .effect = content_.block(element)};
    if (!from.is_state() && edge.targets.empty()) xml_.fail(element, "this transition needs a target");
    if (!tidied(element.attribute("cond").value()).empty()) edge.guard = content_.expression(element, "cond");
    chart_.edges.add(std::move(edge));
  }

  const Sources& sources_;
  XmlFile xml_;
  Chart& chart_;
  Content content_;
  bool binds_late_ = false;
  int nameless_ = 0;
  Block scripts_;
  std::map<std::string, VertexId> ids_;
  std::vector<std::pair<pugi::xml_node, VertexId>> defaults_;
  std::vector<std::pair<pugi::xml_node, VertexId>> transitions_;
};

}  // namespace

System read_scxml(const ImportOptions& options, FileId main, Model& model) {
  if (!options.part.empty())
    throw InputError(options.path + ": error: an SCXML file has no parts to pick from");
  std::vector<FileId> files{main};
  for (const std::string& path : options.more_paths) files.push_back(open_file(model.sources, path));
  System system{Semantics::scxml, true};
  for (const FileId file : files) {
    Chart chart;
    ChartReader(model, file, chart).read();
    if (chart.name.empty()) chart.name = std::filesystem::path(model.sources[file].path).stem();
    // Alone, it needs no name, and renaming it or its file changes nothing.
    if (files.size() == 1) chart.name = "chart";
    if (std::ranges::count(system.charts, chart.name, &Chart::name) > 0)
      model.sources.fail(chart.vertices[root].position,
                         fmt::format("another chart is called '{}' too", chart.name));
    chart.type = chart.name;
    system.charts.push_back(std::move(chart));
  }
  return system;
}

}  // namespace trawl::scxml
