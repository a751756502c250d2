#pragma once

#include "common/model/builder.hpp"
#include "coordinator/import/harness/component.hpp"
#include "coordinator/import/protocol/architecture.hpp"

namespace trawl::protocol {

/// `db_get` for a request of `db.get`, and `db_get_return` for its response.
std::string port_name(const Action& action);

/// The model of `component`'s implementation, with the ports of its frame open. Throws InputError.
Model import_implementation(const Component& component, const ImportOptions& options, Sources sources);

/// A statement at which an implementation exchanges a message with its environment.
struct PortUse {
  StmtId statement;
  std::string port;
  bool emits = false;
  /// Empty if the frame does not have it.
  std::optional<Action> action;
  /// Of the transition that it belongs to.
  Position position;
  std::vector<Parameter> parameters;
  /// For an input, the `fresh` statement that makes each value.
  std::vector<StmtId> unknowns;
  /// What their types say of those values, such as that one is not negative.
  std::vector<ExprId> bounds;
};

/// Throws InputError if ports are used in a way that a frame cannot follow.
std::vector<PortUse> find_ports(const Model& implementation, const Component& component);

/// The C types of the methods that the implementation defines or calls; none unless it is in C.
harness::Prototypes prototypes_of(const Component& component, const ImportOptions& options,
                                  const Sources& sources);

/// Those that `component` declares, and for its other methods those that its implementation shows.
Signatures signatures_of(const Component& component, const ImportOptions& options, const Sources& sources);

}  // namespace trawl::protocol
