#pragma once

#include <optional>
#include <string_view>

#include "common/model/model.hpp"

namespace trawl::against {

/// The machines that may play a lifeline, in the model's order.
struct Part {
  /// Empty for the environment.
  std::vector<MachineId> machines;
  /// Its machines count as one: it is the model as a whole, or a process that may get any of several numbers.
  bool whole = false;

  [[nodiscard]] bool is_environment() const { return machines.empty(); }
  [[nodiscard]] std::size_t instances() const { return whole ? 1 : machines.size(); }
  /// Which instance `machine` is, if any.
  [[nodiscard]] std::optional<std::size_t> instance_of(MachineId machine) const;
  auto operator<=>(const Part&) const = default;
};

/// Whether two names are the same but for case and punctuation.
bool is_alike(std::string_view one, std::string_view other);

/// The machine called `name`, else the instances of that type, else the model if that is its name.
Part part_named(const Model& model, const std::string& name);

/// How many machines of `part` run from the start.
std::size_t started_at_once(const Model& model, const Part& part);

/// Throws an InputError which says that no machine is called `name`, and lists them.
[[noreturn]] void refuse_lifeline(const Model& model, const std::string& name, Position position);

}  // namespace trawl::against
