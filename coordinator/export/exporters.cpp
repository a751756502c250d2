#include "coordinator/export/exporters.hpp"

#include "coordinator/export/xlia_export.hpp"

namespace trawl {

std::map<std::string, Exporter>& exporters() {
  static std::map<std::string, Exporter> all{
      {"dot", {.of_tree = tree_dot}},
      {"json", {.of_tree = tree_json}},
      {"svg", {.of_tree = tree_svg}},
      {"xlia", {.of_model = to_xlia}},
  };
  return all;
}

}  // namespace trawl
