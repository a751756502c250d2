#pragma once

#include <string>

#include "common/model/model.hpp"

namespace trawl {

/// An xLIA text that trawl reads back with the same tree of contexts. Properties are left out,
/// and where a search would import `model` again with more room, the text has a run-time error.
/// Throws an InputError that names the construct, if the model has one that xLIA lacks.
std::string to_xlia(const Model& model);

}  // namespace trawl
