#pragma once

#include <optional>

#include "common/model/expression.hpp"
#include "coordinator/import/promela/lexer.hpp"

namespace trawl::promela {

/// A binary operator of C. Higher levels bind tighter.
struct Operator {
  int level;
  Op op;
  bool swaps = false;  ///< `a > b` is `b < a`.
};
std::optional<Operator> c_operator(std::string_view symbol);

/// Reads a list of tokens that ends in `end`.
class Cursor {
 public:
  Cursor(const Sources& sources, std::vector<Token> tokens)
      : sources_(&sources), tokens_(std::move(tokens)) {}

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  [[nodiscard]] const Token& previous() const { return tokens_[at_ == 0 ? 0 : at_ - 1]; }
  [[nodiscard]] Position position() const { return peek().position; }
  [[nodiscard]] bool at_end() const { return peek().kind == Token::Kind::end; }
  [[nodiscard]] bool is(std::string_view text, std::size_t ahead = 0) const {
    return peek(ahead).text == text;
  }
  [[nodiscard]] bool on_new_line() const { return peek().row != previous().row; }

  Token take();
  bool accept(std::string_view text);
  Token expect(std::string_view text);
  /// Takes a `{`, the `}` that closes it and all between them.
  std::vector<Token> take_braces();

  [[nodiscard]] std::size_t mark() const { return at_; }
  [[nodiscard]] std::string text_since(std::size_t mark) const;

  /// Fails at the next token, which is not `what`.
  [[noreturn]] void expected(std::string_view what) const;

 private:
  const Sources* sources_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
};

/// `tokens` with an `end` after them.
std::vector<Token> ended(std::vector<Token> tokens, Position position);

}  // namespace trawl::promela
