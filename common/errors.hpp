#pragma once

#include <stdexcept>

namespace trawl {

/// The user's input or usage is wrong: exit status 2. The message is ready to print.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// trawl or its surroundings failed: exit status 4.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace trawl
