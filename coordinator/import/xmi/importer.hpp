#pragma once

#include "coordinator/import/import.hpp"

namespace trawl::xmi {

/// A UML model in XMI. `Model::summary` counts all that the file draws, whichever part is imported.
void import_xmi(const ImportOptions& options, FileId main, Model& model);

}  // namespace trawl::xmi
