#include "coordinator/import/sequence/plantuml_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace trawl::sequence {
namespace {

constexpr std::size_t max_includes = 1000;

bool is_word_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80; }

/// A comment in `/'` and `'/` starts a line or ends one.
std::vector<Line> uncommented_lines(const Sources& sources, FileId file) {
  std::vector<Line> lines;
  std::string_view text = sources[file].text;
  std::optional<Position> comment;
  bool continued = false;
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view whole = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(whole.size() + 1, text.size()));
    std::string_view line = trimmed(whole);
    if (!comment && line.starts_with("/'")) {
      comment = Position{file, number, 1};
      line.remove_prefix(2);
    }
    if (comment) {
      const std::size_t end = line.find("'/");
      if (end == std::string_view::npos) continue;
      line = trimmed(line.substr(end + 2));
      comment.reset();
    }
    if (line.ends_with("'/")) line = trimmed(line.substr(0, line.rfind("/'")));
    if (line.empty() || line.starts_with('\'')) {
      continued = false;
      continue;
    }
    if (!continued)
      lines.push_back({"", {file, number, static_cast<std::uint32_t>(line.data() - whole.data() + 1)}});
    continued = line.size() > 1 && line.ends_with('\\') && line[line.size() - 2] != '\\';
    lines.back().text += line.substr(0, line.size() - (continued ? 1 : 0));
  }
  if (comment) sources.fail(*comment, "this comment is never closed");
  return lines;
}

class Preprocessor {
 public:
  Preprocessor(Sources& sources, std::vector<std::string>& warnings)
      : sources_(sources), warnings_(warnings) {}

  std::vector<Line> run(FileId file, const std::vector<std::string>& defines) {
    for (const std::string& define : defines) {
      const std::size_t mark = define.find('=');
      macros_[define.substr(0, mark)] = mark == std::string::npos ? "" : define.substr(mark + 1);
    }
    read(file);
    if (!conditions_.empty()) sources_.fail(conditions_.back().position, "this condition has no '!endif'");
    return std::move(lines_);
  }

 private:
  struct Condition {
    bool holds = false;
    Position position;
  };

  void read(FileId file) {
    open_.push_back(file);
    for (Line& line : uncommented_lines(sources_, file)) {
      const bool active = std::ranges::all_of(conditions_, &Condition::holds);
      const bool frames = line.text.starts_with("@start") || line.text.starts_with("@end");
      if (line.text.starts_with('!') && directive(line, active)) continue;
      if (!active || (frames && open_.size() > 1)) continue;
      line.text = std::string(trimmed(substituted(line.text, line.position)));
      if (line.text.empty()) continue;
      lines_.push_back(std::move(line));
    }
    open_.pop_back();
  }

  std::string substituted(std::string_view text, Position position) {
    std::string result;
    for (std::size_t begin = 0; begin < text.size();) {
      std::size_t end = begin + 1;
      while (is_word_character(text[begin]) && end < text.size() && is_word_character(text[end])) ++end;
      const auto macro = macros_.find(text.substr(begin, end - begin));
      result += macro == macros_.end() ? text.substr(begin, end - begin) : std::string_view(macro->second);
      if (bytes_ + result.size() > max_source_bytes) sources_.fail(position, "the text grows too long here");
      begin = end;
    }
    bytes_ += result.size();
    return result;
  }

  /// False if the line is none, as may happen in a note.
  bool directive(const Line& line, bool active) {
    LineCursor cursor(std::string_view(line.text).substr(1));
    if (!is_word_character(cursor.at())) return false;
    const std::string name = cursor.word();
    if (name == "ifdef" || name == "ifndef") {
      if (conditions_.size() == max_nesting) sources_.fail(line.position, "conditions nest too deeply");
      conditions_.push_back({macros_.contains(cursor.word()) == (name == "ifdef"), line.position});
    } else if (name == "else" || name == "endif") {
      if (conditions_.empty())
        sources_.fail(line.position, fmt::format("'!{}' belongs to no condition", name));
      conditions_.back().holds = !conditions_.back().holds;
      if (name == "endif") conditions_.pop_back();
    } else if (active || name == "if") {
      carry_out(name, cursor, line.position);
    }
    return true;
  }

