#pragma once

#include "coordinator/import/uml/declarations.hpp"

namespace trawl::uml {

/// Gives `chart` the vertices and edges of a state machine, with a copy of each submachine in its place.
void read_machine(const Sources& sources, xmi::Document& document, Declarations& declarations,
                  Element machine, statechart::Chart& chart);

}  // namespace trawl::uml
