#include <fmt/core.h>

#include <cctype>

#include "common/source/limits.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/workflow/settings.hpp"

namespace trawl::workflow {
namespace {

class Parser {
 public:
  Parser(const Sources& sources, FileId file)
      : sources_(sources), text_(sources[file].text), at_{file, 1, 1} {}

  Setting whole() {
    skip_blanks();
    if (peek() == '@') skip_header();
    Setting workflow = setting(0);
    if (!workflow.is_block || workflow.key != "workflow")
      sources_.fail(workflow.position, "expected 'workflow {'");
    if (!at_end()) sources_.fail(at_, "expected the end of the file");
    return workflow;
  }

 private:
  [[nodiscard]] bool at_end() const { return offset_ == text_.size(); }
  [[nodiscard]] char peek() const { return at_end() ? '\0' : text_[offset_]; }
  [[nodiscard]] bool sees(std::string_view start) const { return text_.substr(offset_).starts_with(start); }
  [[nodiscard]] bool sees_word() const {
    const auto byte = static_cast<unsigned char>(peek());
    return std::isalnum(byte) != 0 || byte >= 0x80 ||
           std::string_view("_#.:$&@-+").find(peek()) != std::string::npos;
  }
  [[nodiscard]] bool sees_quote() const { return peek() == '"' || peek() == '\''; }

  char take() {
    const char character = text_[offset_++];
    at_.column = character == '\n' ? 1 : at_.column + 1;
    at_.line += character == '\n';
    return character;
  }

  void skip_past(std::string_view end, const char* what) {
    const Position start = at_;
    for (; !sees(end); take()) {
      if (at_end()) sources_.fail(start, fmt::format("this {} does not end", what));
    }
    for (std::size_t i = 0; i < end.size(); ++i) take();
  }

  void skip_blanks() {
    while (!at_end()) {
      if (sees("//")) {
        while (!at_end() && peek() != '\n') take();
      } else if (sees("/*")) {
        skip_past("*/", "comment");
      } else if (std::isspace(static_cast<unsigned char>(peek())) != 0 || peek() == ';' || peek() == ',') {
        take();
      } else {
        return;
      }
    }
  }

  void skip_header() {
    skip_past(":", "header");
    skip_blanks();
  }

  std::string word() {
    std::string text;
    while (sees_word()) text += take();
    if (text.empty()) sources_.fail(at_, at_end() ? "the file ends too soon" : "expected a name or a value");
    skip_blanks();
    return text;
  }

  std::string quoted() {
    const Position start = at_;
    const char quote = take();
    std::string text;
    while (peek() != quote) {
      if (at_end()) sources_.fail(start, "this text does not end");
      text += take();
      if (text.back() != '\\' || at_end()) continue;
      // Any other backslash stays, as in a path of Windows or a label of Graphviz.
      const std::size_t escape = std::string_view("nt\\\"'").find(peek());
      if (escape == std::string::npos) continue;
      text.back() = "\n\t\\\"'"[escape];
      take();
    }
    take();
    skip_blanks();
    return text;
  }

  std::string value() {
    if (sees_quote()) return quoted();
    if (peek() != '[' && peek() != '{' && peek() != '(' && !sees("${")) return word();
    const Position start = at_;
    const std::size_t first = offset_;
    if (peek() == '$') take();
    int open = 0;
    do {
      if (at_end()) sources_.fail(start, "this bracket is not closed");
      const char character = take();
      open += (character == '[' || character == '{' || character == '(') -
              (character == ']' || character == '}' || character == ')');
    } while (open > 0);
    std::string text(text_.substr(first, offset_ - first));
    skip_blanks();
    return text;
  }

  Setting setting(int depth) {
    Setting setting{.position = at_};
    check_nesting(depth, max_structure_nesting, "blocks", sources_, at_);
    setting.written_key = word();
    setting.key = folded(setting.written_key.substr(setting.written_key[0] == '@'));
    if (depth == 0 && (setting.key == "form" || setting.key == "prototype")) {
      sources_.fail(setting.position,
                    "this is the older FAVM syntax; trawl reads workflows that start with 'workflow {'");
    }
    if (peek() == '=') {
      take();
      skip_blanks();
      setting.value = value();
      return setting;
    }
    if (sees_word()) word();
    if (sees_quote()) quoted();
    if (peek() != '{' && peek() != '[') {
      sources_.fail(setting.position,
                    fmt::format("expected '=', '{{' or '[' after '{}'", one_line(setting.written_key)));
    }
    const char closer = take() == '{' ? '}' : ']';
    setting.is_block = true;
    for (skip_blanks(); peek() != closer; setting.parts.push_back(this->setting(depth + 1))) {
      if (at_end()) sources_.fail(setting.position, fmt::format("this block lacks its '{}'", closer));
    }
    take();
    skip_blanks();
    return setting;
  }

  const Sources& sources_;
  std::string_view text_;
  std::size_t offset_ = 0;
  Position at_;
};

}  // namespace

Setting parse_workflow(const Sources& sources, FileId file) { return Parser(sources, file).whole(); }

}  // namespace trawl::workflow
