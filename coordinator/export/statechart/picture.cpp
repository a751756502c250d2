#include <fmt/core.h>

#include <algorithm>

#include "common/errors.hpp"
#include "coordinator/export/graphviz.hpp"
#include "coordinator/export/statechart/exports.hpp"
#include "coordinator/import/statechart/importers.hpp"
#include "coordinator/import/statechart/lower.hpp"
#include "coordinator/import/statechart/marks.hpp"
#include "coordinator/run/judge.hpp"
#include "coordinator/run/plan.hpp"
#include "coordinator/run/stored_search.hpp"
#include "worker/search/stored_nodes.hpp"

namespace trawl {
namespace {

using namespace statechart;
using Kind = Vertex::Kind;

constexpr std::size_t longest_label = 60;

/// What a search reached.
struct Reach {
  std::vector<std::uint8_t> fired;
  /// By the names of the machine and the location.
  std::set<std::pair<std::string, std::string>> missed_states;
  /// What it did not reach, nothing does.
  bool exact = false;
};

Reach reach_of(const StoredRun& run) {
  const StoredSearch search(run);
  const Results& results = search.last.results;
  Reach reach{results.fired};
  StoredNodes nodes(search.folder, search.job, search.last.segments);
  const std::optional<Tally> states =
      state_coverage(search.job, CoverageScope::instance, results.fired, nodes);
  for (const Gap& gap : states ? states->gaps : std::vector<Gap>{})
    reach.missed_states.emplace(gap.machine, gap.label);
  reach.exact = search.last.ending == Ending::exhausted && cuts_of(results).empty() &&
                search.job.model.recurrence == none<PredicateId> &&
                omissions_of(search.job.model, results).empty() && run.record().request.changed_since.empty();
  return reach;
}

/// Draws one chart. A state that holds others is a cluster, with a hidden node for edges to end at.
class Painter {
 public:
  Painter(const Model& model, const Chart& chart, const Whereabouts& where, const Reach& reach,
          std::size_t number)
      : model_(model), chart_(chart), where_(where), reach_(reach), number_(number) {}

  std::string paint() {
    vertex(root, true);
    for (const EdgeId id : chart_.edges.ids()) edge(id);
    return std::move(text_);
  }

 private:
  [[nodiscard]] std::string node(VertexId id) const { return fmt::format("v{}_{}", number_, index_of(id)); }
  [[nodiscard]] bool is_cluster(VertexId id) const { return !chart_.vertices[id].children.empty(); }
  [[nodiscard]] const char* fill(bool reached) const {
    return reached ? "#d6f5d6" : reach_.exact ? "#ffd6d6" : "#eeeeee";
  }

  [[nodiscard]] bool is_missed(VertexId id) const {
    const auto [machine, location] = where_.places[index_of(id)];
    return machine != none<MachineId> &&
           reach_.missed_states.contains(
               {model_.machines[machine].name, model_.machines[machine].locations[location].name});
  }

