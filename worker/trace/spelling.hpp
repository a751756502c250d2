#pragma once

#include <span>
#include <string>

#include "common/model/cell_name.hpp"
#include "common/term/value.hpp"

namespace trawl {

/// `value` by its name in `enumeration`, if it has one there.
std::string spelled(const Model& model, Value value, Sort sort, EnumId enumeration);
/// Of value number `index` of an event; `none` if it has none.
EnumId enumeration_of(const Event& event, std::size_t index);

/// What a `print` event writes.
std::string printed(const Model& model, const Event& event, std::span<const Value> values);

}  // namespace trawl
