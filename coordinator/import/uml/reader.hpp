#pragma once

#include "common/model/model.hpp"
#include "coordinator/import/statechart/chart.hpp"
#include "coordinator/import/xmi/document.hpp"

namespace trawl::uml {

/// The running state machines of a model: those of the class or state machine called `part`; without one,
/// those of its largest assembly of parts, or else all. Warnings go to `model`. Throws InputError.
statechart::System read_state_machines(xmi::Document& document, const std::string& part, Model& model);

}  // namespace trawl::uml
