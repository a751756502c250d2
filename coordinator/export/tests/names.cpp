#include "coordinator/export/tests/names.hpp"

#include <fmt/core.h>

#include <cctype>

namespace trawl::testing {

std::string Identifiers::make(const std::string& prefix, const std::string& name) {
  constexpr std::size_t longest = 80;
  std::string stem = prefix;
  for (const char character : name.substr(0, longest)) {
    if (std::isalnum(static_cast<unsigned char>(character)) != 0) {
      stem += character;
    } else if (!stem.ends_with('_')) {
      stem += '_';
    }
  }
  if (stem.ends_with('_')) stem += 'x';
  std::string identifier = stem;
  for (int copy = 2; !taken_.insert(identifier).second; ++copy) identifier = fmt::format("{}_{}", stem, copy);
  return identifier;
}

std::string test_name(std::size_t index) { return fmt::format("test_{:03}", index + 1); }

}  // namespace trawl::testing
