#include "common/model/cell_name.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl {

std::string cell_name(const Variable& variable, std::uint32_t cell) {
  std::string name = variable.name;
  std::size_t from = 0;
  std::uint32_t stride = variable.cells();
  for (const std::uint32_t extent : variable.dimensions) {
    stride /= extent;
    from = std::min(name.find("[]", from), name.size());
    name.replace(from, 2, fmt::format("[{}]", cell / stride % extent));
  }
  return name;
}

}  // namespace trawl
