#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "coordinator/testing/interface.hpp"

namespace trawl::testing {

/// The names by which a log may call the ports of a model.
class PortNames {
 public:
  /// Ports with the same fields.
  struct Form {
    /// The first of them.
    const Port* port = nullptr;
    /// No statement uses them, so the types of their values are not known.
    bool idle = false;
    /// Those that logs show; empty if all are hidden.
    std::vector<EventId> events;
  };
  /// A name without a machine stands for the ports of all machines that have it. It is never empty.
  using Meaning = std::vector<Form>;

  /// `interface` must outlive it.
  PortNames(const Model& model, const Interface& interface);

  /// Throws BadLog unless there is exactly one meaning.
  [[nodiscard]] const Meaning& find(const std::string& name, std::optional<Direction> direction) const;
  /// The events of `name` in both directions. Throws BadLog if there are none.
  [[nodiscard]] std::vector<EventId> events_of(const std::string& name) const;
  void hide(const std::vector<EventId>& events);

 private:
  void add(const Model& model, const Port& port, EventId event, bool idle);
  [[nodiscard]] const Meaning* look_up(const std::string& name, Direction direction) const;
  [[noreturn]] void refuse(const std::string& name) const;

  const Interface* interface_;
  std::deque<Port> idle_ports_;
  std::array<std::unordered_map<std::string, Meaning>, 2> meanings_;  // By direction.
};

}  // namespace trawl::testing
