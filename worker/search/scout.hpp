#pragma once

#include <memory>

#include "common/search/job.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {

/// A search that one lane makes by itself, with a seed of its own. It keeps little, so it can find a witness
/// but never prove that there is none.
class Scout {
 public:
  enum class Outcome : std::uint8_t { going, found, given_up };

  virtual ~Scout() = default;

  /// Expands a few nodes. Witnesses go to `results`.
  virtual Outcome advance(Results& results) = 0;
  [[nodiscard]] virtual std::size_t memory_bytes() const = 0;
};

/// Depth-first, and nested where the model has a recurrence. Seed 0 follows the order of the text.
std::unique_ptr<Scout> make_probe(const Job& job, Stepper& stepper, std::uint64_t seed,
                                  std::size_t max_bytes);

/// Hit-or-Jump, towards `SearchOptions::jump`.
std::unique_ptr<Scout> make_jumper(const Job& job, Stepper& stepper, std::uint64_t seed);

/// Bitstate searches one after the other, each with its own hash, order and depth: see `swarm.hpp`.
std::unique_ptr<Scout> make_swarm(const Job& job, Stepper& stepper, std::uint64_t seed,
                                  std::size_t max_bytes);

}  // namespace trawl
