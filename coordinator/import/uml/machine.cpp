#include "coordinator/import/uml/machine.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::uml {
namespace {

using namespace statechart;
using Kind = Vertex::Kind;
using xmi::name_of;
using xmi::type_of;

/// By name and id, so that the order in the file does not show in the model.
std::vector<Element> sorted(Element owner, const char* tag) {
  std::multimap<std::string, Element> by_name;
  for (const Element child : owner.children(tag))
    by_name.emplace(name_of(child) + '\n' + child.attribute("xmi:id").value(), child);
  std::vector<Element> children;
  children.reserve(by_name.size());
  for (const auto& [name, child] : by_name) children.push_back(child);
  return children;
}

/// Reads one copy of a state machine.
class MachineReader {
 public:
  MachineReader(const Sources& sources, xmi::Document& document, Declarations& declarations, Chart& chart,
                std::vector<Element> enclosing)
      : sources_(sources),
        document_(document),
        declarations_(declarations),
        chart_(chart),
        enclosing_(std::move(enclosing)) {}

  void read(Element machine, VertexId into) {
    if (std::ranges::count(enclosing_, machine) > 0)
      document_.fail(machine,
                     fmt::format("the state machine '{}' is a submachine of itself", name_of(machine)));
    if (machine.attribute("extendedStateMachine") || machine.child("extendedStateMachine"))
      document_.fail(machine, "a state machine that extends another is not supported");
    enclosing_.push_back(machine);
    add_contents(machine, into);
    for (const Element transition : transitions_) add_edge(transition);
  }

 private:
  void add_contents(Element owner, VertexId state) {
    for (const Element point : sorted(owner, "connectionPoint")) add_vertex(point, state);
    std::vector<Element> regions = sorted(owner, "region");
    for (const Element region : regions) {
      for (const Element transition : region.children("transition")) transitions_.push_back(transition);
    }
    std::erase_if(regions, [](Element region) { return !region.child("subvertex"); });
    if (regions.size() > 1 && state == root) {
      state = chart_.add(sources_, {Kind::state, "", document_.at(owner), false}, root);
      chart_.add_default(sources_, root, {state});
    }
    if (regions.size() > 1 && chart_.vertices[state].kind == Kind::state)
      chart_.vertices[state].kind = Kind::parallel;
    for (const Element region : regions) {
      const std::string name = name_of(region).empty() ? "Region" : name_of(region);
      const VertexId parent =
          regions.size() == 1 ? state
                              : chart_.add(sources_, {Kind::state, name, document_.at(region), false}, state);
      for (const Element vertex : sorted(region, "subvertex")) add_vertex(vertex, parent);
    }
  }

  [[nodiscard]] Kind kind_of(Element element) const {
    static const std::map<std::string_view, Kind> pseudostates{{"", Kind::initial},
                                                               {"initial", Kind::initial},
                                                               {"deepHistory", Kind::deep_history},
                                                               {"join", Kind::join},
                                                               {"shallowHistory", Kind::shallow_history},
                                                               {"fork", Kind::fork},
                                                               {"junction", Kind::junction},
                                                               {"choice", Kind::choice},
                                                               {"entryPoint", Kind::entry_point},
                                                               {"exitPoint", Kind::exit_point},
                                                               {"terminate", Kind::terminate}};
    const std::string type = type_of(element);
    if (type == "State" || type == "FinalState") return type == "State" ? Kind::state : Kind::final;
    if (type != "Pseudostate")
      document_.fail(element, fmt::format("expected a state or a pseudostate, found '{}'", type));
    const auto known = pseudostates.find(element.attribute("kind").value());
    if (known == pseudostates.end())
      document_.fail(element, fmt::format("there is no pseudostate of the kind '{}'",
                                          element.attribute("kind").value()));
    return known->second;
  }

  void add_vertex(Element element, VertexId parent) {
    Vertex vertex{kind_of(element), name_of(element), document_.at(element)};
    if (vertex.kind == Kind::initial && chart_.child_of_kind(parent, Kind::initial) != none<VertexId>)
      document_.fail(element, "a second initial pseudostate in one region");
    // Some tools keep a connection point in a region of its state.
    const bool on_border = vertex.kind == Kind::entry_point || vertex.kind == Kind::exit_point;
    if (on_border && parent != root && !chart_.vertices[parent].drawn &&
        chart_.vertices[parent].kind == Kind::state)
      parent = chart_.vertices[parent].parent;
    vertex.entry = behaviours(element, "entry");
    vertex.exit = behaviours(element, "exit");
    if (document_.follow(element, "doActivity")) vertex.activity = behaviours(element, "doActivity");
    vertex.deferred = triggers(element, "deferrableTrigger");
    vertex.invariant = declarations_.expression(document_.follow(element, "stateInvariant"));
    const VertexId id = vertices_[element] = chart_.add(sources_, std::move(vertex), parent);
    if (!element.attribute("submachine") && !element.child("submachine")) return add_contents(element, id);
    MachineReader inner(sources_, document_, declarations_, chart_, enclosing_);
    inner.read(document_.require(element, "submachine"), id);
    for (const Element reference : element.children("connection")) {
      const Element entry = document_.follow(reference, "entry");
      vertices_[reference] = inner.vertex(entry ? entry : document_.require(reference, "exit"), reference);
    }
  }

