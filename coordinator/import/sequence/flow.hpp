#pragma once

#include "coordinator/import/sequence/diagram.hpp"

namespace trawl::sequence {

/// How many rounds of a long loop a lifeline may be ahead of another, unless `-D LEAD=N` says otherwise.
inline constexpr std::uint32_t default_lead = 4;

/// The N of `LEAD=N` among `defines`, or else `otherwise`. Throws InputError.
std::uint32_t lead_of(const std::vector<std::string>& defines, std::uint32_t otherwise, Sources& sources);

/// An `alt`, a `break`, or the head of a loop, whose first option is another round.
struct Choice {
  std::vector<Index> lifelines;
  /// How many decisions one lifeline may have made that another has not come to.
  std::uint32_t room = 1;
  /// That is fewer than the diagram allows.
  bool cramped = false;
  std::uint64_t least = 0;
  std::uint64_t most = unbounded;
  Position position;
};

/// Occurrences of one context happen equally often.
struct Context {
  Index parent = absent;
  /// The context that is the body of the innermost loop.
  Index loop = absent;
  std::uint64_t repeats = 1;
  /// How often one of its occurrences can happen before another does.
  std::uint32_t room = 1;
};

/// A place on a lifeline. Its successors have lower numbers, except the body of a loop.
struct Node {
  enum class Kind : std::uint8_t {
    end,         ///< Of its thread.
    occurrence,  ///< `what` is the occurrence.
    choice,      ///< `what` is the choice; `next` has a node for each option.
    loop,        ///< Likewise.
    leave,       ///< The way out of the loop whose choice is `what`.
    fork,        ///< Starts the `threads` of the join that is next.
    join,
  };
  Kind kind = Kind::end;
  Index thread = 0;
  Index what = absent;
  std::vector<Index> next;
  std::vector<Index> threads;
  Position position;
  /// Its number in the thread, from 1.
  std::uint32_t place = 0;
};

/// A lifeline, or its share of an operand of `par`. Thread `i` is lifeline `i` itself.
struct Thread {
  Index lifeline = 0;
  Index start = absent;
  /// The first is its end.
  std::vector<Index> nodes;
};

/// An expanded diagram, projected on each of its lifelines.
struct Flow {
  /// Throws InputError if the order of the events is cyclic.
  Flow(const Diagram& diagram, std::uint32_t lead, const Sources& sources);

  /// Whether `outer` is `inner`, or lies round it.
  [[nodiscard]] bool encloses(Index outer, Index inner) const;

  std::vector<Node> nodes;
  std::vector<Thread> threads;
  std::vector<Choice> choices;
  std::vector<Context> contexts;
  /// By occurrence. Absent for one that never happens.
  std::vector<Index> context_of;
  /// By occurrence: where it stands in the diagram, from the top.
  std::vector<Index> rank_of;
  /// By message: it is exchanged with an actor in one step.
  std::vector<bool> joint;
};

}  // namespace trawl::sequence
