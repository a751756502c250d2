#include "coordinator/testing/log_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/source/files.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/testing/log_values.hpp"

namespace trawl::testing {
namespace {

std::string format_by_name(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".csv" || extension == ".tsv") return "csv";
  return extension == ".jsonl" || extension == ".ndjson" ? "jsonl" : "";
}

/// A row may start with what a spreadsheet has for a failed formula, such as `#N/A` or `#DIV/0!`.
bool is_comment(std::string_view line, bool in_table) {
  if (!line.starts_with('#')) return line.starts_with("//");
  const std::size_t end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?", 1);
  const bool is_cell = end != std::string_view::npos && end > 2 && !is_digit(line[1]) &&
                       std::string_view(",;\t").find(line[end]) != std::string_view::npos;
  return !(in_table && is_cell);
}

std::string format_by_line(std::string_view line) {
  if (line == "{" || line.starts_with('[')) return "json";
  if (line.starts_with('{')) return "jsonl";
  if (line.starts_with("sep=") || line.starts_with('"')) return "csv";
  const LogPart first = part_named(line.substr(0, line.find('\t')));
  const bool heads_table = first == LogPart::time || first == LogPart::delay || first == LogPart::port;
  if (heads_table && line.find('=') == std::string_view::npos) return "csv";
  const std::size_t mark = line.find_first_of(",;=?!(");
  return mark < line.size() - 1 && (line[mark] == ',' || line[mark] == ';') && !line.starts_with("TRACE") &&
                 line.substr(0, mark).find("put ") == std::string_view::npos
             ? "csv"
             : "log";
}

}  // namespace

LogReader::LogReader(const std::string& path, const PortNames& ports, const LogOptions& options,
                     bool needs_times)
    : lines_(path),
      ports_(ports),
      format_(options.format.empty() ? format_by_name(path) : options.format),
      needs_times_(needs_times),
      start_is_default_(options.start.empty()) {
  read_number(options.time_scale, scale_);
  if (options.start != "first") now_.emplace();
  if (now_ && !start_is_default_ && !read_number(options.start, *now_)) read_date(options.start, *now_);
}

void LogReader::choose_syntax(std::string_view line) {
  if (format_.empty()) format_ = format_by_line(line);
  if (format_ == "log") {
    syntax_ = offline_syntax();
    needs_times_ = false;
  } else {
    syntax_ = format_ == "csv" ? csv_syntax(lines_) : json_syntax();
  }
  if (format_ != "json") return;
  events_ = json_events(line, lines_);
  events_.emplace_front();  // It stands for the line that has just been read.
}

std::optional<std::string_view> LogReader::next_entry() {
  if (syntax_ && format_ == "json") {
    if (!events_.empty()) events_.pop_front();
  } else {
    line_ = lines_.number() + 1;
    const std::optional<std::string_view> line = lines_.next();
    // More likely an export has failed than that nothing was to be recorded.
    if (!line && blank_ && !format_.empty() && format_ != "log")
      throw BadLog{"the log is empty; if nothing happened, give it an entry with only a time"};
    return line;
  }
  if (events_.empty()) return std::nullopt;
  line_ = events_.front().line;
  return events_.front().text;
}

bool LogReader::read_record() {
  for (;;) {
    const std::optional<std::string_view> whole = next_entry();
    if (!whole) return false;
    const std::string_view line = trimmed(*whole);
    blank_ = blank_ && line.empty();
    if (line.empty() || is_comment(line, syntax_ && format_ == "csv")) continue;
    if (!syntax_) {
      choose_syntax(line);
      if (format_ == "json") continue;
    }
    text_ = line;
    record_.time.clear();
    record_.delay.clear();
    record_.direction.reset();
    record_.port.clear();
    record_.values.clear();
    // A tab may end an empty cell.
    syntax_->parse(format_ == "csv" ? *whole : line, record_);
    return true;
  }
}

void LogReader::read_time(mpq_class& step) {
  if (!read_number(record_.time, step)) {
    if (!read_date(record_.time, step))
      throw BadLog{fmt::format("the time '{}' is neither a number nor a date", one_line(record_.time))};
    if (start_is_default_ && *now_ == 0) now_.reset();
  }
  if (!now_) now_ = step;
  step -= *now_;
  if (step < 0) {
    throw BadLog{fmt::format("time runs backwards: {} comes after a time that is later by {:g}",
                             one_line(record_.time), -step.get_d())};
  }
}

