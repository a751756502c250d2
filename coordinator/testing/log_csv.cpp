#include <algorithm>

#include "coordinator/testing/log_syntax.hpp"

namespace trawl::testing {
namespace {

class CsvSyntax final : public LogSyntax {
 public:
  explicit CsvSyntax(LogLines& lines) : lines_(lines) {}

  void parse(std::string_view line, LogRecord& record) override {
    const bool first = columns_.empty();
    if (first) separator_ = line[std::min(line.find_first_of(",;\t"), line.size() - 1)];
    if (separator_ != ';' && separator_ != '\t') separator_ = ',';
    split(line);
    if (first && read_header()) return;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const LogPart part = i < columns_.size() ? columns_[i] : LogPart::value;
      if (part == LogPart::value) {
        record.values.push_back({std::move(cells_[i]), LogWord::Form::cell});
      } else {
        // Where cells end in semicolons, decimals are written with commas.
        if (separator_ == ';' && (part == LogPart::time || part == LogPart::delay))
          std::ranges::replace(cells_[i], ',', '.');
        set_part(record, part, cells_[i]);
      }
    }
    while (!record.values.empty() && record.values.back().text.empty()) record.values.pop_back();
  }

 private:
  /// False if the first row is an entry.
  bool read_header() {
    for (const std::string& cell : cells_) columns_.push_back(part_named(cell));
    const auto has = [&](LogPart part) { return std::ranges::count(columns_, part) > 0; };
    const bool is_entry = cells_[0].empty() || (cells_[0][0] >= '0' && cells_[0][0] <= '9');
    if (!has(LogPart::port) && is_entry) {
      columns_ = {LogPart::time, LogPart::direction, LogPart::port};
      return false;
    }
    if (!has(LogPart::port) && !(has(LogPart::input) && has(LogPart::output)))
      throw BadLog{"the header has no column 'port'; a usual one is 'time,direction,port,values'"};
    if (!has(LogPart::value)) std::ranges::replace(columns_, LogPart::other, LogPart::value);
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
  char separator_ = ',';
  std::vector<LogPart> columns_;
  std::vector<std::string> cells_;
};

}  // namespace

std::unique_ptr<LogSyntax> csv_syntax(LogLines& lines) { return std::make_unique<CsvSyntax>(lines); }

}  // namespace trawl::testing
