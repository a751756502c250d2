#include "coordinator/import/statechart/places.hpp"

#include <algorithm>

#include "coordinator/import/statechart/routes.hpp"

namespace trawl::statechart {
namespace {

using Kind = Vertex::Kind;

/// By name, so that the order in the file does not show in the model.
std::vector<VertexId> sorted_children(const Chart& chart, VertexId parent) {
  std::multimap<std::string_view, VertexId> by_name;
  for (const VertexId child : chart.vertices[parent].children)
    by_name.emplace(chart.vertices[child].name, child);
  std::vector<VertexId> children;
  children.reserve(by_name.size());
  for (const auto& [name, child] : by_name) children.push_back(child);
  return children;
}

}  // namespace

Places::Places(Emitter& out, std::size_t chart)
    : out_(out),
      chart_(out.system.charts[chart]),
      places_(chart_.vertices.size()),
      inner_(chart_.vertices.size(), none<MachineId>),
      paths_(chart_.vertices.size()) {
  paths_[0] = chart_.name;
  add_machine(root);
}

bool Places::is_region(VertexId vertex) const {
  const Vertex& own = chart_.vertices[vertex];
  return vertex != root && own.is_state() && chart_.vertices[own.parent].kind == Kind::parallel;
}

void Places::add_machine(VertexId state) {
  const Vertex& vertex = chart_.vertices[state];
  const std::vector<VertexId> children =
      vertex.kind == Kind::parallel ? std::vector<VertexId>{} : sorted_children(chart_, state);
  const std::uint32_t first = is_region(state) ? 2 : 1;
  out_.at(vertex.position);
  const MachineId machine = inner_[index_of(state)] = out_.machine(
      path(state), chart_.type + path(state).substr(chart_.name.size()), first + children.size());
  const auto locate = [&](VertexId id, std::uint32_t location, bool drawn) {
    places_[index_of(id)] = {machine, location};
    out_.model().machines[machine].locations[location] = {chart_.vertices[id].name,
                                                          chart_.vertices[id].position, out_.fail(), drawn};
  };
  if (is_region(state)) locate(state, 1, vertex.drawn && chart_.substates(state).empty());
  for (std::uint32_t i = 0; i < children.size(); ++i)
    locate(children[i], first + i, chart_.vertices[children[i]].drawn);
}

void Places::lay_out(VertexId state, const std::string& path) {
  const Vertex& vertex = chart_.vertices[state];
  paths_[index_of(state)] = path;
  if (vertex.drawn || vertex.is_history()) names_.emplace(vertex.name, state);
  if (is_region(state) || (state != root && vertex.kind == Kind::state && !vertex.children.empty()))
    add_machine(state);
  for (const VertexId child : sorted_children(chart_, state)) {
    // A region called "a.b" must not look like the machine of state b in region a.
    std::string name = chart_.vertices[child].name;
    if (is_region(child)) std::ranges::replace(name, '.', '_');
    lay_out(child, name.empty() ? path : std::string(path).append(".").append(name));
  }
}

void Places::complete() {
  lay_out(root, chart_.name);
  for (const Edge& edge : chart_.edges) {
    if (edge.source == root || std::ranges::count(edge.targets, root) > 0)
      out_.model().sources.fail(edge.position, "a transition or reaction of the root state is not supported");
    const VertexId target = edge.targets.empty() ? edge.source : edge.targets[0];
    const VertexId region = region_around(chart_, {edge.source, target});
    transitions_.push_back(out_.model().transitions.add(
        {inner_[index_of(region)], place(chart_.child_towards(region, edge.source)).location,
         place(chart_.child_towards(region, target)).location, edge.name, edge.position, edge.written}));
  }
}

ExprId Places::control(VertexId state) {
  return out_.load(out_.model().machines[inner_[index_of(state)]].control);
}

ExprId Places::active(VertexId vertex) {
  if (vertex == root) return out_.boolean(true);
  if (!chart_.vertices[vertex].is_state()) return out_.boolean(false);
  const auto [machine, location] = place(vertex);
  return is_region(vertex) ? out_.negation(out_.is_at(machine, 0)) : out_.is_at(machine, location);
}

ExprId Places::done(VertexId state) {
  const std::vector<VertexId> substates = chart_.substates(state);
  if (substates.empty())
    return out_.system.is_scxml && is_region(state) ? out_.boolean(false) : active(state);
  std::vector<ExprId> parts;
  if (chart_.vertices[state].kind == Kind::parallel) {
    for (const VertexId region : substates) parts.push_back(done(region));
    return out_.all(parts);
  }
  for (const VertexId child : substates) {
    if (chart_.vertices[child].kind == Kind::final) parts.push_back(active(child));
    // The regions of a whole state machine.
    if (!chart_.vertices[child].drawn) parts.push_back(done(child));
  }
  // A region without an initial pseudostate may have no active state.
  if (chart_.child_of_kind(state, Kind::initial) == none<VertexId>)
    parts.push_back(out_.all({active(state), out_.is_at(inner_[index_of(state)], is_region(state) ? 1 : 0)}));
  return out_.any(parts);
}

ExprId Places::finished() { return out_.any({done(root), out_.is_at(inner_[0], 0)}); }

StmtId Places::activate(VertexId vertex) { return out_.go(place(vertex).machine, place(vertex).location); }

StmtId Places::deactivate(VertexId vertex) {
  return out_.go(place(vertex).machine,
                 !is_region(vertex) && is_region(chart_.vertices[vertex].parent) ? 1 : 0);
}

StmtId Places::stop_all() {
  std::vector<StmtId> steps;
  for (const MachineId machine : inner_) {
    if (machine != none<MachineId>) steps.push_back(out_.go(machine, 0));
  }
  return out_.sequence(steps);
}

std::vector<VertexId> Places::named(const std::string& name) const {
  std::vector<VertexId> found;
  for (auto [entry, end] = names_.equal_range(name); entry != end; ++entry) found.push_back(entry->second);
  const std::size_t dot = name.rfind('.');
  if (!found.empty() || dot == std::string::npos) return found;
  const std::string owner = name.substr(0, dot);
  const std::vector<VertexId> owners = owner == chart_.name ? std::vector{root} : named(owner);
  for (auto [entry, end] = names_.equal_range(name.substr(dot + 1)); entry != end; ++entry) {
    const VertexId candidate = entry->second;
    if (std::ranges::any_of(
            owners, [&](VertexId outer) { return outer != candidate && chart_.contains(outer, candidate); }))
      found.push_back(candidate);
  }
  return found;
}

}  // namespace trawl::statechart