// A time outranks a delay beside it.
void LogReader::pass_time(mpq_class& delay) {
  if (!record_.delay.empty()) {
    if (!read_number(record_.delay, step_))
      throw BadLog{fmt::format("the delay '{}' is not a number", one_line(record_.delay))};
    if (step_ < 0) throw BadLog{"time runs backwards: the delay is negative"};
  }
  if (!record_.time.empty()) read_time(step_);
  if (now_) *now_ += step_;
  if (scale_ != 1) step_ *= scale_;
  delay += step_;
}

void LogReader::read_values(const Port& port, conformance::Observation& observation) {
  std::vector<LogWord>& words = record_.values;
  const std::vector<Field>& fields = port.fields;
  if (format_ == "csv") {
    const auto is_text = [&](std::size_t index) {
      return index < fields.size() && fields[index].sort == Sort::text;
    };
    // In a table with a column for each port's values, the others are empty.
    if (words.size() > fields.size())
      std::erase_if(words, [](const LogWord& word) { return word.text.empty(); });
    if (words.size() == 1 && fields.size() > 1 && words[0].text.find(',') != std::string::npos)
      split_values(std::exchange(words, {})[0].text, words);
    while (is_text(words.size())) words.push_back({"", LogWord::Form::cell});
  }
  if (words.size() != fields.size())
    throw BadLog{
        fmt::format("'{}' takes {}, not {}", record_.port, counted(fields.size(), "value"), words.size())};
  observation.values.resize(words.size());
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (fields[i].sort != Sort::text && fields[i].names.empty())
      mend_decimal_comma(words[i].text, words[i].form);
    if (fields[i].sort == Sort::text && !is_utf8(words[i].text))
      throw BadLog{fmt::format("value {} of '{}' must be saved as UTF-8", i + 1, record_.port)};
    if (read_value(words[i], fields[i], observation.values[i])) continue;
    throw BadLog{fmt::format("value {} of '{}' must be {}, not '{}'", i + 1, record_.port,
                             type_text(fields[i]), one_line(words[i].text))};
  }
}

// Where ports of one name differ in their fields, the values tell which it may be.
void LogReader::read_event(const PortNames::Meaning& meaning, conformance::Observation& observation) {
  if (meaning.size() == 1) {
    if (meaning[0].idle) record_.values.clear();
    read_values(*meaning[0].port, observation);
    observation.events = meaning[0].events;
    return;
  }
  const std::vector<LogWord> words = record_.values;
  std::vector<std::string> complaints;
  for (std::size_t tried = 0; tried < meaning.size(); ++tried) {
    conformance::Observation reading;
    record_.values = words;
    try {
      read_values(*meaning[tried].port, reading);
    } catch (const BadLog& error) {
      complaints.push_back(error.cause);
      continue;
    }
    if (complaints.size() < tried && reading.values != observation.values) {
      throw BadLog{fmt::format("the ports called '{}' read these values differently; name one, as in '{}'",
                               record_.port, meaning[tried].port->name)};
    }
    observation.values = std::move(reading.values);
    std::ranges::copy(meaning[tried].events, std::back_inserter(observation.events));
  }
  if (complaints.size() == meaning.size()) throw BadLog{complaints[0]};
}

void LogReader::next(conformance::Observation& observation) {
  observation.delay = 0;
  observation.events.clear();
  observation.line = line_;
  observation.text = text_;
  while (observation.is_end() && read_record()) {
    const bool has_time = !record_.time.empty() || !record_.delay.empty();
    if (has_time) pass_time(observation.delay);
    needs_times_ = needs_times_ && !has_time;
    observation.line = line_;
    observation.text = text_;
    if (record_.port.empty()) {
      if (record_.direction || !record_.values.empty()) throw BadLog{"the port is missing"};
      continue;
    }
    if (needs_times_) throw BadLog{"the model is timed, and the log gives no 'time' or 'delta'"};
    read_event(ports_.find(record_.port, record_.direction), observation);
  }
  ended_ = observation.is_end();
}

void LogReader::skip_rest() {
  for (conformance::Observation unused; !ended_;) next(unused);
}

}  // namespace trawl::testing
