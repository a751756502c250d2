#include "coordinator/export/exporters.hpp"

#include "coordinator/export/graphviz.hpp"
#include "coordinator/export/statechart/exports.hpp"
#include "coordinator/export/xlia_export.hpp"

namespace trawl {

std::map<std::string, Exporter>& exporters() {
  static std::map<std::string, Exporter> all{
      {"dot", {.of_tree = tree_dot}},
      {"json", {.of_tree = tree_json}},
      {"svg", {.of_tree = tree_svg}},
      {"chart",
       {.of_run =
            [](const StoredRun& run) { return graphviz_svg(coverage_dot(run), "use --format chart-dot"); }}},
      {"chart-dot", {.of_run = coverage_dot}},
      {"mealy", {.of_model = mealy_text}},
      {"mealy-dot", {.of_model = mealy_dot}},
      {"mealy-json", {.of_model = mealy_json}},
      {"xlia", {.of_model = to_xlia}},
  };
  return all;
}

}  // namespace trawl
