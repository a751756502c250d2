#pragma once

#include <map>

#include "coordinator/import/protocol/term.hpp"

namespace trawl::protocol {

inline constexpr std::uint32_t max_automaton_states = 100'000;

/// A deterministic automaton that starts in state 0. Every state leads to a final one.
struct Automaton {
  struct Edge {
    std::uint32_t target = 0;
    /// The first event of the text that it can stand for.
    Position position;
    auto operator<=>(const Edge&) const = default;
  };
  struct State {
    bool final = false;
    std::map<Action, Edge> edges;
  };
  std::vector<State> states;
};

/// States are merged only where their edges have equal positions, so that traces point at the right text.
/// Throws InputError past `max_automaton_states`.
Automaton determinise(const Sources& sources, const TermPtr& term);

}  // namespace trawl::protocol
