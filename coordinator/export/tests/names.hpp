#pragma once

#include <set>
#include <string>

namespace trawl::testing {

/// Makes distinct identifiers from users' names, of ASCII letters, digits and single underscores.
class Identifiers {
 public:
  /// `prefix` starts with a letter, and with `name` after it must not be a keyword.
  std::string make(const std::string& prefix, const std::string& name);

 private:
  std::set<std::string> taken_;
};

/// "test_007".
std::string test_name(std::size_t index);

}  // namespace trawl::testing
