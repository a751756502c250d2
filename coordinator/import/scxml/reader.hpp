#pragma once

#include "coordinator/import/import.hpp"
#include "coordinator/import/statechart/chart.hpp"

namespace trawl::scxml {

/// A chart for `main`, and one for each further file. Warnings go to `model`. Throws InputError.
statechart::System read_scxml(const ImportOptions& options, FileId main, Model& model);

}  // namespace trawl::scxml
