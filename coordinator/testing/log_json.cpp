#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <sstream>

#include "coordinator/export/words.hpp"
#include "coordinator/testing/log_syntax.hpp"

namespace trawl::testing {
namespace {

using Form = LogWord::Form;

constexpr std::size_t most_remarks = 1000;

/// It reads by events, which give a decimal as it is written and not as the nearest double.
class JsonSyntax final : public LogSyntax, public nlohmann::json_sax<nlohmann::json> {
 public:
  void parse(std::string_view line, LogRecord& record) override {
    if (!line.starts_with('{')) throw BadLog{"expected one JSON object on each line"};
    record_ = &record;
    depth_ = 0;
    other_keys_.clear();
    nlohmann::json::sax_parse(line, this);
    if (record.port.empty() && record.time.empty() && record.delay.empty())
      throw BadLog{"the object has no 'port', 'input', 'output', 'time' or 'delta'"};
    // An event under a key that is not known must not pass for a mere lapse of time.
    for (const std::string& name : other_keys_) {
      if (!record.port.empty()) {
        if (remarks_.size() < most_remarks) remarks_.insert(name);
      } else if (!remarks_.contains(name)) {
        throw BadLog{"the object has the unknown key '" + one_line(name) +
                     "', and no 'port', 'input' or 'output'"};
      }
    }
  }

  bool null() override { return part_ != LogPart::value || scalar("*", Form::bare); }
  bool boolean(bool value) override { return scalar(value ? "true" : "false", Form::bare); }
  bool number_integer(number_integer_t value) override { return scalar(std::to_string(value), Form::bare); }
  bool number_unsigned(number_unsigned_t value) override { return scalar(std::to_string(value), Form::bare); }
  bool number_float(number_float_t /*nearest*/, const string_t& text) override {
    return scalar(text, Form::bare);
  }
  bool string(string_t& text) override { return scalar(text, Form::quoted); }
  bool binary(binary_t& /*bytes*/) override { return false; }

  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool key(string_t& name) override {
    if (depth_ != 1) return true;
    part_ = part_named(name);
    rank_ = rank_of(name);
    if (part_ == LogPart::other) other_keys_.push_back(name);
    return true;
  }

  bool parse_error(std::size_t column, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    throw BadLog{"the line is not one JSON object: see column " + std::to_string(column)};
  }

 private:
  bool enter() {
    if (depth_++ == 1 && part_ != LogPart::value && part_ != LogPart::other)
      throw BadLog{"only 'values' may hold an array or an object"};
    return true;
  }
  bool leave() {
    --depth_;
    return true;
  }

  bool scalar(const std::string& text, Form form) {
    if (part_ == LogPart::value) add_value(*record_, {text, form, rank_});
    set_part(*record_, part_, trimmed(text));
    return true;
  }

  LogRecord* record_ = nullptr;
  LogPart part_ = LogPart::other;
  std::uint32_t rank_ = 0;
  std::size_t depth_ = 0;
  std::vector<std::string> other_keys_;
  /// Keys that are known to tell no event, as they have stood beside one.
  std::set<std::string> remarks_{"comment", "note"};
};

}  // namespace

std::unique_ptr<LogSyntax> json_syntax() { return std::make_unique<JsonSyntax>(); }

std::deque<JsonEvent> json_events(std::string_view first, LogLines& lines) {
  using Step = nlohmann::json::parse_event_t;
  std::uint64_t line = lines.number();
  std::string text(first);
  while (const auto more = lines.next()) {
    text.append("\n").append(*more);
    if (text.size() > max_source_bytes)
      throw BadLog{"this is too large for one JSON value; write JSON Lines"};
  }
  // Events are cut out as they are written, which keeps their lines and their decimals.
  std::istringstream in(text);
  std::deque<JsonEvent> events;
  const int event_depth = text.starts_with('[') ? 1 : 2;
  bool in_events = event_depth == 1;
  bool has_events = in_events;
  std::ptrdiff_t start = 0;
  const auto note = [&](int depth, Step step, const nlohmann::json& value) {
    if (depth == 1 && step == Step::key) in_events = value == "events";
    has_events |= in_events && depth == 1 && step == Step::array_start;
    if (!in_events || depth != event_depth || step == Step::array_end) return true;
    const std::ptrdiff_t end = in.tellg();
    if (step == Step::object_start) {
      line += std::count(text.begin() + start, text.begin() + end, '\n');
      start = end - 1;
      return true;
    }
    if (step != Step::object_end) throw BadLog{"each event must be a JSON object"};
    events.push_back({line, text.substr(start, end - start)});
    return false;
  };
  try {
    std::ignore = nlohmann::json::parse(in, note);
  } catch (const nlohmann::json::exception& error) {
    const std::string cause = error.what();
    throw BadLog{"this is no JSON: " + one_line(cause.substr(cause.find("] ") + 2))};
  }
  if (!has_events) throw BadLog{"the object has no array 'events'"};
  return events;
}

}  // namespace trawl::testing
