#pragma once

#include "common/term/terms.hpp"

namespace trawl {

/// `a` and `b` are constant numbers. `op` is `add`, `subtract`, `multiply` or `divide`, which is exact.
Value fold_rationals(Terms& terms, Op op, Value a, Value b);

/// `kind` is an operation from `divide` to `bit_xor`, on constants. `truncate` ignores `b`.
Value fold_integers(Terms& terms, TermKind kind, Value a, Value b);

/// The greatest number of which two constants are both whole multiples. Never negative.
Value common_measure(Terms& terms, Value a, Value b);

}  // namespace trawl
