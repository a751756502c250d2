#include "coordinator/import/statechart/chart.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/source/text.hpp"

namespace trawl::statechart {
namespace {

std::string triggers_text(const Edge& edge) {
  std::set<std::string> texts;
  for (const Trigger& trigger : edge.triggers) texts.insert(trigger.text());
  return fmt::format("{}", fmt::join(texts, ", "));
}

std::string guard_text(const Edge& edge) {
  if (edge.is_else) return " [else]";
  return edge.guard ? " [" + spelled(*edge.guard) + "]" : "";
}

/// Orders edges that differ in nothing else.
std::string effect_text(const Block& block) {
  std::string text;
  for (const Action& action : block) {
    text += action.name + action.target;
    for (const Expression& expression : action.expressions) text += spelled(expression) + ',';
    for (const Block& inner : action.blocks) text += effect_text(inner);
  }
  return text;
}

std::string route_text(const Chart& chart, const Edge& edge) {
  std::string text = chart.vertices[edge.source].name;
  for (std::size_t i = 0; i < edge.targets.size(); ++i)
    text += (i == 0 ? " -> " : ", ") + chart.vertices[edge.targets[i]].name;
  text = tidied(text);
  return edge.triggers.empty() ? text : text + " on " + triggers_text(edge);
}

/// Appends `detail` to each name that several edges have.
template <class Detail>
void tell_apart(Chart& chart, Detail detail) {
  std::map<std::string, std::vector<Edge*>> namesakes;
  for (Edge& edge : chart.edges) namesakes[edge.name].push_back(&edge);
  for (const auto& [name, edges] : namesakes) {
    for (std::size_t i = 0; i < edges.size() && edges.size() > 1; ++i) edges[i]->name += detail(*edges[i], i);
  }
}

}  // namespace

std::string Trigger::text() const {
  switch (kind) {
    case Kind::after: return "after(" + spelled(expression) + ")";
    case Kind::at: return "at(" + spelled(expression) + ")";
    case Kind::change: return "when[" + spelled(expression) + "]";
    case Kind::signal: return port.empty() ? name : port + '.' + name;
    default: return port.empty() ? "*" : port;
  }
}

Type::Kind primitive_kind(std::string name) {
  static const std::set<std::string_view> integers{"int",      "integer",    "long",       "short",
                                                   "byte",     "char",       "uint",       "size_t",
                                                   "eint",     "elong",      "natural",    "unlimitednatural",
                                                   "unsigned", "rhpinteger", "rhppositive"};
  static const std::set<std::string_view> booleans{"bool",      "boolean",    "eboolean",
                                                   "omboolean", "ricboolean", "rhpboolean"};
  static const std::set<std::string_view> rationals{"real",    "float",    "double", "efloat",
                                                    "edouble", "rational", "rhpreal"};
  static const std::set<std::string_view> texts{"string", "estring", "omstring", "rhpstring", "std::string"};
  name = lower_case(name);
  name.erase(0, name.rfind(' ') + 1);  // "unsigned int"
  if (name.ends_with("_t") && name != "size_t") name.resize(name.size() - 2);
  name.erase(name.find_last_not_of("0123456789") + 1);
  if (integers.contains(name)) return Type::Kind::integer;
  if (booleans.contains(name)) return Type::Kind::boolean;
  if (rationals.contains(name)) return Type::Kind::rational;
  return texts.contains(name) ? Type::Kind::text : Type::Kind::mixed;
}

VertexId Chart::add(const Sources& sources, Vertex vertex, VertexId parent) {
  if (parent != none<VertexId> && vertices[parent].kind >= Vertex::Kind::final) {
    sources.fail(
        vertex.position,
        fmt::format("this lies within the final state or pseudostate in line {}, which can hold nothing",
                    vertices[parent].position.line));
  }
  vertex.parent = parent;
  vertex.depth = parent == none<VertexId> ? 0 : vertices[parent].depth + 1;
  vertex.drawn = vertex.drawn && vertex.is_state();
  if (vertex.depth > max_depth)
    sources.fail(vertex.position, fmt::format("states nest deeper than the limit of {}", max_depth));
  if (vertices.size() >= max_vertices)
    sources.fail(vertex.position, fmt::format("more states than the limit of {}", max_vertices));
  const VertexId id = vertices.add(std::move(vertex));
  if (parent != none<VertexId>) vertices[parent].children.push_back(id);
  return id;
}

void Chart::name_apart() {
  constexpr const char* kinds[] = {"state",        "state",      "final",    "initial", "history",
                                   "deep history", "choice",     "junction", "fork",    "join",
                                   "entry point",  "exit point", "terminate"};
  std::map<std::pair<VertexId, std::string>, int> namesakes;
  for (Vertex& vertex : vertices) {
    vertex.name = tidied(vertex.name);
    if (vertex.name.empty())
      vertex.name =
          fmt::format("({})", vertex.is_state() && !vertex.drawn ? "regions" : kinds[index_of(vertex.kind)]);
    if (const int copy = ++namesakes[{vertex.parent, vertex.name}]; copy > 1)
      vertex.name += fmt::format(" #{}", copy);
  }
}

void Chart::add_default(const Sources& sources, VertexId state, std::vector<VertexId> targets) {
  const Position position = vertices[state].position;
  const VertexId initial = add(sources, {Vertex::Kind::initial, "(initial)", position}, state);
  edges.add({.position = position, .written = false, .source = initial, .targets = std::move(targets)});
}

void Chart::add_operation(const std::string& name, Block body) {
  if (body.size() == 1 && body[0].kind == Action::Kind::result) {
    constants.emplace(name + "()", body[0].expressions[0]);
  } else {
    procedures.emplace(name, std::move(body));
  }
}

// A label holds the guard only where it must, so that an edit of the guard keeps it.
void Chart::complete(bool ordered) {
  if (!ordered) {
    std::multimap<std::string, Edge> sorted;
    for (Edge& edge : edges) {
      const std::string key =
          edge.name + route_text(*this, edge) + guard_text(edge) + effect_text(edge.effect);
      sorted.emplace(key, std::move(edge));
    }
    edges = {};
    for (auto& [key, edge] : sorted) edges.add(std::move(edge));
  }
  tell_apart(*this, [&](const Edge& edge, std::size_t) {
    return edge.name.empty() ? "" : ": " + route_text(*this, edge);
  });
  for (Edge& edge : edges) {
    if (edge.name.empty()) edge.name = route_text(*this, edge);
  }
  tell_apart(*this, [](const Edge& edge, std::size_t) { return guard_text(edge); });
  tell_apart(*this, [](const Edge&, std::size_t i) { return i == 0 ? "" : fmt::format(" #{}", i + 1); });
  for (const EdgeId id : edges.ids()) {
    vertices[edges[id].source].outgoing.push_back(id);
    for (const VertexId target : edges[id].targets) vertices[target].incoming.push_back(id);
  }
}

bool Chart::contains(VertexId outer, VertexId inner) const {
  while (vertices[inner].depth > vertices[outer].depth) inner = vertices[inner].parent;
  return inner == outer;
}

VertexId Chart::child_towards(VertexId outer, VertexId inner) const {
  while (vertices[inner].parent != outer) inner = vertices[inner].parent;
  return inner;
}

VertexId Chart::common_ancestor(VertexId first, VertexId second) const {
  while (first != second) {
    VertexId& deeper = vertices[first].depth > vertices[second].depth ? first : second;
    deeper = vertices[deeper].parent;
  }
  return first;
}

bool Chart::orthogonal(VertexId first, VertexId second) const {
  const VertexId common = common_ancestor(first, second);
  return common != first && common != second && vertices[common].kind == Vertex::Kind::parallel;
}

std::vector<VertexId> Chart::substates(VertexId parent) const {
  std::vector<VertexId> states = vertices[parent].children;
  std::erase_if(states, [&](VertexId child) { return !vertices[child].is_state(); });
  return states;
}

VertexId Chart::child_of_kind(VertexId parent, Vertex::Kind kind) const {
  for (const VertexId child : vertices[parent].children) {
    if (vertices[child].kind == kind) return child;
  }
  return none<VertexId>;
}

std::string Chart::condition_text(const Edge& edge) const {
  return tidied(triggers_text(edge) + guard_text(edge));
}

}  // namespace trawl::statechart
