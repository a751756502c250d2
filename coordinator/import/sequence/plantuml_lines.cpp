#include "coordinator/import/sequence/plantuml_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "common/source/files.hpp"
#include "common/source/limits.hpp"
#include "coordinator/import/sequence/plantuml_expression.hpp"

namespace trawl::sequence {
namespace {

constexpr std::size_t max_called_lines = 1'000'000;

/// PlantUML takes a no-break space for a blank, and curly quotes for straight ones.
std::string plain(std::string_view text) {
  return replace_all(replace_all(replace_all(text, no_break_space, " "), "\u201C", "\""), "\u201D", "\"");
}

/// A comment in `/'` and `'/` starts a line or ends one.
std::vector<Line> uncommented_lines(const Sources& sources, FileId file) {
  std::vector<Line> lines;
  const std::string all = plain(sources[file].text);
  std::string_view text = all;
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
  Preprocessor(Sources& sources, Diagram& remarks) : sources_(sources), remarks_(remarks) {}

  std::vector<Line> run(FileId file, const std::vector<std::string>& defines) {
    for (const std::string& define : defines) {
      const std::size_t mark = define.find('=');
      values_[define.substr(0, mark)] = mark == std::string::npos ? "" : define.substr(mark + 1);
    }
    read(file);
    // PlantUML lets a condition stay open, and one that holds has hidden nothing.
    for (const Condition& open : conditions_) {
      if (!open.holds) sources_.fail(open.position, "this condition has no '!endif'");
    }
    return std::move(lines_);
  }

 private:
  struct Condition {
    bool holds = false;
    /// One of its branches has held, or none may.
    bool settled = false;
    Position position;
  };
  struct Parameter {
    std::string name;
    std::optional<std::string> otherwise;
  };
  /// A procedure, a function, or a definition with parameters or several lines.
  struct Macro {
    std::vector<Parameter> parameters;
    std::vector<Line> body;
    /// Its arguments are expressions, and not plain text.
    bool evaluates = false;
    /// Quotes round an argument are dropped.
    bool unquotes = false;
  };

  void read(FileId file) {
    open_.push_back(file);
    process(uncommented_lines(sources_, file));
    open_.pop_back();
  }

  void process(std::span<const Line> lines) {
    while (!lines.empty() && !returned_) {
      const Line& line = lines.front();
      lines = lines.subspan(1);
      const bool active = std::ranges::all_of(conditions_, &Condition::holds);
      const bool frames = line.text.starts_with("@start") || line.text.starts_with("@end");
      if (line.text.starts_with('!') && directive(line, active, lines)) continue;
      if (!active || (frames && open_.size() > 1)) continue;
      const std::string text = substituted(line.text, line.position);
      for (std::string_view rest = text; !rest.empty();) {
        const std::string_view one = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(one.size() + 1, rest.size()));
        if (!trimmed(one).empty()) lines_.push_back({std::string(trimmed(one)), line.position});
      }
    }
  }

  void spend(std::size_t bytes, Position position) {
    bytes_ += bytes;
    if (bytes_ > max_source_bytes) sources_.fail(position, "the text grows too long here");
  }

  std::string substituted(std::string_view text, Position position) {
    std::string result;
    for (LineCursor cursor(trimmed(text)); cursor.at() != '\0' || !cursor.done();) {
      std::string word(1, cursor.at());
      while (is_word_character(word[0]) && is_word_character(cursor.at(word.size())))
        word += cursor.at(word.size());
      cursor.touch(word);
      const std::optional<std::string> value = value_of(word, cursor, position);
      spend(value.value_or(word).size(), position);
      result += value.value_or(word);
    }
    return result;
  }

  /// Empty if `name` is not defined. Takes the arguments of a macro from the cursor.
  std::optional<std::string> value_of(const std::string& name, LineCursor& cursor, Position position) {
    if (const auto overloads = macros_.find(name); overloads != macros_.end()) {
      spend(cursor.rest().size(), position);  // Its arguments may be sought that far.
      LineCursor ahead = cursor;
      const auto arguments = read_arguments(ahead).value_or(std::vector<std::string>{});
      const auto fits = [&](const Macro& macro) {
        return arguments.size() == macro.parameters.size() ||
               (arguments.size() < macro.parameters.size() && macro.parameters[arguments.size()].otherwise);
      };
      const auto macro = std::ranges::find_if(overloads->second, fits);
      if (macro != overloads->second.end() && (cursor.at() == '(' || !macro->unquotes)) {
        cursor = ahead;
        return call(*macro, arguments, position);
      }
    }
    const auto value = values_.find(name);
    return value == values_.end() ? std::nullopt : std::optional(value->second);
  }

