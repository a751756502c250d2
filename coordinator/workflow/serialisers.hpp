#pragma once

#include "coordinator/export/tests/formats.hpp"
#include "coordinator/run/run_tree.hpp"
#include "coordinator/workflow/settings.hpp"

namespace trawl::workflow {

/// The tests as `BASIC` text, with what the worker's `trace` selects, in the patterns of its `format`.
std::string basic_traces(const Block& worker, const testing::Suite& suite);

/// The paths of the tests, with their common starts joined.
RunTree tree_of_tests(const testing::Suite& suite);

// Pictures of an xLIA model's states. With `statements`, each transition shows its body as it is written.
std::string model_plantuml(const Model& model, bool statements);
std::string model_dot(const Model& model, bool statements);

}  // namespace trawl::workflow
