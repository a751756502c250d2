#pragma once

#include <string>
#include <vector>

#include "common/model/model.hpp"

namespace trawl::testing {

/// Makes the interface of `model` that of one component: the machines with these names or types, and those
/// inside them. What it sends to other machines becomes an output, what it receives from them an input, and
/// the others' own inputs and outputs are no longer seen. The behaviour stays that of the whole system, and
/// only the component's transitions count as written.
///
/// Returns the events that were the others' inputs. With no names it does nothing, but that Live Sequence
/// Charts get the interface of their objects that are not external. Throws InputError.
std::vector<EventId> project_onto(Model& model, const std::vector<std::string>& machines);

/// The machines that take part in some message, and that lie in no other such machine.
std::vector<std::string> components_of(const Model& model);

}  // namespace trawl::testing
