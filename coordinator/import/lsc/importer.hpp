#pragma once

#include "coordinator/import/import.hpp"

namespace trawl::lsc {

/// The play-out of the charts under every sequence of inputs.
void import_charts(const ImportOptions& options, FileId main, Model& model);

}  // namespace trawl::lsc
