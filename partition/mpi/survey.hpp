#pragma once

#include <cstdint>
#include <string>

#include "partition/transport.hpp"

namespace trawl::mpi {

/// What the ranks find out about each other.
struct Survey {
  Topology topology;
  /// "MPI over shared memory and TCP" and the like.
  std::string transport;
};

/// Every rank must call it. With zero `threads`, each gets its share of its machine's cores.
Survey survey_ranks(std::uint32_t threads);

}  // namespace trawl::mpi
