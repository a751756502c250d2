#pragma once

#include "coordinator/import/lsc/charts.hpp"

namespace trawl::lsc {

/// Whether no instance can affect another, nor anything that has no index. One instance of each zone then
/// shows all that a class can do, whatever its size.
bool instances_are_independent(const Charts& charts);

/// The single instances whose inputs are tried: all those of a small class, and the first two of each zone
/// of any other. Empty if instances are independent.
std::vector<Instances> samples_of(const Charts& charts);

}  // namespace trawl::lsc
