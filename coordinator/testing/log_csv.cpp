#include <algorithm>
#include <array>

#include "coordinator/testing/log_syntax.hpp"

namespace trawl::testing {
namespace {

/// The most frequent outside quotes. Of equals the comma is last, since numbers may have one.
char separator_in(std::string_view line) {
  constexpr std::string_view marks = "\t;,";
  std::array<std::size_t, marks.size()> counts{};
  bool quoted = false;
  for (const char letter : line) {
    quoted ^= letter == '"';
    if (!quoted && marks.find(letter) != std::string_view::npos) ++counts.at(marks.find(letter));
  }
  const auto most = std::ranges::max_element(counts);
  return *most == 0 ? ',' : marks[most - counts.begin()];
}

class CsvSyntax final : public LogSyntax {
 public:
  explicit CsvSyntax(LogLines& lines) : lines_(lines) {}

  void parse(std::string_view line, LogRecord& record) override {
    if (!columns_.empty()) {
      split(line);
    } else if (!find_entries(line)) {
      return;
    }
    const LogWord::Form form = separator_ == ';' ? LogWord::Form::comma_cell : LogWord::Form::cell;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const Column column = i < columns_.size() ? columns_[i] : Column{LogPart::value, UINT32_MAX};
      if (column.part == LogPart::value) {
        add_value(record, {std::move(cells_[i]), form, column.rank});
      } else {
        if (column.part == LogPart::time || column.part == LogPart::delay) mend_time(cells_[i], form);
        set_part(record, column.part, cells_[i]);
      }
    }
    while (!record.values.empty() && record.values.back().text.empty()) record.values.pop_back();
  }

 private:
  struct Column {
    LogPart part;
    std::uint32_t rank = 0;
  };

  /// A date has its own rule for commas.
  static void mend_time(std::string& text, LogWord::Form form) {
    if (text.find(':') == std::string::npos) mend_decimal_comma(text, form);
  }

  /// Takes the header, and a title above it. True if there is no header, and the cells are an entry's.
  bool find_entries(std::string_view line) {
    constexpr int most_title_rows = 10;
    if (line.size() == 5 && line.starts_with("sep=")) {
      declared_ = line.back();
      return false;
    }
    if (is_header(line) || std::ranges::all_of(cells_, &std::string::empty)) return false;
    if (cells_[0].empty() || is_digit(cells_[0][0])) {
      columns_ = {{LogPart::time}, {LogPart::direction}, {LogPart::port}};
      return true;
    }
    for (int row = 0; row < most_title_rows; ++row) {
      const std::optional<std::string_view> next = lines_.next();
      if (next && is_header(*next)) return false;
    }
    throw BadLog{"the header has no column 'port'; a usual one is 'time,direction,port,values'"};
  }

  /// If so, it gives the columns.
  bool is_header(std::string_view line) {
    separator_ = declared_ != 0 ? declared_ : separator_in(line);
    split(line);
    for (const std::string_view cell : cells_) {
      const std::string_view name = trimmed(cell.substr(0, cell.find_first_of("([")));  // Without a unit.
      const LogPart part = part_named(name);
      columns_.push_back({part, part == LogPart::value ? rank_of(name) : 0});
    }
    const auto has = [&](LogPart part) { return std::ranges::count(columns_, part, &Column::part) > 0; };
    if (!has(LogPart::port) && !(has(LogPart::input) && has(LogPart::output))) {
      columns_.clear();
      return false;
    }
    if (has(LogPart::value)) return true;
    for (Column& column : columns_) {
      if (column.part == LogPart::other) column.part = LogPart::value;
    }
    return true;
  }

  void split(std::string_view line) {
    cells_.clear();
    for (bool more = true; more;) {
      std::string& cell = cells_.emplace_back();
      line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
      const bool quoted = line.starts_with('"');
      if (quoted) line = take_quoted(line.substr(1), cell);
      const std::size_t end = std::min(line.find(separator_), line.size());
      const std::string_view bare = trimmed(line.substr(0, end));
      if (quoted && !bare.empty()) throw BadLog{"a cell goes on after its closing quote"};
      cell += bare;
      more = end < line.size();
      line.remove_prefix(more ? end + 1 : end);
    }
  }

  /// Returns what follows the closing quote, which may be on a later line.
  std::string_view take_quoted(std::string_view rest, std::string& cell) {
    for (;;) {
      const std::size_t quote = rest.find('"');
      cell += rest.substr(0, quote);
      if (quote == std::string_view::npos) {
        const auto next = cell.size() <= LogLines::longest ? lines_.next() : std::nullopt;
        if (!next) throw BadLog{"a quote is not closed"};
        cell += '\n';
        rest = *next;
      } else if (rest.substr(quote).starts_with("\"\"")) {
        cell += '"';
        rest.remove_prefix(quote + 2);
      } else {
        return rest.substr(quote + 1);
      }
    }
  }

  LogLines& lines_;
  /// By a line `sep=;`.
  char declared_ = 0;
  char separator_ = 0;
  std::vector<Column> columns_;
  std::vector<std::string> cells_;
};

}  // namespace

std::unique_ptr<LogSyntax> csv_syntax(LogLines& lines) { return std::make_unique<CsvSyntax>(lines); }

}  // namespace trawl::testing
