#pragma once

#include "coordinator/import/c/lowering.hpp"
#include "coordinator/import/c/parse.hpp"
#include "coordinator/import/import.hpp"

namespace trawl::c {

/// The units that `options` name: `main` and further files, or the entries of a `compile_commands.json`.
std::vector<Unit> units_of(const ImportOptions& options, FileId main, Sources& sources);

/// Says how to lower a program once it is parsed. `outgrown` and `observed` are set already.
using Configure = std::function<void(const Program&, Builder&, Settings&)>;

/// Parses the units, lowers the whole program, and adds the properties and predicates of `options`.
void import_units(const ImportOptions& options, std::vector<Unit> units, Model& model,
                  const Configure& configure = {},
                  const std::function<void(Lowering&, Builder&)>& observe = {});

}  // namespace trawl::c
