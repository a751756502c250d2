#pragma once

#include "coordinator/import/sequence/diagram.hpp"
#include "coordinator/import/xmi/document.hpp"

namespace trawl::sequence {

/// A diagram for each Interaction of the document. Throws InputError.
std::vector<Diagram> read_interactions(xmi::Document& document, const Sources& sources);

/// For the elements of an Interaction that take place in time: the first and the last occurrence.
using Extents = std::map<xmi::Element, Span>;

/// Adds the orderings and time constraints that the document puts on `interaction` and its elements.
void read_constraints(xmi::Document& document, xmi::Element interaction, const Extents& extents,
                      const Sources& sources, Diagram& diagram);

}  // namespace trawl::sequence
