#pragma once

#include <string_view>

#include "common/model/builder.hpp"
#include "coordinator/import/doubts.hpp"

namespace trawl {

// A possibility is a property that one run proves. It is searched as the invariant that denies it, and the
// verdict is then turned round, so it has probes, shortening and replay like any other.

inline bool is_possibility(std::string_view property) {
  return property.starts_with("exists:") || property.starts_with("timing:");
}

/// Some state satisfies `condition`. `name` is one that `is_possibility` knows.
inline void add_possibility(Builder& builder, std::string name, ExprId condition, Position position) {
  builder.model().properties.push_back({.name = std::move(name),
                                        .kind = Property::Kind::invariant,
                                        .condition = builder.negation(condition),
                                        .position = position});
}

inline constexpr std::string_view omission_prefix = "(omission:) ";

/// A doubt for possibilities alone: from a state that satisfies `condition`, the model leaves runs out.
inline void add_omission(Model& model, std::string_view reason, ExprId condition) {
  model.predicates.add({std::string(omission_prefix).append(reason), condition});
}

inline void doubt_omissions(Model& model) {
  for (Predicate& predicate : model.predicates) {
    if (predicate.text.starts_with(omission_prefix))
      predicate.text.replace(0, omission_prefix.size(), doubt_prefix);
  }
}

}  // namespace trawl
