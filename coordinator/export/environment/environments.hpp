#pragma once

#include <map>

#include "coordinator/import/harness/component.hpp"
#include "coordinator/import/protocol/architecture.hpp"

namespace trawl::protocol {

/// An environment, with what a program needs besides to play it.
struct Driver {
  const Sources& sources;
  const Component& component;
  TermPtr environment;
  /// For every method of the frame.
  Signatures signatures;
  /// Empty unless the implementation is in C.
  harness::Prototypes prototypes;

  /// The constants that value number `index` of an emitted `action` is drawn from. Throws InputError if there
  /// is no value set for it.
  [[nodiscard]] std::vector<Literal> values(const Action& action, std::size_t index) const;
};

// These throw InputError, with the place, for an environment that their language cannot express.

/// Processes that talk over the channels of `port_name`. It includes an implementation that is in Promela.
std::string promela_driver(const Driver& driver);

/// A program with POSIX threads. It includes an implementation that is in C.
std::string c_driver(const Driver& driver);

/// By file name: the driver, the interfaces, the stubs, the value sets, and settings for Java PathFinder.
std::map<std::string, std::string> java_driver(const Driver& driver, const std::string& component_class);

/// Regular assumptions, which `parse_assumptions` reads back.
std::string bandera_assumptions(const Sources& sources, const Term& environment);

}  // namespace trawl::protocol
