#include <fmt/core.h>

#include <cctype>

#include "common/source/limits.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/import/text_cursor.hpp"
#include "coordinator/workflow/settings.hpp"

namespace trawl::workflow {
namespace {

class Parser : TextCursor {
 public:
  using TextCursor::TextCursor;

  Setting whole() {
    skip_filling();
    if (peek() == '@') skip_header();
    Setting workflow = setting(0);
    if (!workflow.is_block || workflow.key != "workflow") fail(workflow.position, "expected 'workflow {'");
    if (!at_end()) fail(position(), "expected the end of the file");
    return workflow;
  }

 private:
  [[nodiscard]] bool sees_word() const {
    const auto byte = static_cast<unsigned char>(peek());
    // Curly quotes, dashes and the other marks from U+2000 on start with these two bytes.
    if (byte >= 0x80) return !sees(no_break_space) && !sees("\xE2\x80");
    return std::isalnum(byte) != 0 || std::string_view("_#.:$&@-+").find(peek()) != std::string::npos;
  }
  [[nodiscard]] bool sees_quote() const { return peek() == '"' || peek() == '\''; }

  void skip_filling() {
    for (skip_blanks_and_comments(); peek() == ';' || peek() == ','; skip_blanks_and_comments()) take();
  }

  void skip_header() {
    const std::size_t end = rest().find(':');
    if (end == std::string_view::npos) fail(position(), "this header does not end");
    take(end + 1);
    skip_filling();
  }

  std::string word() {
    std::string text;
    while (sees_word()) text += take();
    if (text.empty()) fail(position(), at_end() ? "the file ends too soon" : "expected a name or a value");
    skip_filling();
    return text;
  }

  std::string quoted() {
    const Position start = position();
    const char quote = take();
    std::string text;
    while (peek() != quote) {
      if (at_end()) fail(start, "this text does not end");
      text += take();
      if (text.back() != '\\') continue;
      // Any other backslash stays, as in a path of Windows or a label of Graphviz.
      const std::size_t escape = std::string_view("nt\\\"'").find(peek());
      if (escape == std::string::npos) continue;
      text.back() = "\n\t\\\"'"[escape];
      take();
    }
    take();
    skip_filling();
    return text;
  }

  std::string value() {
    if (sees_quote()) return quoted();
    if (peek() != '[' && peek() != '{' && peek() != '(' && !sees("${")) return word();
    const Position start = position();
    std::string text(take(peek() == '$' ? 1 : 0));
    int open = 0;
    do {
      if (at_end()) fail(start, "this bracket is not closed");
      const char character = take();
      text += character;
      open += (character == '[' || character == '{' || character == '(') -
              (character == ']' || character == '}' || character == ')');
    } while (open > 0);
    skip_filling();
    return text;
  }

  Setting setting(int depth) {
    Setting setting{.position = position()};
    check_nesting(depth, max_structure_nesting, "blocks", sources(), position());
    setting.written_key = word();
    setting.key = folded(setting.written_key.substr(setting.written_key[0] == '@'));
    if (depth == 0 && (setting.key == "form" || setting.key == "prototype")) {
      fail(setting.position,
           "this is the older FAVM syntax; trawl reads workflows that start with 'workflow {'");
    }
    if (peek() == '=') {
      take();
      skip_filling();
      setting.value = value();
      return setting;
    }
    if (sees_word()) word();
    if (sees_quote()) quoted();
    if (peek() != '{' && peek() != '[') {
      fail(setting.position,
           fmt::format("expected '=', '{{' or '[' after '{}'", one_line(setting.written_key)));
    }
    const char closer = take() == '{' ? '}' : ']';
    setting.is_block = true;
    for (skip_filling(); peek() != closer; setting.parts.push_back(this->setting(depth + 1))) {
      if (at_end()) fail(setting.position, fmt::format("this block lacks its '{}'", closer));
    }
    take();
    skip_filling();
    return setting;
  }
};

}  // namespace

Setting parse_workflow(const Sources& sources, FileId file) { return Parser(sources, file).whole(); }

}  // namespace trawl::workflow
