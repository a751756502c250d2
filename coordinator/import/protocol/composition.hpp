#pragma once

#include <map>

#include "common/model/builder.hpp"
#include "coordinator/import/protocol/shape.hpp"

namespace trawl::protocol {

struct Party {
  std::string name;
  TermPtr protocol;
};

/// A method of one of the parties.
struct End {
  std::size_t party = 0;
  std::string method;
  auto operator<=>(const End&) const = default;
};

struct Composition {
  std::vector<Party> parties;
  /// For each bound method, those that can accept what it emits. The events of other methods just happen.
  std::map<End, std::vector<End>> partners;
  std::uint64_t flat_states = default_flat_states;
};

/// Binds every method to its namesakes in the other parties.
Composition bound_by_names(std::vector<Party> parties);

/// Makes `model` the composition by consent, with its three kinds of error.
void lower_composition(const Composition& composition, Model& model);

/// Makes `model` the words over the events of two protocols, with a failed assertion after each word that is
/// a complete trace of only one. Each step has one `print` event, which is the word's next action.
void lower_difference(const Party& first, const Party& second, Model& model,
                      std::uint64_t flat_states = default_flat_states);

/// Asks that every state of the model can lead to one where `stopped` holds.
void require_stopping(Builder& builder, ExprId stopped, Position position, const std::string& message);

/// A boolean that is part of the state and is not shown.
VarId add_flag(Model& model, std::string name);

/// The first of `statements` that has an outcome.
StmtId first_of(Builder& builder, const std::vector<StmtId>& statements);

}  // namespace trawl::protocol
