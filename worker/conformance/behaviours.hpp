#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/model/model.hpp"

namespace trawl::conformance {

/// A sequence of inputs and outputs, for all times and values that meet its conditions. Unknown delays are
/// called `d1`, `d2` and unknown values `v1`, `v2`.
struct Behaviour {
  struct Message {
    EventId event;
    /// Since the message before; empty if no time passes in the model.
    std::string delay;
    std::vector<std::string> values;
  };
  std::vector<Message> messages;
  std::vector<std::string> conditions;
};

struct Behaviours {
  std::vector<Behaviour> list;
  /// If not empty, why some may be missing.
  std::string doubt;
};

struct BehaviourBounds {
  std::uint32_t messages;
  std::uint32_t states;
  /// Zero: no limit.
  double seconds;
};

/// What can be seen of `model`, up to a number of messages. Shorter behaviours are listed only where some of
/// their values lead to no more. Events that share an entry of `stand_ins` count as one; the others are not
/// inputs or outputs.
Behaviours behaviours_of(Model model, const Table<EventId, EventId>& stand_ins, BehaviourBounds bounds);

}  // namespace trawl::conformance
