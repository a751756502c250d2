#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/source/text.hpp"
#include "coordinator/testing/interface.hpp"
#include "coordinator/testing/log_lines.hpp"

namespace trawl::testing {

/// A value as a log writes it.
struct LogWord {
  enum class Form : std::uint8_t {
    bare,
    quoted,      ///< Its escapes are undone.
    cell,        ///< Of a table, where quotes tell nothing.
    comma_cell,  ///< Likewise, between semicolons: a comma in a number is its decimal mark.
  };
  std::string text;
  Form form = Form::bare;
  /// The number in the name of its column or key.
  std::uint32_t rank = 0;
};

/// One entry of a log in any format: a time, an event, or both. What it lacks is empty.
struct LogRecord {
  std::string time;
  std::string delay;
  std::optional<Direction> direction;
  std::string port;
  std::vector<LogWord> values;
};

/// Fills a blank record from a line that is neither blank nor a comment. Throws BadLog.
class LogSyntax {
 public:
  virtual ~LogSyntax() = default;
  virtual void parse(std::string_view line, LogRecord& record) = 0;
};

std::unique_ptr<LogSyntax> offline_syntax();
/// A cell in quotes may go on in the next `lines`.
std::unique_ptr<LogSyntax> csv_syntax(LogLines& lines);
std::unique_ptr<LogSyntax> json_syntax();

struct JsonEvent {
  std::uint64_t line;
  std::string text;
};
/// The objects in a JSON array, or in the `events` of an object. `first` is the last that `lines` gave.
std::deque<JsonEvent> json_events(std::string_view first, LogLines& lines);

/// What a column of CSV or a key of JSON holds.
enum class LogPart : std::uint8_t { other, time, delay, direction, port, input, output, value };
LogPart part_named(std::string_view name);

/// Puts `text` where `part` belongs. Values are left to the caller.
void set_part(LogRecord& record, LogPart part, std::string_view text);

/// 2 for `v2`; 0 if `name` ends in no number.
std::uint32_t rank_of(std::string_view name);
/// Puts `word` after the values of its rank or a lower one.
void add_value(LogRecord& record, LogWord word);

/// Turns `1,5` in a cell into `1.5`. Throws BadLog if the comma could as well mark thousands.
void mend_decimal_comma(std::string& text, LogWord::Form form);

/// Appends the values in `1, "a b", {2, 3}`.
void split_values(std::string_view text, std::vector<LogWord>& values);

bool same_letters(std::string_view text, std::string_view lower_case);

}  // namespace trawl::testing