  void carry_out(const std::string& name, LineCursor& cursor, Position position) {
    if (name == "pragma" || name == "theme" || name == "log") return;
    if (name == "include" || name == "include_many" || name == "include_once" || name == "includeurl")
      return include(std::string(cursor.rest()), position, name != "include_many");
    if (name == "undef") {
      macros_.erase(cursor.word());
    } else if (name == "define") {
      const std::string macro = cursor.word();
      if (cursor.at() == '(') sources_.fail(position, "a macro with parameters is not supported");
      macros_[macro] = substituted(cursor.rest(), position);
    } else if (const bool replaces = cursor.accept("="); replaces || cursor.accept("?=")) {
      LineCursor quoted = cursor;
      const std::optional<std::string> text = quoted.enclosed("\"", "\"");
      if (replaces || !macros_.contains(name))
        macros_[name] = text && quoted.done() ? *text : substituted(cursor.rest(), position);
    } else {
      sources_.fail(position,
                    fmt::format("'!{}' is not supported; write it out with 'plantuml -preproc'", name));
    }
  }

  void include(const std::string& name, Position position, bool once) {
    if (name.starts_with('<') || name.find("://") != std::string::npos) {
      warnings_.push_back(
          sources_.diagnostic(position, "warning", "only local files are included; this one is left out"));
      return;
    }
    const auto folder = std::filesystem::path(sources_[position.file].path).parent_path();
    const std::string path = LineCursor(name).enclosed("\"", "\"").value_or(name);
    const std::optional<FileId> file = sources_.open((folder / path).lexically_normal());
    if (!file) sources_.fail(position, fmt::format("no such file: {}", path));
    if (std::ranges::count(open_, *file) > 0) sources_.fail(position, "this file includes itself");
    if (++includes_ > max_includes || open_.size() == max_nesting)
      sources_.fail(position,
                    fmt::format("more than {} includes, or {} in one another", max_includes, max_nesting));
    // Each diagram of the file includes afresh.
    const auto diagram =
        std::ranges::count_if(lines_, [](const Line& line) { return line.text.starts_with("@start"); });
    if (included_.insert({diagram, *file}).second || !once) read(*file);
  }

  Sources& sources_;
  std::vector<std::string>& warnings_;
  std::vector<Line> lines_;
  std::map<std::string, std::string, std::less<>> macros_;
  std::vector<Condition> conditions_;
  std::vector<FileId> open_;
  std::set<std::pair<std::ptrdiff_t, FileId>> included_;
  std::size_t includes_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::vector<Line> plantuml_lines(Sources& sources, FileId file, const std::vector<std::string>& defines,
                                 std::vector<std::string>& warnings) {
  return Preprocessor(sources, warnings).run(file, defines);
}

void LineCursor::skip_blanks() {
  while (at() == ' ' || at() == '\t') rest_.remove_prefix(1);
}

bool LineCursor::touch(std::string_view mark) {
  if (!rest_.starts_with(mark)) return false;
  rest_.remove_prefix(mark.size());
  return true;
}

bool LineCursor::accept(std::string_view mark) {
  if (!rest().starts_with(mark)) return false;
  skip_blanks();
  return touch(mark);
}

std::string LineCursor::word() {
  LineCursor ahead = *this;
  ahead.skip_blanks();
  std::size_t length = 0;
  while (is_word_character(ahead.at(length)) || ahead.at(length) == '.' || ahead.at(length) == '@') ++length;
  if (length > 0) rest_ = ahead.rest_.substr(length);
  return std::string(ahead.rest_.substr(0, length));
}

bool LineCursor::accept_word(std::string_view lower) {
  LineCursor ahead = *this;
  if (lower_case(ahead.word()) != lower) return false;
  *this = ahead;
  return true;
}

std::optional<std::string> LineCursor::enclosed(std::string_view open, std::string_view close) {
  LineCursor ahead = *this;
  if (!ahead.accept(open)) return std::nullopt;
  const std::size_t end = ahead.rest_.find(close);
  if (end == std::string_view::npos) return std::nullopt;
  rest_ = ahead.rest_.substr(end + close.size());
  return std::string(ahead.rest_.substr(0, end));
}

}  // namespace trawl::sequence
