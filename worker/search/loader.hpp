#pragma once

#include "partition/exchange.hpp"
#include "worker/search/frontier.hpp"
#include "worker/search/stored_nodes.hpp"

namespace trawl {

/// Reads one lane's share of a checkpoint. With as many lanes as before, each reads what it owns.
class Loader {
 public:
  Loader(const Start& start, Exchange& exchange, Frontier& frontier);

  /// Reads one block: its nodes go to their owners, and those not yet expanded to the frontier.
  /// False when nothing was left.
  bool work();

 private:
  const Checkpoint& checkpoint_;
  Exchange& exchange_;
  Frontier& frontier_;
  RecordFormat format_;
  bool has_owners_;
  StoredNodes nodes_;
  /// Ascending.
  std::vector<NodeRange> pending_;
  std::size_t next_pending_ = 0;
  std::uint32_t segment_ = 0;
  std::uint64_t index_ = 0;
  WordBuffer records_;
  WordBuffer unexpanded_;
};

}  // namespace trawl
