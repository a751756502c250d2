#pragma once

#include <memory>
#include <vector>

#include "partition/exchange.hpp"
#include "partition/recent_nodes.hpp"
#include "partition/visited_set.hpp"
#include "worker/filters/filter.hpp"
#include "worker/search/frontier.hpp"
#include "worker/search/graph/node_ids.hpp"
#include "worker/search/journal.hpp"

namespace trawl {

/// The search loop of one lane: select a batch, filter it, expand it, filter the children, and send them to
/// their owners, who admit them to their frontiers.
class Explorer {
 public:
  Explorer(const Start& start, Stepper& stepper, Exchange& exchange, NodeWriter& store,
           std::size_t max_bytes);

  void add_initial_nodes();
  /// False if the frontier is empty or this lane's share of a limit is used up.
  bool expand_batch();
  void admit(std::span<const Word> candidates);
  void restore(std::span<const Word> records);
  void settle();
  void borrow(std::span<const Word> records);
  void lend_to_thieves();
  /// Makes what was admitted durable.
  Snapshot save();

  [[nodiscard]] Status status() const;
  [[nodiscard]] bool has_nodes() const { return frontier_->size() > 0; }
  [[nodiscard]] bool limited() const;

  FilterContext& context() { return context_; }
  Results& results() { return results_; }
  Frontier& frontier() { return *frontier_; }
  // For the analysis of the finished graph.
  std::unique_ptr<VisitedSet> take_visited() { return std::move(visited_); }
  NodeIds take_ids() { return std::move(ids_); }
  [[nodiscard]] std::unique_ptr<VisitedSet> make_set() const;
  void sync() { journal_.sync(); }

 private:
  void expand(std::span<const Word> records, Expansion& expansion);
  void send_children();
  void uncount(const Word* record, std::uint32_t former_depth);
  void enqueue_admitted();
  void enqueue(WordBuffer& records, bool again);
  void note_ids(std::span<const Word> records);

  const Job& job_;
  RecordFormat format_;
  Stepper& stepper_;
  Exchange& exchange_;
  Results results_;
  FilterContext context_;
  std::vector<std::unique_ptr<Filter>> filters_;
  SpillArea spill_;
  std::unique_ptr<VisitedSet> visited_;
  std::optional<RecentNodes> recent_;
  std::unique_ptr<Frontier> frontier_;
  Journal journal_;
  NodeIds ids_;
  std::size_t batch_;
  std::uint64_t step_share_;
  std::uint64_t node_share_;
  std::uint64_t stolen_ = 0;
  bool skips_superseded_ = false;
  bool slow_ = false;

  std::vector<Parent> parents_;
  Expansion expansion_;
  Expansion recount_;
  WordBuffer deepened_;
  Admitted admitted_;
};

}  // namespace trawl
