#pragma once

#include <gmpxx.h>

#include "common/term/terms.hpp"

namespace trawl {

/// `constant` is a number.
mpq_class to_mpq(Value constant);

/// `number` is in lowest terms.
Value from_mpq(Terms& terms, const mpq_class& number);

}  // namespace trawl
