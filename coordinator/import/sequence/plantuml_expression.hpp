#pragma once

#include <functional>

#include "coordinator/import/sequence/line_cursor.hpp"

namespace trawl::sequence {

/// Takes a name, with its arguments if it has any, from the cursor, and gives its value.
using NameReader = std::function<std::string(LineCursor&)>;

/// The value of an expression of PlantUML's preprocessor, as text; a truth is 0 or 1. Empty if it is none.
std::optional<std::string> evaluated(std::string_view text, const NameReader& read_name);

inline bool is_true(const std::string& value) { return !value.empty() && value != "0"; }

/// Takes `(a, "b, c", f(d))` from the cursor, if that comes next with no blank before it.
std::optional<std::vector<std::string>> read_arguments(LineCursor& cursor);

}  // namespace trawl::sequence
