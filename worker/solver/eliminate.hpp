#pragma once

#include <optional>
#include <span>

#include "common/term/terms.hpp"

namespace trawl {

/// A formula without `symbol` that holds exactly where some value of it satisfies all of `formulas`. Empty if
/// no exact rule applies, or if it would take more than `max_cases` cases.
///
/// The rules: a definition is substituted; bounds are paired (Fourier-Motzkin), for an integer only where no
/// gap between integers is lost; a disjunction, a disequality, a boolean or a small range splits into cases.
std::optional<Value> eliminate(Terms& terms, std::span<const Value> formulas, Value symbol, int max_cases);

}  // namespace trawl
