#pragma once

#include <string_view>

#include "common/model/builder.hpp"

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

}  // namespace trawl
