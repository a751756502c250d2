#include "coordinator/dashboard/assets.hpp"

#include <utility>

namespace trawl::dashboard {

std::optional<std::string_view> asset(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> files[] = {
#include "dashboard_page.inc"
  };
  for (const auto& [file, text] : files) {
    if (file == name) return text;
  }
  return std::nullopt;
}

}  // namespace trawl::dashboard
