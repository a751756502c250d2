#pragma once

#include "coordinator/import/import.hpp"
#include "coordinator/import/sequence/diagram.hpp"

namespace trawl::sequence {

/// The sequence diagrams of a PlantUML file; at least one. Throws InputError.
std::vector<Diagram> read_plantuml(Sources& sources, FileId file, const std::vector<std::string>& defines);

/// The Importer for PlantUML.
void import_plantuml(const ImportOptions& options, FileId main, Model& model);

}  // namespace trawl::sequence
