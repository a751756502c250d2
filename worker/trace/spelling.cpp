#include "worker/trace/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/term/print.hpp"

namespace trawl {
namespace {

std::string converted(const Model& model, const Event& event, std::size_t index, Value value,
                      char conversion) {
  if (conversion == 's' && value.is_constant() && value.sort() == Sort::text)
    return std::string(text_of(value));
  if (!value.is_small()) return to_string(value, value.sort());
  const auto as_unsigned = static_cast<std::uint32_t>(value.as_small());
  switch (conversion) {
    case 'c': return {static_cast<char>(as_unsigned)};
    case 'u': return std::to_string(value.as_small() < 0 ? as_unsigned : value.as_small());
    case 'o': return fmt::format("{:o}", as_unsigned);
    case 'x': return fmt::format("{:x}", as_unsigned);
    case 'X': return fmt::format("{:X}", as_unsigned);
    case 'e':
    case 's': return spelled(model, value, Sort::integer, enumeration_of(event, index));
    default: return std::to_string(value.as_small());
  }
}

/// `flags` is what stands between the percent sign and the conversion.
std::string padded(std::string text, std::string_view flags) {
  constexpr std::size_t max_width = 200;
  const bool left = flags.starts_with('-');
  flags.remove_prefix(left);
  std::size_t width = 0;
  std::from_chars(flags.data(), flags.data() + flags.size(), width);
  const std::size_t missing = std::min(width, max_width) - std::min({width, max_width, text.size()});
  if (left) return text.append(missing, ' ');
  return flags.starts_with('0') ? text.insert(text.starts_with('-'), missing, '0')
                                : text.insert(0, missing, ' ');
}

}  // namespace

std::string spelled(const Model& model, Value value, Sort sort, EnumId enumeration) {
  if (enumeration != none<EnumId> && value.is_small()) {
    const auto& names = model.enumerations[enumeration].names;
    if (const auto found = names.find(value.as_small()); found != names.end()) return found->second;
  }
  return to_string(value, sort);
}

EnumId enumeration_of(const Event& event, std::size_t index) {
  return index < event.enumerations.size() ? event.enumerations[index] : none<EnumId>;
}

std::string printed(const Model& model, const Event& event, std::span<const Value> values) {
  const std::string_view format = event.name;
  std::string text;
  std::size_t next = 0;
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::size_t end = format[at] == '%' ? format.find_first_not_of("-+ #.0123456789lh", at + 1) : at;
    if (end == at || end == std::string::npos || (format[end] != '%' && next == values.size())) {
      text += format[at];
      continue;
    }
    if (format[end] == '%') {
      text += '%';
    } else {
      text += padded(converted(model, event, next, values[next], format[end]),
                     format.substr(at + 1, end - at - 1));
      ++next;
    }
    at = end;
  }
  return text;
}

}  // namespace trawl