  std::optional<std::string> evaluate(std::string_view text, Position position) {
    return evaluated(text, [&](LineCursor& cursor) {
      const bool built_in = cursor.accept("%");
      const std::string name = cursor.word();
      std::string value =
          built_in ? ask(name, cursor, position) : value_of(name, cursor, position).value_or(name);
      spend(value.size(), position);
      return value;
    });
  }

  std::string require(std::string_view text, Position position) {
    const std::optional<std::string> value = evaluate(text, position);
    if (!value)
      sources_.fail(position, "this expression is not supported; write it out with 'plantuml -preproc'");
    return *value;
  }

  /// One of PlantUML's own functions.
  std::string ask(const std::string& name, LineCursor& cursor, Position position) {
    const auto arguments = read_arguments(cursor).value_or(std::vector<std::string>{});
    if (name == "true" || name == "false") return name == "true" ? "1" : "0";
    // These only decorate, so their names will do.
    for (const char* ornament :
         {"date", "filename", "version", "darken", "lighten", "reverse_color", "hsl_color"}) {
      if (name == ornament) return name;
    }
    if (name == "newline") return "\\n";
    const bool tests = name == "not" || name == "variable_exists" || name == "function_exists";
    if (!tests || arguments.size() != 1) refuse('%' + name, position);
    const Nesting nesting(depth_, sources_, position, "macros");
    const std::string argument = require(arguments[0], position);
    const bool holds = name == "not" ? !is_true(argument) : is_defined(argument);
    return holds ? "1" : "0";
  }

  [[nodiscard]] bool is_defined(const std::string& name) const {
    return values_.contains(name) || macros_.contains(name);
  }

  [[noreturn]] void refuse(const std::string& what, Position position) const {
    sources_.fail(position,
                  fmt::format("'{}' is not supported; write it out with 'plantuml -preproc'", what));
  }

  /// What a function returns, or else the macro's lines. It is a copy, since its body may define it again.
  std::string call(Macro macro, const std::vector<std::string>& arguments, Position position) {
    const Nesting nesting(depth_, sources_, position, "macros");
    called_lines_ += macro.body.size() + 1;
    if (called_lines_ > max_called_lines) sources_.fail(position, "the text grows too long here");
    std::map<std::string, std::optional<std::string>> swapped;
    for (std::size_t i = 0; Parameter & parameter : macro.parameters) {
      const std::string text = i < arguments.size() ? arguments[i++] : parameter.otherwise.value_or("");
      const bool evaluates = macro.evaluates || (macro.unquotes && text.starts_with('"'));
      std::optional<std::string>& value = swapped[std::move(parameter.name)];
      if (evaluates) value = evaluate(text, position);
      if (!value) value = substituted(text, position);
    }
    swap_values(swapped);
    const std::size_t first = lines_.size();
    const std::size_t conditions = conditions_.size();
    process(macro.body);
    std::string result = std::exchange(returned_, std::nullopt).value_or("");
    for (std::size_t i = first; i < lines_.size(); ++i) result += (i > first ? "\n" : "") + lines_[i].text;
    lines_.resize(first);
    conditions_.resize(conditions);
    swap_values(swapped);
    return result;
  }

  void swap_values(std::map<std::string, std::optional<std::string>>& others) {
    for (auto& [name, other] : others) {
      auto own = values_.extract(name);
      if (other) values_[name] = std::move(*other);
      other = own ? std::optional(std::move(own.mapped())) : std::nullopt;
    }
  }

  /// False if the line is none, as may happen in a note. A definition takes its body from `rest`.
  bool directive(const Line& line, bool active, std::span<const Line>& rest) {
    LineCursor cursor(std::string_view(line.text).substr(1));
    if (!is_word_character(cursor.at())) return false;
    std::string name = cursor.word();
    if (condition(name, cursor, active, line.position)) return true;
    const bool plain = name == "unquoted";
    if (plain || name == "local" || name == "global") name = cursor.word();
    if (!active) return true;
    LineCursor ahead = cursor;
    const bool has_parameters = !ahead.word().empty() && ahead.at() == '(';
    if (name == "procedure" || name == "function" || name == "definelong" ||
        (name == "define" && has_parameters)) {
      const bool modern = !name.starts_with("define");
      define({.evaluates = modern && !plain, .unquotes = modern}, name, cursor, line.position, rest);
    } else {
      carry_out(name, cursor, line.position);
    }
    return true;
  }

