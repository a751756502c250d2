#pragma once

#include <functional>

#include "coordinator/import/sequence/decisions.hpp"
#include "coordinator/import/sequence/stopwatches.hpp"

namespace trawl::sequence {

/// The statements that move a diagram's lifelines, for its own machines and for a monitor alike.
///
/// A choice is no step. A lifeline decides on its way to its next event, so an input can pick the operand.
/// It follows at once what others have decided, so that it holds nobody up.
class Walker {
 public:
  /// `places` has a variable for each lifeline, which holds `Node::place`.
  Walker(Builder& builder, const Diagram& diagram, const Flow& flow, std::vector<VarId> places);

  /// For each node, the ways on to an occurrence, at which `arrive` runs. Then the lifeline moves past it.
  std::vector<StmtId> ways_on(const std::function<StmtId(const Node&)>& arrive);

  StmtId start();
  /// Brings `lifeline` to `occurrence` and past it, without its effect.
  StmtId summon(Index lifeline, Index occurrence);
  /// What `occurrence` needs of messages and orderings, and does to them.
  StmtId effect(Index occurrence);
  /// Brings all its lifelines to `occurrence`, and lets it happen, with its clocks.
  StmtId perform(Index occurrence);
  /// Every lifeline follows what has been decided.
  [[nodiscard]] StmtId catch_up() const { return catch_up_; }
  /// Brings every lifeline to its end without an event.
  StmtId finish();
  [[nodiscard]] bool may_finish_from(Index node) const { return !b_.is_fail(coast_[node]); }
  ExprId is_finished(Index thread) { return has_value(b_, places_[thread], 1); }
  ExprId all_finished();

  Stopwatches& stopwatches() { return stopwatches_; }
  /// Keeps a search from proving anything that a lifeline which was held back could change.
  void note_omissions();

 private:
  struct Rounds {
    VarId count = none<VarId>;
    /// Scratch. It keeps a lifeline that is alone in a loop from going round for ever within a step.
    VarId begun = none<VarId>;
  };
  using Ways = std::vector<StmtId>;

  void add_rounds(const Node& loop);
  void add_regions();
  void add_token(Index giver, Index taker);
  StmtId go(Index node);
  StmtId then(StmtId first, StmtId rest);
  StmtId dispatch(Index thread, const Ways& ways, StmtId otherwise);
  StmtId take(const Node& node, Index next, std::int64_t options);
  StmtId leave(const Node& node);
  StmtId past(const Node& occurrence);
  StmtId start_threads(const Node& fork);
  StmtId stop_threads(const Node& join);
  StmtId choose(const Node& node, const Ways& ways);
  StmtId through_join(const Node& join, const Ways& ways, const Ways& coast, bool to_end);
  Ways walk(const std::function<StmtId(const Node&)>& arrive);
  /// The nodes from which `lifeline` comes to `occurrence` without an event. Empty if they are many, or in
  /// `par`.
  [[nodiscard]] std::set<Index> nodes_before(Index lifeline, Index occurrence) const;
  StmtId follow_choice(Index id);
  StmtId follow_join(Index id);
  void make_follow();

  Builder& b_;
  const Diagram& diagram_;
  const Flow& flow_;
  std::vector<VarId> places_;
  Decisions decisions_;
  Stopwatches stopwatches_;
  /// By choice and lifeline.
  std::map<std::pair<Index, Index>, Rounds> rounds_;
  std::vector<std::vector<StmtId>> forget_begun_;
  std::vector<std::vector<StmtId>> tokens_;
  /// By thread and occurrence.
  std::map<std::pair<Index, Index>, Index> occurrence_nodes_;
  /// For each node, those that lead to it and are no occurrence.
  std::vector<std::vector<Index>> silently_before_;
  VarId wanted_ = none<VarId>;
  /// For each node: as far as is decided; to the end of its thread; to the occurrence that is `wanted_`.
  Ways follow_;
  Ways coast_;
  Ways seek_;
  std::map<Index, StmtId> seekers_;
  StmtId catch_up_ = none<StmtId>;
};

}  // namespace trawl::sequence
