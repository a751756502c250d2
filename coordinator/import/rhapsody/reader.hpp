#pragma once

#include "coordinator/import/import.hpp"
#include "coordinator/import/statechart/chart.hpp"

namespace trawl::rhapsody {

/// One object of each class with a statechart, or of the class that `options.part` names. Throws InputError.
statechart::System read_rhapsody(const ImportOptions& options, FileId main, Model& model);

}  // namespace trawl::rhapsody
