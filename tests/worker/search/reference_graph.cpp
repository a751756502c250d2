#include "tests/worker/search/reference_graph.hpp"

#include <algorithm>

#include "common/node/layout.hpp"
#include "common/node/records.hpp"

namespace trawl::testing {

std::optional<ReferenceGraph> ReferenceGraph::of(const Model& model, std::size_t most) {
  const auto stepper = StepperFactory(model, Merge::equal).make();
  const RecordFormat format{node_format(model)};
  ReferenceGraph graph;
  std::vector<Node> nodes;
  const auto add_all = [&](const Expansion& expansion, std::uint64_t depth) {
    std::vector<std::size_t> indices;
    for (const Word* record : Records(format, expansion.children.words())) {
      const auto [entry, added] =
          graph.index.try_emplace(Node(record + 1, record + format.size(record)), nodes.size());
      indices.push_back(entry->second);
      if (!added) continue;
      nodes.push_back(entry->first);
      graph.depth.push_back(depth);
    }
    return indices;
  };
  Expansion expansion;
  stepper->initial(0, expansion);
  add_all(expansion, 0);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes.size() > most) return std::nullopt;
    const Parent parent{nodes[i].data(), 0};
    for (const PredicateId id : model.predicates.ids())
      graph.satisfied[id].push_back(stepper->satisfies(id, parent.node));
    expansion.clear();
    stepper->expand({&parent, 1}, expansion);
    for (const Finding& finding : expansion.findings) {
      graph.sites.try_emplace(finding.site, graph.depth[i] + (finding.site != model.deadlock));
    }
    graph.children.push_back(add_all(expansion, graph.depth[i] + 1));
  }
  return graph;
}

std::size_t ReferenceGraph::edges() const {
  std::size_t count = 0;
  for (const auto& list : children) count += list.size();
  return count;
}

std::vector<std::int64_t> ReferenceGraph::per_depth(std::uint64_t max_depth) const {
  std::vector<std::int64_t> counts(max_depth + 1);
  for (const std::uint64_t at : depth) {
    if (at <= max_depth) ++counts[at];
  }
  return counts;
}

bool ReferenceGraph::leads_to(std::size_t from, const std::vector<bool>& wanted) const {
  std::vector<bool> seen(children.size());
  for (std::vector<std::size_t> stack{from}; !stack.empty();) {
    const std::size_t node = stack.back();
    stack.pop_back();
    for (const std::size_t child : children[node]) {
      if (wanted[child]) return true;
      if (!seen[child]) stack.push_back(child);
      seen[child] = true;
    }
  }
  return false;
}

bool ReferenceGraph::has_cycle_through(PredicateId predicate) const {
  for (std::size_t node = 0; node < children.size(); ++node) {
    std::vector<bool> itself(children.size());
    itself[node] = true;
    if (satisfied.at(predicate)[node] && leads_to(node, itself)) return true;
  }
  return false;
}

bool ReferenceGraph::breaks(const Obligation& obligation) const {
  for (std::size_t node = 0; node < children.size(); ++node) {
    if (satisfied.at(obligation.when)[node] && !leads_to(node, satisfied.at(obligation.goal))) return true;
  }
  return false;
}

bool ReferenceGraph::has(const NodePath& path) const {
  const auto step = [&](std::size_t from, std::size_t to) {
    return std::ranges::count(children[index.at(path.nodes[from])], index.at(path.nodes[to])) > 0;
  };
  for (std::size_t i = 1; i < path.nodes.size(); ++i) {
    if (!step(i - 1, i)) return false;
  }
  return depth[index.at(path.nodes.at(0))] == 0 &&
         (path.cycle_start == path.nodes.size() || step(path.nodes.size() - 1, path.cycle_start));
}

}  // namespace trawl::testing