  [[nodiscard]] VertexId vertex(Element element, Element user) const {
    const auto found = vertices_.find(element);
    if (found == vertices_.end())
      document_.fail(user, fmt::format("'{}' is no vertex of the state machine '{}'", name_of(element),
                                       name_of(enclosing_.back())));
    return found->second;
  }

  Block behaviours(Element owner, const char* property) {
    Block block;
    for (const Element behaviour : document_.follow_all(owner, property)) {
      for (Action& action : declarations_.behaviour(behaviour)) block.push_back(std::move(action));
    }
    return block;
  }

  Trigger time_trigger(Element event) {
    const Element when = event.child("when");
    std::string text = xmi::text_of(when);
    if (text.empty()) text = name_of(when).empty() ? name_of(event) : name_of(when);
    // StarUML has no way to say which it is, and its users mean a wait.
    const bool is_relative =
        event.attribute("isRelative").as_bool() || !when || tidied(text).starts_with("after");
    return {.kind = is_relative ? Trigger::Kind::after : Trigger::Kind::at,
            .expression = parse_duration(text, document_.at(event))};
  }

  Trigger trigger(Element element, bool has_port) {
    const Element event = type_of(element) == "Trigger" ? document_.follow(element, "event") : element;
    const std::string type = type_of(event);
    if (type == "TimeEvent") return time_trigger(event);
    if (type == "ChangeEvent") {
      const std::optional<Expression> condition = declarations_.expression(event.child("changeExpression"));
      return {.kind = Trigger::Kind::change,
              .expression = condition.value_or(parse_expression(name_of(event), document_.at(event)))};
    }
    for (const char* property : {"signal", "operation"}) {
      if (const Element message = document_.follow(event, property))
        return {Trigger::Kind::signal, declarations_.signal(message)};
    }
    // StarUML makes every event an AnyReceiveEvent, and tells them by their names.
    const std::string name = tidied(name_of(event ? event : element));
    if (type == "AnyReceiveEvent" &&
        (has_port || name.empty() || name == "all" || name.starts_with("AnyReceive"))) {
      Trigger any{Trigger::Kind::other};
      for (const Element application : document_.stereotypes(event)) {
        for (const Element variable : document_.follow_all(application, "parameters"))
          any.stores.push_back(name_expression(name_of(variable), document_.at(element)));
      }
      return any;
    }
    if (name.empty() && !has_port) document_.fail(element, "this trigger names no event that is at hand");
    return {name.empty() ? Trigger::Kind::other : Trigger::Kind::signal, name};
  }

  std::vector<Trigger> triggers(Element owner, const char* property) {
    std::map<std::string, Trigger> distinct;
    for (const Element element : document_.follow_all(owner, property)) {
      const std::vector<Element> ports = document_.follow_all(element, "port");
      Trigger each = trigger(element, !ports.empty());
      for (std::size_t i = 0; i < std::max<std::size_t>(ports.size(), 1); ++i) {
        if (!ports.empty()) each.port = name_of(ports[i]);
        distinct.emplace(each.text(), each);
      }
    }
    std::vector<Trigger> found;
    found.reserve(distinct.size());
    for (auto& [text, each] : distinct) found.push_back(std::move(each));
    return found;
  }

  void add_edge(Element transition) {
    const std::string_view kind = transition.attribute("kind").value();
    Edge edge{.kind = kind == "local" ? Edge::Kind::local : Edge::Kind::external,
              .name = tidied(name_of(transition)),
              .position = document_.at(transition),
              .source = vertex(document_.require(transition, "source"), transition),
              .triggers = triggers(transition, "trigger"),
              .guard = declarations_.expression(document_.follow(transition, "guard")),
              .effect = behaviours(transition, "effect")};
    const Vertex& source = chart_.vertices[edge.source];
    if (source.kind == Kind::final) document_.fail(transition, "a transition cannot leave a final state");
    if (kind != "internal" || !source.is_state())
      edge.targets = {vertex(document_.require(transition, "target"), transition)};
    // A guard with only a name is still a guard.
    if (const Element guard = document_.follow(transition, "guard"); !edge.guard && !name_of(guard).empty())
      edge.guard = parse_expression(name_of(guard), document_.at(guard));
    edge.is_else = edge.guard && path_of(*edge.guard) == "else";
    if (edge.is_else) edge.guard.reset();
    chart_.edges.add(std::move(edge));
  }

  const Sources& sources_;
  xmi::Document& document_;
  Declarations& declarations_;
  Chart& chart_;
  std::vector<Element> enclosing_;
  std::map<Element, VertexId> vertices_;
  std::vector<Element> transitions_;
};

}  // namespace

void read_machine(const Sources& sources, xmi::Document& document, Declarations& declarations,
                  Element machine, Chart& chart) {
  chart.add(
      sources,
      {Kind::state, name_of(machine).empty() ? chart.name : name_of(machine), document.at(machine), false},
      none<VertexId>);
  MachineReader(sources, document, declarations, chart, {}).read(machine, root);
  chart.name_apart();
  chart.complete(false);
}

}  // namespace trawl::uml
