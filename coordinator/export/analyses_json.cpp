#include <nlohmann/json.hpp>

#include "coordinator/export/exporters.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/query_report.hpp"
#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

template <class Number>
Json or_null(const std::optional<Number>& number) {
  return number ? Json(*number) : Json();
}

Json node_json(const TreeNode& node, std::size_t place) {
  Json cut;
  if (node.cut)
    cut = {{"filter", node.cut->filter}, {"reason", node.cut->reason}, {"into", or_null(node.cut->into)}};
  return {{"id", place},
          {"parent", or_null(node.parent)},
          {"depth", node.depth},
          {"fired", node.fired},
          {"inputs", node.inputs},
          {"outputs", node.outputs},
          {"changes", node.changes},
          {"guards", node.guards},
          {"path_condition", node.path_condition},
          {"states", node.states},
          {"findings", node.findings},
          {"observed", node.marks},
          {"cut", std::move(cut)}};
}

}  // namespace

std::string tree_json(const RunTree& tree) {
  Json nodes = Json::array();
  for (const TreeNode& node : tree.nodes) nodes.push_back(node_json(node, nodes.size()));
  return json_text(
      {{"model", tree.model}, {"run", tree.run}, {"notes", tree.notes}, {"nodes", std::move(nodes)}});
}

std::string query_json(const QueryReport& report) {
  Json answers = Json::array();
  for (const Reply& reply : report.replies) {
    answers.push_back({{"question", name_of(reply.question.kind)},
                       {"condition", reply.question.condition},
                       {"verdict", verdict_of(reply)},
                       {"states", or_null(reply.states)},
                       {"exact", reply.doubts.empty()},
                       {"reason", reply.doubts.empty() ? Json() : Json(joined(reply.doubts, "; "))},
                       {"trace", reply.example ? Json(reply.example->trace) : Json()}});
  }
  return json_text({{"command", "query"},
                    {"run", report.run},
                    {"states", report.states},
                    {"answers", std::move(answers)}});
}

}  // namespace trawl
