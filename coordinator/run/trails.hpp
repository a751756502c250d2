#pragma once

#include <map>
#include <vector>

#include "common/search/job.hpp"
#include "partition/protocol.hpp"

namespace trawl {

/// Where workers keep their nodes on disks of their own, asks them for the stored part of each witness, and
/// moves it into the witness's tail.
class Trails {
 public:
  /// `checkpoint` is complete once `done`. If all its databases are in reach, it is so at once.
  Trails(const Start& start, Transport& transport, Checkpoint& checkpoint);

  void take(std::span<const Word> answer);
  [[nodiscard]] bool done() const { return open_.empty(); }

 private:
  struct Trail {
    Witness* witness;
    std::vector<std::vector<Word>> backwards;
  };
  void ask(Word tag, NodeId id);

  Transport& transport_;
  const std::vector<Segment>& segments_;
  NodeFormat format_;
  std::map<Word, Trail> open_;
};

}  // namespace trawl
