#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "common/model/builder.hpp"
#include "common/model/graph.hpp"

namespace trawl {

/// A Büchi automaton. It starts in state 0, and each edge reads one state of a run.
struct Automaton {
  /// The target of an edge after which every continuation is accepted.
  static constexpr std::uint32_t accept_all = UINT32_MAX;

  struct Edge {
    std::uint32_t target = 0;
    /// Literals that must all hold, ascending: twice the number of an atom, plus one if it is negated.
    std::vector<std::uint32_t> guard;
    auto operator<=>(const Edge&) const = default;
  };
  struct State {
    bool accepting = false;
    std::vector<Edge> edges;
    auto operator<=>(const State&) const = default;
  };

  std::vector<State> states;
  std::vector<Predicate> atoms;
  /// Whether repeating a state of a run may change what is accepted.
  bool counts_steps = false;
};

inline constexpr std::uint32_t max_automaton_states = 10'000;

/// An automaton for the runs on which `formula` is false. Empty if it would be too large.
std::optional<Automaton> refuting_automaton(Builder& builder, FormulaId formula);

/// Takes the quotient by bisimulation. Unlike `simplify`, it keeps the runs that are followed but never
/// accepted.
void merge_alike_states(std::vector<Automaton::State>& states);

/// An automaton that accepts, or follows, a run if the claim of `property` does so for one that differs only
/// in how often states repeat. It is for a claim that is written out, and may count steps. Empty if that
/// claim is large, or does more than test the state.
std::optional<Automaton> stutter_closure(Builder& builder, const Property& property);

/// Drops needless edges and states and merges states that act alike. Afterwards only states on a cycle
/// accept.
void simplify(Automaton& automaton);

}  // namespace trawl
