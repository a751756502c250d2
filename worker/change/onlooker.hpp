#pragma once

#include <string>
#include <vector>

#include "worker/eval/evaluator.hpp"

namespace trawl {

/// What can be seen of one step.
struct Sight {
  /// Its inputs, outputs and prints, each as a kind, a name and a number of values.
  std::vector<std::string> events;
  /// The drawn state of each machine, or "".
  std::vector<std::string_view> states;
  /// Whether it breaks a check; then the shared variables; then the values of the events.
  std::vector<Value> values;
  bool faulted = false;

  bool operator==(const Sight&) const = default;
};

/// Runs one version of a model, and sees of it what the other version has too.
class Onlooker {
 public:
  Onlooker(const Model& own, const Model& other);

  /// Of a step that does nothing and ends in `context`.
  [[nodiscard]] Sight see(const Context& context) const;
  Sight see(const Outcome& outcome);
  /// Whether the step needs more room than the model was imported with.
  [[nodiscard]] bool outgrows(const Outcome& outcome) const;
  /// The same values in the terms of `other`.
  std::vector<Value> carry(std::span<const Value> values, Onlooker& other);

  const Model& model;
  Evaluator evaluator;
  /// The cells of the author's variables and clocks that both versions have, in the order of their names.
  std::vector<std::uint32_t> shared_cells;
  /// Likewise the machines with drawn states.
  std::vector<MachineId> shared_machines;

 private:
  /// By shared machine and location: its name, if both versions draw it.
  std::vector<std::vector<std::string_view>> state_names_;
};

/// Whether `Sight::events` lists events of this kind.
inline bool is_outward(EventKind kind) { return kind != EventKind::send && kind != EventKind::receive; }

}  // namespace trawl
