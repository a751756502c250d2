#pragma once

#include "common/model/model.hpp"

namespace trawl::promela {

/// Shrinks the range of each variable to the bits that its assignments can need, whatever their order. Most
/// mtypes, channel numbers and arrays of `bool` need far less than their byte.
void narrow_ranges(Model& model);

}  // namespace trawl::promela
