#include "coordinator/import/sequence/plantuml_arrow.hpp"

#include <algorithm>

namespace trawl::sequence {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

bool take_head(LineCursor& cursor, std::string_view point) {
  for (const std::string_view head : {point, std::string_view("/"), std::string_view("\\")}) {
    if (!cursor.touch(head)) continue;
    cursor.touch(head);
    return true;
  }
  return false;
}

struct Shaft {
  bool points_left = false;
  bool points_right = false;
  bool crossed_left = false;
  bool crossed_right = false;
  bool dotted = false;
  bool hidden = false;
};

/// From the circle or cross at one end to that at the other.
std::optional<Shaft> read_shaft(LineCursor& cursor) {
  Shaft shaft;
  cursor.skip_blanks();
  if (cursor.at() == '(') cursor.enclosed("(", ")");
  shaft.crossed_left = cursor.touch("x");
  cursor.touch("o");
  shaft.points_left = take_head(cursor, "<");
  cursor.touch("_");
  int dashes = 0;
  while (cursor.touch("-")) ++dashes;
  if (cursor.at() == '[') shaft.hidden = cursor.enclosed("[", "]") == "hidden";
  while (cursor.touch("-")) ++dashes;
  if (cursor.at() == '_' && cursor.at(1) == '>') cursor.touch("_");
  shaft.points_right = take_head(cursor, ">");
  const char after = cursor.at(1);
  if (is_blank(after) || after == ']' || after == ':' || after == '\0') {
    shaft.crossed_right = cursor.touch("x");
    cursor.touch("o");
  }
  if (cursor.at() == '(') cursor.enclosed("(", ")");
  shaft.dotted = dashes > 1;
  if (!shaft.points_left && !shaft.points_right) {
    shaft.points_right = shaft.crossed_right;
    shaft.points_left = shaft.crossed_left;
  }
  return dashes > 0 && (shaft.points_left || shaft.points_right) ? std::optional(shaft) : std::nullopt;
}

/// The length of the tag that `text` starts with, or 0. Others, such as `<ID>`, are text.
std::size_t markup_length(std::string_view text) {
  for (const std::string_view mark : {"**", "\"\""}) {
    if (text.starts_with(mark)) return mark.size();
  }
  constexpr std::size_t longest_tag = 200;
  const std::size_t end = text[0] == '<' ? text.substr(0, longest_tag).find('>') : std::string_view::npos;
  if (end == std::string_view::npos) return 0;
  LineCursor tag(text.substr(1, end - 1));
  tag.touch("/");
  if (tag.at() == '&' || tag.at() == '$') return end + 1;
  for (const char* name :
       {"b", "i", "u", "s", "w", "color", "back", "size", "font", "sub", "sup", "img", "strike"}) {
    if (tag.accept_word(name)) return end + 1;
  }
  return 0;
}

}  // namespace

Participant read_participant(LineCursor& cursor) {
  const std::optional<std::string> quoted = cursor.enclosed("\"", "\"");
  const std::string first = quoted ? *quoted : cursor.word();
  LineCursor ahead = cursor;
  if (first.empty() || !ahead.accept_word("as")) return {first, first};
  const std::optional<std::string> shown = ahead.enclosed("\"", "\"");
  const std::string second = shown ? *shown : ahead.word();
  if (second.empty()) return {first, first};
  cursor = ahead;
  return shown && !quoted ? Participant{first, second} : Participant{second, first};
}

void skip_styling(LineCursor& cursor) {
  while (true) {
    if (cursor.accept("#")) {
      do {
        if (!is_blank(cursor.at())) cursor.word();
      } while (cursor.touch("/") || cursor.touch("|") || cursor.touch("\\") ||
               (cursor.at(1) != '-' && cursor.touch("-")));
    } else if (!cursor.enclosed("<<", ">>") && !cursor.enclosed("[[", "]]")) {
      return;
    }
  }
}

std::optional<Arrow> read_arrow(std::string_view line) {
  LineCursor cursor(line);
  Arrow arrow;
  arrow.beside_previous = cursor.accept("&");
  arrow.anchor = cursor.enclosed("{", "}").value_or("");
  Participant left;
  if (!cursor.accept("[") && !cursor.accept("?")) left = read_participant(cursor);
  const std::optional<Shaft> shaft = read_shaft(cursor);
  if (!shaft) return std::nullopt;
  std::vector<Participant> right(1);
  if (!cursor.accept("]") && !cursor.accept("?")) right[0] = read_participant(cursor);
  while (cursor.accept("&")) right.push_back(read_participant(cursor));
  for (int round = 0; round < 2; ++round) {
    for (const char* mark : {"--", "++", "**", "!!"}) {
      if (cursor.accept(mark)) arrow.activation += mark;
    }
    skip_styling(cursor);
  }
  if ((!cursor.accept(":") && !cursor.done()) || (left.name.empty() && right[0].name.empty()))
    return std::nullopt;
  if (!shaft->points_right && right.size() > 1) return std::nullopt;
  arrow.label = plain_text(cursor.rest());
  arrow.dotted = shaft->dotted;
  arrow.hidden = shaft->hidden;
  arrow.lost = shaft->points_right ? shaft->crossed_right : shaft->crossed_left;
  arrow.from = shaft->points_right ? left : right[0];
  arrow.to = shaft->points_right ? right : std::vector{left};
  return arrow;
}

std::string plain_text(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool breaks = text.starts_with("\\n") || text.starts_with("\\t") || text.starts_with("\\l");
    const std::size_t markup = breaks ? 2 : markup_length(text);
    if (breaks || is_blank(text[0])) {
      if (!plain.ends_with(' ')) plain += ' ';
    } else if (markup == 0) {
      plain += text[0];
    }
    text.remove_prefix(std::max<std::size_t>(markup, 1));
  }
  return std::string(trimmed(plain));
}

}  // namespace trawl::sequence
