#include "coordinator/import/sequence/plantuml_labels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/sequence/plantuml_arrow.hpp"
#include "coordinator/import/sequence/timing_text.hpp"

namespace trawl::sequence {
namespace {

std::optional<std::uint64_t> read_count(LineCursor& cursor) {
  if (cursor.accept("*")) return unbounded;
  cursor.skip_blanks();
  std::string digits;
  while (is_digit(cursor.at())) {
    digits += cursor.at();
    cursor.touch(digits.substr(digits.size() - 1));
  }
  if (digits.empty()) return std::nullopt;
  return literal_value(digits).value_or(INT64_MAX);
}

/// Where the constraint at the end of `label` starts. Braces also hold paths and JSON, so they count only
/// after a blank, and if they would be a constraint with the right names, or look like a mistyped one.
std::size_t constraint_start(const std::string& label) {
  const std::size_t open = label.rfind('{');
  if (!label.ends_with('}') || open == std::string::npos || (open > 0 && label[open - 1] != ' '))
    return std::string::npos;
  const std::string text = label.substr(open);
  if (std::ranges::none_of(text, is_digit) || text.find_first_of("\"':") != std::string::npos)
    return std::string::npos;
  const std::string inside = text.substr(1, text.size() - 2);
  if (resembles_timing(inside)) return open;
  std::vector<std::string> names;
  const TimingScope any{[&](const std::string& name) {
                          names.push_back(name);
                          return Span{absent, static_cast<Index>(1 + names.size())};
                        },
                        {0, 1},
                        0};
  const bool bare_number = literal_value(inside).has_value();
  const bool reads = !bare_number && read_timings(text, any, {}).fault.empty();
  // `{id = 5}` is data.
  const bool data = names.size() == 1 && names[0] != "d" && names[0] != "t" && names[0] != "duration";
  return reads && !data ? open : std::string::npos;
}

Index first_end(const Message& message) { return message.send == absent ? message.receive : message.send; }
Index last_end(const Message& message) { return message.receive == absent ? message.send : message.receive; }

}  // namespace

std::pair<std::uint64_t, std::uint64_t> rounds_in(std::string_view label) {
  const std::string lower = lower_case(label);
  LineCursor cursor(lower);
  if (!cursor.accept("(")) cursor.accept("[");
  const bool at_most = cursor.accept("up to") || cursor.accept("at most") || cursor.accept("max");
  const bool at_least = !at_most && cursor.accept("at least");
  const std::optional<std::uint64_t> first = read_count(cursor);
  std::optional<std::uint64_t> second = first;
  if (cursor.accept("..") || cursor.accept(",") || cursor.accept("-") || cursor.accept_word("to"))
    second = read_count(cursor);
  const bool ends = cursor.done() || cursor.accept(")") || cursor.accept("]") ||
                    cursor.accept_word("times") || cursor.accept_word("time") || cursor.accept_word("x") ||
                    cursor.accept_word("rounds") || cursor.accept_word("iterations") ||
                    cursor.accept_word("attempts") || cursor.accept_word("retries");
  if (!first || !second || !ends || first == unbounded) return {0, unbounded};
  return {at_most ? 0 : *first, at_least ? unbounded : *second};
}

bool TimedLabels::read_duration(std::string_view line, Position position) {
  LineCursor cursor(line);
  const std::optional<std::string> first = cursor.enclosed("{", "}");
  if (!first || !cursor.accept("<->")) return false;
  const std::optional<std::string> last = cursor.enclosed("{", "}");
  if (!last || (!cursor.accept(":") && !cursor.done())) return false;
  texts_.push_back({plain_text(cursor.rest()), position, absent, *first, *last});
  return true;
}

std::string TimedLabels::without_constraint(std::string label, Index message, Position position) {
  const std::size_t start = constraint_start(label);
  if (start == std::string::npos) return label;
  texts_.push_back({label.substr(start), position, message});
  return std::string(trimmed(std::string_view(label).substr(0, start)));
}

std::string TimedLabels::without_constraint(std::string label, Item& fragment, Diagram& diagram) {
  const std::size_t before = texts_.size();
  label = without_constraint(std::move(label), absent, fragment.position);
  if (texts_.size() > before) {
    fragment.first = diagram.add({.position = fragment.position});
    fragment.last = diagram.add({.position = fragment.position});
    texts_.back().marks = {fragment.first, fragment.last};
  }
  return label;
}

std::optional<Span> TimedLabels::instant_named(const Diagram& diagram, const std::string& name) const {
  const std::size_t dot = name.rfind('.');
  const std::string end = dot == std::string::npos ? "send" : name.substr(dot + 1);
  const auto anchor = anchors_.find(name.substr(0, dot));
  if (anchor == anchors_.end()) return std::nullopt;
  const Message& message = diagram.messages[anchor->second];
  if (end == "send" || end == "start") return Span{absent, first_end(message)};
  if (end == "receive" || end == "end") return Span{absent, last_end(message)};
  return std::nullopt;
}

void TimedLabels::add_timings(Diagram& diagram, const Sources& sources) const {
  for (const Text& text : texts_) {
    Span span = text.marks;
    if (text.message != absent) {
      span = {first_end(diagram.messages[text.message]), last_end(diagram.messages[text.message])};
    } else if (span.to == absent) {
      for (const std::string& name : {text.first, text.last}) {
        if (!anchors_.contains(name))
          sources.fail(text.position, fmt::format("no message has the anchor {{{}}}", name));
      }
      const auto [first, last] = std::minmax(anchors_.at(text.first), anchors_.at(text.last));
      span = {first_end(diagram.messages[first]), last_end(diagram.messages[last])};
      if (std::ranges::none_of(text.text, is_digit)) continue;  // A mere caption.
    }
    const TimingScope scope{[&](const std::string& name) { return instant_named(diagram, name); },
                            span.from == span.to ? Span{} : span, span.from};
    ReadTimings read = read_timings(text.text, scope, text.position);
    if (!read.fault.empty()) diagram.note_unread(sources, text.position, read.fault);
    diagram.timings.insert(diagram.timings.end(), read.timings.begin(), read.timings.end());
  }
}

}  // namespace trawl::sequence
