#pragma once

#include "coordinator/import/import.hpp"

namespace trawl::xlia {

/// The Importer for xLIA, DIVERSITY's language. See docs/xlia.md.
void import_xlia(const ImportOptions& options, FileId main, Model& model);

}  // namespace trawl::xlia
