#pragma once

#include <string>

#include "common/model/model.hpp"

namespace trawl {

/// An xLIA text that trawl reads back with the same tree of contexts. Properties are left out.
/// Throws an InputError that names the construct, if the model has one that xLIA lacks.
std::string to_xlia(const Model& model);

}  // namespace trawl
