#pragma once

#include <map>

#include "coordinator/import/import.hpp"

namespace trawl::harness {

/// A method of a frame protocol, which is a function of the C component.
struct Method {
  /// As in the frame, and as in C. Its ports are `function` and `function`_return.
  std::string name;
  std::string function;
  /// The component defines it; otherwise it calls it.
  bool provided = false;
  /// How many of its calls can be under way at once.
  std::uint32_t overlap = 1;
  Position position;
};

/// The types of a function, as C spells them.
struct Prototype {
  std::string result;
  std::vector<std::string> parameters;

  /// The parameters are `a1`, `a2` and so on.
  [[nodiscard]] std::string declaration(const std::string& function) const;
};

/// By `Method::name`.
using Prototypes = std::map<std::string, Prototype>;

/// A model of the C files of `options` in which each call and each return of a method is an event on a port.
/// Throws InputError.
Model import_component(const ImportOptions& options, const std::vector<Method>& methods, Sources sources);

/// Of the methods that the component defines or calls. Throws InputError.
Prototypes prototypes_of(const ImportOptions& options, const std::vector<Method>& methods, Sources sources);

}  // namespace trawl::harness
