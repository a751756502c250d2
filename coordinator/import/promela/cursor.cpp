#include "coordinator/import/promela/cursor.hpp"

#include <fmt/core.h>

#include <array>

namespace trawl::promela {

std::optional<Operator> c_operator(std::string_view symbol) {
  static constexpr auto operators = std::to_array<std::pair<std::string_view, Operator>>({
      {"||", {2, Op::logical_or}},
      {"&&", {3, Op::logical_and}},
      {"|", {5, Op::bit_or}},
      {"^", {6, Op::bit_xor}},
      {"&", {7, Op::bit_and}},
      {"==", {8, Op::equal}},
      {"!=", {8, Op::not_equal}},
      {"<", {9, Op::less}},
      {"<=", {9, Op::less_equal}},
      {">", {9, Op::less, true}},
      {">=", {9, Op::less_equal, true}},
      {"<<", {10, Op::shift_left}},
      {">>", {10, Op::shift_right}},
      {"+", {11, Op::add}},
      {"-", {11, Op::subtract}},
      {"*", {12, Op::multiply}},
      {"/", {12, Op::divide}},
      {"%", {12, Op::remainder}},
  });
  for (const auto& [spelling, meaning] : operators) {
    if (spelling == symbol) return meaning;
  }
  return std::nullopt;
}

Token Cursor::take() { return at_end() ? peek() : tokens_[at_++]; }

bool Cursor::accept(std::string_view text) {
  if (!is(text)) return false;
  ++at_;
  return true;
}

Token Cursor::expect(std::string_view text) {
  if (!is(text)) expected(fmt::format("'{}'", text));
  return take();
}

std::vector<Token> Cursor::take_braces() {
  std::vector<Token> taken{expect("{")};
  for (int open = 1; open > 0; taken.push_back(take())) {
    if (at_end()) sources_->fail(taken.front().position, "this '{' is never closed");
    open += static_cast<int>(is("{")) - static_cast<int>(is("}"));
  }
  return taken;
}

std::string Cursor::text_since(std::size_t mark) const {
  return spelled(std::span(tokens_).subspan(mark, at_ - mark));
}

void Cursor::expected(std::string_view what) const {
  if (is("\"") || is("'")) sources_->fail(position(), "this quote is not closed on its line");
  const std::string found = at_end() ? "the end of the text" : fmt::format("'{}'", peek().text.substr(0, 60));
  sources_->fail(position(), fmt::format("expected {}, found {}", what, found));
}

std::vector<Token> ended(std::vector<Token> tokens, Position position) {
  tokens.push_back({.position = position});
  return tokens;
}

}  // namespace trawl::promela
