#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "common/node/node.hpp"

namespace trawl {

/// What an order may know of a node that joins the frontier.
struct Arrival {
  const Word* node;
  /// Counts arrivals at this lane.
  std::int64_t sequence;
  /// From the seed.
  std::int64_t random;
  /// The sum of the filters' weights.
  std::int64_t weight;
};

/// A search order gives each arrival a priority. The highest goes first, and among equals the oldest.
using Order = std::function<std::int64_t(const Arrival&)>;

/// The orders that `--order` can name, besides "bfs". A program that links trawl may add its own.
std::map<std::string, Order>& orders();

}  // namespace trawl
