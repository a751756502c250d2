#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/search/job.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {

/// The label of a Parent, a child or a Finding in the search loop is the address of the parent's record.
inline Word label_of(const Word* record) { return reinterpret_cast<Word>(record); }
inline const Word* record_of(Word label) { return reinterpret_cast<const Word*>(label); }

/// What the filters of one lane share.
struct FilterContext {
  const Job& job;
  Stepper& stepper;
  RecordFormat format;
  /// Merged across lanes, and kept in checkpoints. A filter keeps all that it finds here.
  Results& results;
  /// The rank of the best witness that may end the search; lowering it asks for that end.
  std::uint64_t best_rank = unlimited;
  bool outgrown = false;

  /// A record's depth where the search keeps depths, else a number that grows with it.
  [[nodiscard]] std::uint64_t rank(const Word* record) const {
    if (NodeId{record[0]} == no_node) return 0;
    return format.has_depth() ? record[1] : index_in_segment(NodeId{record[0]});
  }
};

/// One analysis. Each lane has its own, which sees that lane's nodes a batch at a time.
class Filter {
 public:
  virtual ~Filter() = default;

  /// Sees frontier records as they are admitted. `again`: they were seen before, at a greater depth.
  virtual void admitted(std::span<const Word> /*records*/, bool /*again*/) {}
  /// May remove nodes that are about to be expanded.
  virtual void select(std::vector<Parent>& /*parents*/) {}
  /// May read the findings of a batch and remove children.
  virtual void inspect(Expansion& /*expansion*/) {}
  /// In the weighted order, nodes with the highest sum go first.
  virtual std::int64_t weight(const Word* /*node*/) { return 0; }
  /// A variable that few steps change, if it knows one. Its value may then pick a node's owner.
  [[nodiscard]] virtual VarId divider() const { return none<VarId>; }
};

using FilterMaker =
    std::function<std::unique_ptr<Filter>(FilterContext&, const std::vector<std::int64_t>& arguments)>;

/// The filters that a FilterSpec can name. A program that links trawl may add its own.
std::map<std::string, FilterMaker>& filter_makers();

/// Those that the job's options ask for.
std::vector<std::unique_ptr<Filter>> make_filters(FilterContext& context);

}  // namespace trawl
