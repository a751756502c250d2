#pragma once

#include <functional>
#include <string>

#include "common/term/value.hpp"

namespace trawl {

/// What a symbol is called.
using SymbolNames = std::function<std::string(Value)>;

/// `value` in the syntax of C, with texts in quotes. `sort` tells what a small constant is. Without `names`,
/// symbol 3 is "$3". Past 100,000 characters, the rest is left out for "...".
std::string to_string(Value value, Sort sort, const SymbolNames& names = {});

}  // namespace trawl
