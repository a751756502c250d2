#pragma once

#include <cstdint>
#include <string>

namespace trawl::testing {

/// Sequential C with no undefined behaviour, given that signed integers wrap. It defines `void NAME(void)`,
/// which passes many of its values to `OBSERVE(unsigned long)`. All its names start with `name`.
std::string random_c_program(std::uint32_t seed, const std::string& name);

}  // namespace trawl::testing
