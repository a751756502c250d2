#include "coordinator/testing/timed_trace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/term/print.hpp"

namespace trawl::testing {
namespace {

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\') result += '\\';
    if (static_cast<unsigned char>(character) < ' ') {
      result += fmt::format("\\u{:04x}", static_cast<int>(character));
    } else {
      result += character;
    }
  }
  return result + '"';
}

/// The names of most models need no quotes.
std::string port_word(const std::string& name) {
  const auto is_odd = [](unsigned char character) {
    return character <= ' ' || character == '(' || character == '"' || character == ';';
  };
  return name.empty() || std::ranges::any_of(name, is_odd) ? in_quotes(name) : name;
}

}  // namespace

std::string log_value(const Field& field, Value constant) {
  if (field.sort == Sort::text) return in_quotes(text_of(constant));
  if (constant.is_small()) {
    const auto named = field.names.find(constant.as_small());
    if (named != field.names.end()) return named->second;
  }
  return to_string(constant, field.sort);
}

std::string log_line(const Port& port, const std::vector<std::string>& values) {
  const std::string head = fmt::format("{} {}", name_of(port.direction), port_word(port.name));
  std::vector<std::string> words = values;
  // The name of a class of numbers, such as `[1, 5..]`, would be read as an array.
  for (std::string& word : words) {
    if (word.starts_with('[') && word.find(',') != std::string::npos) word = in_quotes(word);
  }
  return words.empty() ? head : fmt::format("{}({})", head, fmt::join(words, ", "));
}

std::string to_log(const Interface& interface, const TimedTrace& trace,
                   const std::vector<std::string>& remarks) {
  std::string text;
  for (std::string remark : remarks) {
    std::ranges::replace_if(
        remark, [](char character) { return character == '\n' || character == '\r'; }, ' ');
    text += "# " + remark + "\n";
  }
  for (const TimedEvent& event : trace.events) {
    if (interface.timed) text += "delta = " + event.delay + "\n";
    text += log_line(interface.ports[event.port], event.values) + "\n";
  }
  if (interface.timed && trace.silence != "0") text += "delta = " + trace.silence + "\n";
  return text;
}

}  // namespace trawl::testing
