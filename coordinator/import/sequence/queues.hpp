#pragma once

#include "common/model/builder.hpp"
#include "coordinator/import/sequence/flow.hpp"

namespace trawl::sequence {

/// Makes the messages from one lifeline to another arrive in the order in which they were sent.
///
/// The lifelines' own order sees to that, except between the operands of `par`. So only messages there are
/// queued. One that is drawn to be overtaken is not, nor one whose ends lie in different operands.
class Queues {
 public:
  Queues(Builder& builder, const Diagram& diagram, const Flow& flow);

  /// What `occurrence` needs of the queues, and does to them.
  StmtId at(Index occurrence) { return b_.sequence(effects_[occurrence]); }

 private:
  void add_queue(const std::vector<Index>& messages);

  Builder& b_;
  const Diagram& diagram_;
  const Flow& flow_;
  std::vector<std::vector<StmtId>> effects_;
};

}  // namespace trawl::sequence
