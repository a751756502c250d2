#include "coordinator/import/c/steps.hpp"

#include <algorithm>

namespace trawl::c {
namespace {

/// A step runs each of its paths apart, and the search merges only what it stores.
constexpr std::uint64_t most_paths = 8;
constexpr std::uint32_t longest_step = 48;

StmtId ways_out(Builder& builder, const std::vector<Flow::Edge>& edges, std::vector<StmtId> ways) {
  if (edges.size() == 2 && edges[0].guard != none<ExprId> &&
      edges[1].guard == builder.negation(edges[0].guard)) {
    return builder.branch(edges[0].guard, ways[0], ways[1]);
  }
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (edges[i].guard != none<ExprId>) ways[i] = builder.sequence({builder.assume(edges[i].guard), ways[i]});
  }
  return builder.choice(ways);
}

}  // namespace

Steps::Steps(const Flow& flow, bool at_labels)
    : flow_(flow), breaks_(flow.nodes.size()), location_(flow.nodes.size()) {
  find_order();
  for (std::uint32_t node = 0; node <= Flow::discarded; ++node) location_[node] = locations_++;
  choose_breaks(at_labels);
}

void Steps::find_order() {
  enum class Seen : std::uint8_t { never, on_path, done };
  std::vector<Seen> seen(flow_.nodes.size());
  std::vector<std::pair<std::uint32_t, std::size_t>> path{{Flow::entry, 0}};
  while (!path.empty()) {
    const auto [node, next] = path.back();
    seen[node] = Seen::on_path;
    if (next == flow_.nodes[node].edges.size()) {
      seen[node] = Seen::done;
      order_.push_back(node);
      path.pop_back();
      continue;
    }
    ++path.back().second;
    const std::uint32_t to = flow_.nodes[node].edges[next].to;
    if (seen[to] == Seen::on_path) breaks_[to] = true;
    if (seen[to] == Seen::never) path.emplace_back(to, 0);
  }
  std::ranges::reverse(order_);
}

void Steps::choose_breaks(bool at_labels) {
  std::vector<std::uint64_t> paths(flow_.nodes.size());
  std::vector<std::uint32_t> length(flow_.nodes.size());
  for (const std::uint32_t id : order_) {
    const Flow::Node& node = flow_.nodes[id];
    if (length[id] > longest_step) breaks_[id] = true;
    const bool rests = breaks_[id] || paths[id] > most_paths || (at_labels && !node.label.empty()) ||
                       std::ranges::any_of(node.edges, &Flow::Edge::shared);
    if (rests && !node.atomic && location_[id] == 0) location_[id] = locations_++;
    if (location_[id] != 0) paths[id] = 1;
    if (breaks_[id]) length[id] = 0;
    for (const Flow::Edge& edge : node.edges) {
      paths[edge.to] = std::min(paths[edge.to] + paths[id], 2 * most_paths);
      length[edge.to] = std::max(length[edge.to], length[id] + 1);
    }
  }
}

std::vector<StmtId> Steps::bodies(Builder& builder, const std::function<StmtId(std::uint32_t)>& arrival,
                                  const Prefix& prefix) const {
  std::vector<StmtId> onward(flow_.nodes.size(), none<StmtId>);
  std::map<std::uint32_t, RoutineId> loops;
  for (const std::uint32_t id : order_) {
    onward[id] = arrival(id);
    if (onward[id] != none<StmtId> || !breaks_[id]) continue;
    if (!flow_.nodes[id].edges.empty()) builder.at(flow_.nodes[id].edges[0].position);
    onward[id] = builder.call(loops[id] = builder.routine("atomic loop"));
  }
  std::vector<StmtId> from(flow_.nodes.size(), builder.fail());
  for (auto id = order_.rbegin(); id != order_.rend(); ++id) {
    const std::vector<Flow::Edge>& edges = flow_.nodes[*id].edges;
    std::vector<StmtId> ways;
    ways.reserve(edges.size());
    for (const Flow::Edge& edge : edges)
      ways.push_back(builder.sequence({prefix(*id, edge), edge.effect, onward[edge.to]}));
    from[*id] = ways_out(builder, edges, std::move(ways));
    if (onward[*id] == none<StmtId>) onward[*id] = from[*id];
  }
  for (const auto& [id, routine] : loops) builder.model().routines[routine].body = from[id];
  return from;
}

void Steps::build(Builder& builder, MachineId machine, StmtId ending) const {
  // Where the step that passes a node began, on one path, and whether it always shows something from there
  // on.
  std::vector<std::uint32_t> origin = location_;
  for (const std::uint32_t id : order_) {
    for (const Flow::Edge& edge : flow_.nodes[id].edges) {
      if (origin[edge.to] == 0) origin[edge.to] = origin[id];
    }
  }
  std::vector<bool> shows(flow_.nodes.size());
  const auto silent = [&](const Flow::Edge& edge) {
    return edge.quiet && (location_[edge.to] != 0 || !shows[edge.to]);
  };
  for (auto id = order_.rbegin(); id != order_.rend(); ++id)
    shows[*id] = std::ranges::none_of(flow_.nodes[*id].edges, silent);

  Model& model = builder.model();
  const auto arrival = [&](std::uint32_t node) {
    if (location_[node] == 0) return none<StmtId>;
    const bool ends = node == Flow::ended || node == Flow::discarded;
    return builder.sequence({ends ? ending : builder.skip(), builder.go(machine, location_[node])});
  };
  const auto fire = [&](std::uint32_t node, const Flow::Edge& edge) {
    if (edge.quiet && (location_[node] == 0 || !silent(edge))) return builder.skip();
    return builder.fire(model.transitions.add(
        {machine, origin[node], origin[edge.to], edge.label, edge.position, !edge.quiet}));
  };
  const std::vector<StmtId> moves = bodies(builder, arrival, fire);
  for (std::uint32_t id = 0; id < flow_.nodes.size(); ++id) {
    if (location_[id] == 0) continue;
    const Flow::Node& node = flow_.nodes[id];
    const Position position = node.edges.empty() ? model.machines[machine].position : node.edges[0].position;
    const char* end = id == Flow::exit ? "finished" : id == Flow::ended ? "exited" : "discarded";
    const std::string name = !node.label.empty()  ? node.label
                             : node.edges.empty() ? end
                                                  : "line " + std::to_string(position.line);
    model.machines[machine].locations[location_[id]] = {name, position, moves[id]};
  }
}

StmtId indivisible(const Flow& flow, Builder& builder) {
  const auto arrival = [&](std::uint32_t node) {
    if (node == Flow::entry || node > Flow::discarded) return none<StmtId>;
    return node == Flow::exit ? builder.skip() : builder.fail();
  };
  return Steps(flow, false).bodies(builder, arrival, [&](std::uint32_t, const Flow::Edge&) {
    return builder.skip();
  })[Flow::entry];
}

}  // namespace trawl::c
