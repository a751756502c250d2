#pragma once

#include "coordinator/import/import.hpp"

namespace trawl::promela {

/// The Importer for Promela, with the meaning that Spin 6.5 gives it.
void import_promela(const ImportOptions& options, FileId main, Model& model);

struct Hosting;

/// Likewise for processes that run the functions of a C program.
void import_hosted(const ImportOptions& options, Hosting hosting, Model& model);

}  // namespace trawl::promela
