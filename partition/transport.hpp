#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/node/word_buffer.hpp"

namespace trawl {

/// A lane is one search thread with its share of the partitions. Lanes have the addresses from 0, worker by
/// worker, and the coordinator, which lives with worker 0, has the one after them.
using Address = std::uint32_t;

struct Topology {
  /// The first lane of each worker, and then the number of lanes.
  std::vector<Address> first_lane;
  /// How many workers share this one's machine, itself included.
  std::uint32_t workers_here = 1;

  [[nodiscard]] std::uint32_t workers() const { return first_lane.size() - 1; }
  [[nodiscard]] std::uint32_t lanes() const { return first_lane.back(); }
  [[nodiscard]] Address coordinator() const { return lanes(); }
  [[nodiscard]] std::uint32_t worker_of(Address address) const {
    if (address == coordinator()) return 0;
    return std::upper_bound(first_lane.begin(), first_lane.end(), address) - first_lane.begin() - 1;
  }
};

/// One worker's end of the network. Messages arrive whole, once, and in any order. Each local address is
/// served by one thread; `send` never waits.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual const Topology& topology() const = 0;
  [[nodiscard]] virtual std::uint32_t worker() const = 0;
  /// For the report: "in process", "MPI over shared memory" and so on.
  [[nodiscard]] virtual std::string name() const = 0;

  virtual void send(Address to, WordBuffer message) = 0;
  /// Cheap when there is nothing: lanes ask between batches.
  virtual std::optional<WordBuffer> receive(Address self) = 0;
  /// Returns when `self` has a message, or after `most`.
  virtual void wait(Address self, std::chrono::microseconds most) = 0;
};

}  // namespace trawl