  bool condition(const std::string& name, LineCursor& cursor, bool active, Position position) {
    if (name == "if" || name == "ifdef" || name == "ifndef") {
      check_nesting(conditions_.size() + 1, max_code_nesting, "conditions", sources_, position);
      const bool holds = active && (name == "if" ? is_true(require(cursor.rest(), position))
                                                 : is_defined(cursor.word()) == (name == "ifdef"));
      if (active && name != "if" && !cursor.done()) refuse('!' + name + " of several names", position);
      conditions_.push_back({holds, holds || !active, position});
      return true;
    }
    if (name != "else" && name != "elseif" && name != "endif") return false;
    if (conditions_.empty()) sources_.fail(position, fmt::format("'!{}' belongs to no condition", name));
    Condition open = conditions_.back();
    conditions_.pop_back();
    if (name == "endif") return true;
    open.holds = !open.settled && (name == "else" || is_true(require(cursor.rest(), position)));
    open.settled |= open.holds;
    conditions_.push_back(open);
    return true;
  }

  void define(Macro macro, const std::string& kind, LineCursor& cursor, Position position,
              std::span<const Line>& rest) {
    const std::string name = cursor.word();
    cursor.skip_blanks();
    for (const std::string& text : read_arguments(cursor).value_or(std::vector<std::string>{})) {
      LineCursor parameter(text);
      macro.parameters.push_back({parameter.word()});
      if (parameter.accept("=")) macro.parameters.back().otherwise = parameter.rest();
    }
    if (kind == "define" || !cursor.done()) {
      macro.body.push_back({std::string(cursor.rest()), position});
    } else {
      const auto end = std::ranges::find_if(rest, [&](const Line& line) {
        return line.text.starts_with("!end" + kind) || line.text.starts_with("!end " + kind);
      });
      if (end == rest.end()) sources_.fail(position, fmt::format("'!end{}' is missing after this", kind));
      macro.body.assign(rest.begin(), end);
      rest = {end + 1, rest.end()};
    }
    std::vector<Macro>& overloads = macros_[name];
    check_count(overloads.size() + 1, max_list_length, "definitions of one macro", sources_, position);
    overloads.insert(overloads.begin(), std::move(macro));
  }

  void carry_out(const std::string& name, LineCursor& cursor, Position position) {
    for (const char* idle : {"pragma", "theme", "log", "startsub", "endsub", "option"}) {
      if (name == idle) return;
    }
    if (name == "include" || name == "include_many" || name == "include_once" || name == "includeurl")
      return include(substituted(cursor.rest(), position), position, name != "include_many");
    if (name == "undef") {
      const std::string undefined = cursor.word();
      values_.erase(undefined);
      macros_.erase(undefined);
    } else if (name == "define") {
      const std::string defined = cursor.word();
      values_[defined] = substituted(cursor.rest(), position);
    } else if (name == "return" && depth_ > 0) {
      returned_ = require(cursor.rest(), position);
    } else if (const bool replaces = cursor.accept("="); replaces || cursor.accept("?=")) {
      if (!replaces && values_.contains(name)) return;
      const std::optional<std::string> value = evaluate(cursor.rest(), position);
      values_[name] = value ? *value : substituted(cursor.rest(), position);
    } else {
      refuse('!' + name, position);
    }
  }

  void include(const std::string& name, Position position, bool once) {
    if (name.starts_with('<') || name.find("://") != std::string::npos) {
      constexpr const char* left_out = "only local files are included; this one is left out";
      // PlantUML's own library holds pictures and macros, and a macro that is used but unknown is refused.
      if (name.starts_with('<'))
        return remarks_.warnings.push_back(sources_.diagnostic(position, "warning", left_out));
      remarks_.note_unknown(sources_, {position, "the '!include'"}, left_out);
      return;
    }
    const std::string path = LineCursor(name).enclosed("\"", "\"").value_or(name);
    const FileId file = open_file(sources_, path_beside(sources_, position, path), position);
    if (std::ranges::count(open_, file) > 0) sources_.fail(position, "this file includes itself");
    check_count(++includes_, max_list_length, "files are included", sources_, position);
    check_nesting(open_.size(), max_structure_nesting, "includes", sources_, position);
    // Each diagram of the file includes afresh.
    const auto diagram =
        std::ranges::count_if(lines_, [](const Line& line) { return line.text.starts_with("@start"); });
    if (included_.insert({diagram, file}).second || !once) read(file);
  }

  Sources& sources_;
  Diagram& remarks_;
  std::vector<Line> lines_;
  std::map<std::string, std::string> values_;
  /// The latest of each name first.
  std::map<std::string, std::vector<Macro>> macros_;
  /// Set from a `!return` to the end of its function.
  std::optional<std::string> returned_;
  std::uint32_t depth_ = 0;
  std::size_t called_lines_ = 0;
  std::vector<Condition> conditions_;
  std::vector<FileId> open_;
  std::set<std::pair<std::ptrdiff_t, FileId>> included_;
  std::size_t includes_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::vector<Line> plantuml_lines(Sources& sources, FileId file, const std::vector<std::string>& defines,
                                 Diagram& remarks) {
  return Preprocessor(sources, remarks).run(file, defines);
}

}  // namespace trawl::sequence
