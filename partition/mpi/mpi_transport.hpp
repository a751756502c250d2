#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

#include "partition/transport.hpp"

namespace trawl::mpi {

/// The network of one search over all ranks. Until it is closed, nothing else may use MPI.
class RankTransport : public Transport {
 public:
  /// Every rank calls this once its lanes have ended. It drops what was not received, so that the next search
  /// starts clean. False if the others did not come within `patience`: the process must then exit.
  [[nodiscard]] virtual bool close(std::chrono::seconds patience) = 0;
};

/// Every rank must call it. With zero `threads`, each gets its share of its machine's cores.
std::unique_ptr<RankTransport> connect_ranks(std::uint32_t threads);

}  // namespace trawl::mpi
