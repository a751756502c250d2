#pragma once

#include <span>
#include <string>

#include "common/model/model.hpp"
#include "common/term/value.hpp"

namespace trawl {

/// "node[2].next[0]".
std::string cell_name(const Variable& variable, std::uint32_t cell);

/// `value` by its name in `enumeration`, if it has one there.
std::string spelled(const Model& model, Value value, Sort sort, EnumId enumeration);
/// Of value number `index` of an event; `none` if it has none.
EnumId enumeration_of(const Event& event, std::size_t index);

/// What a `print` event writes.
std::string printed(const Model& model, const Event& event, std::span<const Value> values);

}  // namespace trawl