  void vertex(VertexId id, bool reached) {
    static const std::map<Kind, const char*> shapes{
        {Kind::initial, R"(shape=circle, width=0.15, height=0.15, fillcolor=black, label="")"},
        {Kind::junction, R"(shape=circle, width=0.1, height=0.1, fillcolor=black, label="")"},
        {Kind::shallow_history, R"(shape=circle, width=0.3, label="H")"},
        {Kind::deep_history, R"(shape=circle, width=0.3, label="H*")"},
        {Kind::choice, R"(shape=diamond, width=0.25, height=0.25, label="")"},
        {Kind::fork, R"(width=0.6, height=0.06, fillcolor=black, label="")"},
        {Kind::join, R"(width=0.6, height=0.06, fillcolor=black, label="")"},
        {Kind::entry_point, R"(shape=circle, width=0.2, label="")"},
        {Kind::exit_point, R"(shape=circle, width=0.2, label="x")"},
        {Kind::terminate, R"(shape=none, width=0.2, height=0.2, label="X")"}};
    const Vertex& own = chart_.vertices[id];
    reached = reached && !is_missed(id);
    const std::string label = dot_line(id == root ? chart_.name : own.name, longest_label);
    if (!own.is_state()) {
      text_ += fmt::format("  {} [style=filled, fixedsize=true, fillcolor=white, {}];\n", node(id),
                           shapes.at(own.kind));
    } else if (!is_cluster(id)) {
      text_ += fmt::format("  {} [label=\"{}\", fillcolor=\"{}\", peripheries={}];\n", node(id), label,
                           fill(reached), own.kind == Kind::final ? 2 : 1);
    } else {
      const bool is_region = id != root && chart_.vertices[own.parent].kind == Kind::parallel;
      text_ += fmt::format(
          "  subgraph cluster_{0} {{\n  label=\"{1}\"; style=\"rounded,filled{2}\"; fillcolor=\"{3}\";\n"
          "  {0} [shape=point, style=invis];\n",
          node(id), label, is_region ? ",dashed" : "", reached ? "white" : fill(false));
      for (const VertexId child : own.children) vertex(child, reached);
      text_ += "  }\n";
    }
  }

  void edge(EdgeId id) {
    const Edge& own = chart_.edges[id];
    const std::uint32_t transition = index_of(where_.transitions[index_of(id)]);
    const bool fired = transition < reach_.fired.size() && reach_.fired[transition] != 0;
    const char* colour = fired ? "#1a7f37" : reach_.exact ? "#cf222e" : "#888888";
    const std::string condition = chart_.condition_text(own) + (own.targets.empty() ? " (internal)" : "");
    for (const VertexId target : own.targets.empty() ? std::vector{own.source} : own.targets) {
      std::string ends;
      if (is_cluster(own.source) && !chart_.contains(own.source, target))
        ends += ", ltail=cluster_" + node(own.source);
      if (is_cluster(target) && !chart_.contains(target, own.source))
        ends += ", lhead=cluster_" + node(target);
      text_ += fmt::format("  {0} -> {1} [label=\"{2}\", color=\"{3}\", fontcolor=\"{3}\", style={4}{5}];\n",
                           node(own.source), node(target),
                           condition.empty() ? "" : dot_line(' ' + condition, longest_label), colour,
                           fired ? "solid" : "dashed", ends);
    }
  }

  const Model& model_;
  const Chart& chart_;
  const Whereabouts& where_;
  const Reach& reach_;
  std::size_t number_;
  std::string text_;
};

}  // namespace

std::string coverage_dot(const StoredRun& run) {
  ImportOptions options = import_options(run.record().request);
  options.outgrown = run.room(0, true);
  if (!is_statechart(import_model(options, run.record().sources.sealed())))
    throw InputError(options.path + ": error: only statecharts can be drawn in this format");
  Model model{.language = language_for(options).name, .sources = run.record().sources.sealed()};
  System system = read_charts(options, *model.sources.open(options.path), model);
  const std::vector<Whereabouts> where = lower(system, options, model);
  Reach reach = reach_of(run);
  reach.exact &= model.agenda.caveat.empty();
  std::string text = fmt::format(
      "digraph charts {{\n  graph [label=\"{}{}\", labelloc=t, labeljust=l, compound=true, "
      "fontname=Helvetica, fontsize=11];\n"
      "  node [shape=box, style=\"rounded,filled\", margin=\"0.15,0.08\", height=0.3, fontname=Helvetica, "
      "fontsize=10];\n"
      "  edge [fontname=Helvetica, fontsize=9, arrowsize=0.7];\n",
      dot_line(options.path, 200),
      dot_line(reach.exact
                   ? "Green: reached. Red: never reached."
                   : "Green: reached. Grey: not reached by this search, which did not see everything.",
               200));
  for (std::size_t i = 0; i < system.charts.size(); ++i)
    text += Painter(model, system.charts[i], where[i], reach, i).paint();
  return text + "}\n";
}

}  // namespace trawl
