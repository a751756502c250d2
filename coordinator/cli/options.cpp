#include "coordinator/cli/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "common/errors.hpp"

namespace trawl {
namespace {

using Units = std::map<std::string, double>;

/// Removes a number and its unit from the front of `text`, and returns their product.
std::optional<double> take_quantity(std::string_view& text, const Units& units) {
  if (text.empty() || !(std::isdigit(static_cast<unsigned char>(text[0])) || text[0] == '.')) return {};
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc{}) return {};
  text.remove_prefix(end - text.data());
  std::string unit;
  for (; !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])); text.remove_prefix(1)) {
    unit += static_cast<char>(std::tolower(static_cast<unsigned char>(text[0])));
  }
  const auto found = units.find(unit);
  if (found == units.end() || (unit.empty() && !text.empty())) return {};
  return number * found->second;
}

}  // namespace

void Options::text(const OptionName& name, std::string& target, Times times) {
  add(name, times, [&target](const std::string& text) {
    if (text.empty()) throw InputError("it is empty");
    target = text;
  });
}

void Options::texts(const OptionName& name, std::vector<std::string>& target) {
  add(name, Times::any, [&target](const std::string& text) { target.push_back(text); });
}

void Options::choice(const OptionName& name, std::string& target) {
  add(name, Times::optional, [&target, choices = name.placeholder](const std::string& text) {
    if (text.find('|') != std::string::npos ||
        fmt::format("|{}|", choices).find(fmt::format("|{}|", text)) == std::string::npos) {
      throw InputError(fmt::format("'{}' is none of {}", text, choices));
    }
    target = text;
  });
}

std::uint64_t parse_count(const std::string& text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number < least || number > most) {
    throw InputError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  }
  return number;
}

std::uint64_t parse_size(const std::string& text) {
  Units units{{"", 1}, {"b", 1}};
  double scale = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    scale *= 1024;
    units[prefix] = units[prefix + "b"] = units[prefix + "ib"] = scale;
  }
  std::string_view rest = text;
  const auto bytes = take_quantity(rest, units);
  if (!bytes || !rest.empty() || *bytes > std::ldexp(1, 62)) {
    throw InputError(fmt::format("'{}' is not a size such as 512M or 1.5G", text));
  }
  if (*bytes < 1 << 20) throw InputError(fmt::format("'{}' is less than 1M; add a unit: K, M, G or T", text));
  return static_cast<std::uint64_t>(*bytes);
}

double parse_duration(const std::string& text) {
  const Units units{{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  constexpr double ten_years = 3650 * 86400.0;
  double seconds = 0;
  std::string_view rest = text;
  do {
    const auto part = take_quantity(rest, units);
    if (!part) throw InputError(fmt::format("'{}' is not a duration such as 500ms, 90s, 10m or 1h30m", text));
    seconds += *part;
  } while (!rest.empty());
  if (seconds <= 0) throw InputError(fmt::format("'{}' is no time at all", text));
  return std::min(seconds, ten_years);
}

}  // namespace trawl
