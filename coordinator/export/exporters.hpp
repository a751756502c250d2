#pragma once

#include <functional>
#include <map>
#include <string>

#include "common/model/model.hpp"
#include "coordinator/run/run_tree.hpp"

namespace trawl {

/// Gives the text of a file. Exactly one of these is set.
struct Exporter {
  std::function<std::string(const Model&)> of_model;
  std::function<std::string(const RunTree&)> of_tree;
  std::function<std::string(const StoredRun&)> of_run;
};

/// The formats that `trawl export --format` can name. A program that links trawl may add its own.
std::map<std::string, Exporter>& exporters();

std::string tree_dot(const RunTree& tree);
/// Laid out by Graphviz. Throws Failure if that is missing, fails or takes too long.
std::string tree_svg(const RunTree& tree);
std::string tree_json(const RunTree& tree);

}  // namespace trawl
