#pragma once

#include "coordinator/import/import.hpp"
#include "coordinator/import/sequence/diagram.hpp"

namespace trawl::sequence {

/// Hands on the diagram's warnings. What it leaves out keeps the verdicts that it could change `unknown`.
void add_remarks(const Diagram& diagram, Model& model);

/// Makes a machine of each lifeline. The model runs the diagram that `options.part` names, or else any of the
/// file's outermost. See docs/sequence-diagrams.md.
void lower(const std::vector<Diagram>& file, const ImportOptions& options, Model& model);

}  // namespace trawl::sequence
