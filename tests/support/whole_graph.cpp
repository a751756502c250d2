#include "tests/support/whole_graph.hpp"

#include <map>

#include "common/model/graph.hpp"
#include "common/node/layout.hpp"
#include "worker/eval/evaluating_stepper.hpp"

namespace trawl::testing {

namespace {

std::uint64_t count_paths(const Graph& graph, const std::vector<std::uint32_t>& starts) {
  std::vector<std::uint64_t> from(graph.size(), 1);
  for (int length = 0; length < 40; ++length) {
    std::vector<std::uint64_t> longer(graph.size(), 1);
    for (std::size_t node = 0; node < graph.size(); ++node) {
      for (const std::uint32_t child : graph[node]) longer[node] += from[child];
    }
    from = std::move(longer);
  }
  std::uint64_t total = 0;
  for (const std::uint32_t start : starts) total += from[start];
  return total;
}

}  // namespace

WholeGraph whole_graph(const Model& model, std::size_t max_states) {
  const auto stepper = make_evaluating_stepper(model, Merge::equal);
  const NodeFormat format = node_format(model);
  WholeGraph result;
  std::map<std::vector<Word>, std::uint32_t> numbers;
  std::vector<const Word*> nodes;
  Expansion expansion;
  const auto admit = [&] {
    std::vector<std::uint32_t> children;
    for (const Word* at = expansion.children.begin(); at != expansion.children.end();
         at += 1 + format.size(at + 1)) {
      const auto [entry, added] = numbers.try_emplace({at + 1, at + 1 + format.size(at + 1)}, nodes.size());
      if (added) nodes.push_back(entry->first.data());
      children.push_back(entry->second);
    }
    for (const Finding& finding : expansion.findings) result.sites.insert(finding.site);
    expansion.clear();
    return children;
  };
  stepper->initial(0, expansion);
  const std::vector<std::uint32_t> starts = admit();
  Graph graph;
  while (graph.size() < nodes.size() && nodes.size() <= max_states) {
    const Parent parent{nodes[graph.size()], 0};
    stepper->expand({&parent, 1}, expansion);
    graph.push_back(admit());
  }
  result.states = nodes.size();
  result.complete = graph.size() == nodes.size();
  graph.resize(nodes.size());
  result.paths = count_paths(graph, starts);

  const Components components(graph);
  for (const PredicateId predicate : model.predicates.ids()) {
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
      if (!stepper->satisfies(predicate, nodes[node])) continue;
      if (predicate != model.recurrence) result.satisfied.insert(predicate);
      result.recurs |= predicate == model.recurrence && components.on_cycle(node);
    }
  }
  for (const TransitionId id : model.transitions.ids()) {
    if (model.transitions[id].written && stepper->fired()[index_of(id)] != 0) result.fired.insert(id);
  }
  return result;
}

}  // namespace trawl::testing
