#include "coordinator/import/xlia/parser.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::xlia {

Parser::Parser(const Sources& sources, FileId file) : sources_(&sources), tokens_(tokenize(sources, file)) {}

Parser::Parser(const Sources& sources, std::vector<Token> tokens)
    : sources_(&sources), tokens_(std::move(tokens)), embedded_(true) {}

SystemSyntax Parser::system() {
  header();
  MachineSyntax system;
  while (machine_prefix(system)) {
  }
  if (!sees("system")) expected("'system'");
  result_.system = machine(std::move(system));
  if (!sees(Token::Kind::end)) expected("the end of the file after the system");
  return std::move(result_);
}

Expression Parser::property() {
  in_property_ = true;
  return whole_expression();
}

std::vector<Statement> Parser::script() {
  std::vector<Statement> statements;
  while (!sees(Token::Kind::end)) statements.push_back(statement());
  return statements;
}

Expression Parser::whole_expression() {
  Expression result = expression();
  if (!sees(Token::Kind::end)) expected("an operator");
  return result;
}

std::pair<Name, Expression> Parser::definition() {
  Name defined = name("a name");
  expect("=");
  return {std::move(defined), property()};
}

const Token& Parser::peek(std::size_t ahead) const {
  return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
}

bool Parser::sees(std::string_view text, std::size_t ahead) const {
  return peek(ahead).text == text && !sees(Token::Kind::string, ahead);
}

bool Parser::sees(Words texts, std::size_t ahead) const {
  return std::ranges::any_of(texts, [&](std::string_view text) { return sees(text, ahead); });
}

const Token& Parser::next() {
  const Token& token = peek();
  if (token.kind != Token::Kind::end) ++at_;
  return token;
}

bool Parser::accept(std::string_view text) {
  if (!sees(text)) return false;
  ++at_;
  return true;
}

bool Parser::accept(Words texts) {
  if (!sees(texts)) return false;
  ++at_;
  return true;
}

bool Parser::accept_key(std::string_view key) {
  if (!sees(key) || !sees(":", 1)) return false;
  at_ += 2;
  return true;
}

void Parser::expect(std::string_view text) {
  if (!accept(text)) expected(fmt::format("'{}'", text));
}

void Parser::close_angle() {
  if (!sees({">>", ">="})) return expect(">");
  Token& rest = tokens_[at_];
  rest.text.erase(0, 1);
  ++rest.position.column;
}

bool Parser::closes(const Token& opening) {
  if (sees(Token::Kind::end)) sources_->fail(opening.position, "this '{' is never closed");
  return accept("}");
}

Name Parser::name(std::string_view what) {
  if (!sees(Token::Kind::word)) expected(what);
  const Token& token = next();
  return {token.text, token.position};
}

void Parser::skip_description() {
  if (sees(Token::Kind::string)) next();
}

void Parser::expected(std::string_view what) const {
  std::string found = fmt::format("'{:.60}'", peek().text);
  if (sees(Token::Kind::end)) found = "the end of the text";
  if (sees(Token::Kind::string)) found = "a string";
  sources_->fail(peek().position, fmt::format("expected {}, found {}", what, found));
}

void Parser::refuse(std::string_view construct) const {
  sources_->fail(peek().position, fmt::format("{} is not supported", construct));
}

}  // namespace trawl::xlia
