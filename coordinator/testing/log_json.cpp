#include <nlohmann/json.hpp>
#include <set>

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
    set_part(*record_, part_, text);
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

}  // namespace trawl::testing
