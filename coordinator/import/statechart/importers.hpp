#pragma once

#include "coordinator/import/import.hpp"
#include "coordinator/import/statechart/chart.hpp"

namespace trawl::statechart {

/// The importer of SCXML and of Rhapsody's files. XMI has its own, since it holds interactions too.
void import_charts(const ImportOptions& options, FileId main, Model& model);

/// The charts in the files that `model`, whose language is set, is made from. Throws InputError.
System read_charts(const ImportOptions& options, FileId main, Model& model);

}  // namespace trawl::statechart
