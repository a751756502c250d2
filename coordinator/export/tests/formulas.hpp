#pragma once

#include <optional>
#include <string>

#include "coordinator/testing/generation/expectations.hpp"

namespace trawl::testing {

// These write the formulas of an Oracle, with its names for symbols.

std::string xlia_formula(const Oracle& oracle, Value formula);
const char* xlia_sort(Sort sort);

/// An SMT-LIB term. Empty if it has an operator that the theories of numbers and strings lack.
std::optional<std::string> smt_formula(const Oracle& oracle, Value formula);
const char* smt_sort(Sort sort);

/// A TTCN-3 condition that holds wherever `formula` does. Delays may each be off by `slack()`, and a part
/// that TTCN-3 cannot evaluate, such as a quantifier, counts as true.
std::string ttcn_formula(const Oracle& oracle, Value formula);
std::string ttcn_constant(Value constant, Sort sort);
/// A `charstring` with the bytes of `text`; those outside printable ASCII as `\xNN`.
std::string ttcn_text(std::string_view text);

}  // namespace trawl::testing
