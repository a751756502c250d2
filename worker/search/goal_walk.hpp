#pragma once

#include <optional>
#include <queue>
#include <random>
#include <set>

#include "common/search/job.hpp"
#include "partition/visited_set.hpp"
#include "worker/eval/evaluator.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {

/// Groups of transitions. A group is met by a step that fires any of them and does not fault.
using TransitionGroups = std::vector<std::vector<TransitionId>>;

/// A search on one thread for steps that meet goals. Its course depends on nothing but the model, the start,
/// the style and the seed, so it finds the same path to a goal whichever others it seeks.
///
/// Style 0 is breadth-first. The others go by novelty (Lipovetzky and Geffner 2012): a node is novel if some
/// of its bytes have values that no earlier node had, and those nearest behind a novel one go first. That
/// walks a counter to its end without trying every value of everything else on the way.
class GoalWalk {
 public:
  struct Hit {
    std::uint32_t goal;
    /// The hashes of the nodes on the way, which suffice to tell each from its siblings. The step from the
    /// last meets the goal. If there are none, initialisation does.
    std::vector<Word> nodes;
  };

  /// The arguments must outlive it. With no `start`, it begins with initialisation.
  GoalWalk(const Job& job, NodeFormat format, Stepper& stepper, const TransitionGroups& goals,
           std::uint32_t style, std::uint64_t seed, std::span<const Word> start = {});

  /// Gives up the goals that are marked.
  void ignore(const std::vector<bool>& goals);

  /// Expands one node, and returns the goals that no earlier step met.
  std::vector<Hit> advance();

  [[nodiscard]] bool finished() const { return begun_ && (queue_.empty() || open_.empty()); }
  /// Grows about as the time that it has taken, in tenths of microseconds, but is the same on every machine.
  [[nodiscard]] std::uint64_t work() const { return work_; }
  [[nodiscard]] std::uint64_t states() const { return visits_.size(); }
  /// The keys of the `outgrown` sites that it reached.
  [[nodiscard]] const std::set<std::uint32_t>& outgrown() const { return outgrown_; }

 private:
  static constexpr std::uint32_t no_visit = UINT32_MAX;

  struct Visit {
    std::size_t offset;
    Word hash;
    std::uint32_t parent;
    std::uint32_t depth;
    std::uint32_t steps_since_novelty;
  };
  /// The place in the order, then the visit.
  using Entry = std::pair<std::uint64_t, std::uint32_t>;

  [[nodiscard]] std::span<const Word> node_of(std::uint32_t visit) const;
  /// The work of the questions that went beyond the solver's own procedures.
  [[nodiscard]] std::uint64_t z3_work() const;
  void admit(std::span<const Word> records, std::uint32_t parent);
  bool is_novel(std::span<const Word> node);
  void forget_faulted_transitions(std::uint32_t visit);
  std::vector<Hit> hits_from(std::uint32_t visit);

  const Job& job_;
  Stepper& stepper_;
  const TransitionGroups& goals_;
  RecordFormat format_;
  std::uint32_t style_;
  std::mt19937_64 random_;
  std::size_t stride_;
  std::unique_ptr<VisitedSet> visited_;
  std::optional<Evaluator> evaluator_;

  std::vector<Word> arena_;
  std::vector<Visit> visits_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
  std::vector<bool> features_;
  std::vector<std::uint32_t> open_;
  std::vector<std::uint8_t> fired_;
  std::set<std::uint32_t> outgrown_;
  Expansion step_;
  Admitted admitted_;
  std::uint64_t work_ = 0;
  std::uint64_t z3_inclusion_work_ = 0;
  bool begun_ = false;
};

}  // namespace trawl
