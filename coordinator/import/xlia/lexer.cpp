#include "coordinator/import/xlia/lexer.hpp"

#include <fmt/core.h>
#include <gmpxx.h>

#include <algorithm>
#include <cctype>
#include <string_view>
#include <utility>

#include "coordinator/import/xlia/limits.hpp"

namespace trawl::xlia {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

/// Each spelling, and the one that stands for it.
constexpr Spelling combinators[] = {{"|;|", "|;|"},          {"|\xC2\xA7|", "|;|"},
                                    {"|and#then|", "|;|"},   {"|.|", "|.|"},
                                    {"|/;|", "|.|"},         {"|;;|", "|;;|"},
                                    {"|>|", "|>|"},          {"|<|", "|<|"},
                                    {"|xor|", "|xor|"},      {"|/\\|", "|/\\|"},
                                    {"|indet|", "|/\\|"},    {"|or#else|", "|or#else|"},
                                    {"|a|", "|a|"},          {"|async|", "|a|"},
                                    {"||a||", "|a|"},        {"|and|", "|and|"},
                                    {"||and||", "|and|"},    {"|strong_sync|", "|and|"},
                                    {"|or|", "|or|"},        {"||or||", "|or|"},
                                    {"|weak_sync|", "|or|"}, {"|i|", "|i|"},
                                    {"|<>|", "|i|"},         {"|interleaving|", "|i|"},
                                    {"||i||", "|i|"},        {"|~|", "|i|"},
                                    {"|><|", "|i|"},         {"|partial-order|", "|i|"},
                                    {"||~||", "|i|"},        {"|,|", "|,|"},
                                    {"|parallel|", "|,|"},   {"||,||", "|,|"},
                                    {"|fork|", "|fork|"},    {"|join|", "|join|"}};

/// Longer ones first.
constexpr std::string_view symbols[] = {
    "-->", "<--", "<->", "<=<", ">=>", "^=>", "^=<", "<<=", ">>=", "&&=", "||=", "===", "!==",
    "=!=", "=/=", "::=", "+:=", "-:=", "*:=", "/:=", "%:=", "|=>", "==>", "<==", "->",  ":=",
    "::",  "==",  "!=",  "<=",  ">=",  "&&",  "||",  "=>",  "++",  "--",  "+=",  "-=",  "*=",
    "/=",  "%=",  "&=",  "|=",  "^=",  "<<",  ">>",  "${",  "(:",  ".."};
constexpr std::string_view single_symbols = "(){}[]<>,;:.?+-*/%&|^~!=";
constexpr Spelling synonyms[] = {{":=", "="},   {"::", "."},   {"===", "=="}, {"!==", "!="},
                                 {"=!=", "!="}, {"=/=", "!="}, {"+:=", "+="}, {"-:=", "-="},
                                 {"*:=", "*="}, {"/:=", "/="}, {"%:=", "%="}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool is_word_part(char c) { return is_alphanumeric(c) || c == '_' || c == '#' || c == '$'; }

class Lexer {
 public:
  Lexer(const Sources& sources, FileId file) : sources_(&sources), file_(file), text_(sources[file].text) {}

  std::vector<Token> run() {
    std::vector<Token> tokens;
    do {
      skip_blanks();
      token_ = {.position = here(), .begin = at_};
      if (at_ < text_.size()) read_token();
      token_.end = at_;
      check_count(tokens.size(), max_tokens, "tokens", *sources_, token_.position);
      tokens.push_back(token_);
    } while (token_.kind != Token::Kind::end);
    return tokens;
  }

 private:
  [[nodiscard]] Position here() const { return {file_, line_, at_ - line_start_ + 1}; }
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  [[nodiscard]] bool sees(std::string_view text) const { return text_.substr(at_).starts_with(text); }
  [[noreturn]] void fail(std::string_view cause) const { sources_->fail(token_.position, cause); }

  char advance() {
    if (text_[at_] == '\n') {
      ++line_;
      line_start_ = at_ + 1;
    }
    return text_[at_++];
  }

  void skip_blanks() {
    while (at_ < text_.size()) {
      if (sees("//")) {
        while (at_ < text_.size() && peek() != '\n') advance();
      } else if (sees("/*")) {
        const std::size_t close = text_.find("*/", at_ + 2);
        if (close == std::string_view::npos) sources_->fail(here(), "this comment is never closed");
        while (at_ < close + 2) advance();
      } else if (std::isspace(static_cast<unsigned char>(peek())) != 0) {
        advance();
      } else {
        return;
      }
    }
  }

  void read_token() {
    if (is_digit(peek())) return read_number();
    if (peek() == '"' || peek() == '\'') return read_string();
    if ((!is_word_part(peek()) && peek() != '@') || sees("${")) return read_symbol();
    token_.kind = peek() == '@' ? Token::Kind::label : Token::Kind::word;
    do {
      token_.text += advance();
    } while (is_word_part(peek()));
  }

  void read_symbol() {
    for (const auto& [spelling, usual] : combinators) {
      if (peek() == '|' && sees(spelling)) return take(Token::Kind::combinator, spelling.size(), usual);
    }
    std::string_view found = text_.substr(at_, 1);
    if (const auto* longer = std::ranges::find_if(symbols, [&](auto symbol) { return sees(symbol); });
        longer != std::end(symbols)) {
      found = *longer;
    } else if (single_symbols.find(peek()) == std::string_view::npos) {
      const auto byte = static_cast<unsigned char>(peek());
      if (byte >= 0x80) fail("only strings and comments may hold characters outside ASCII");
      fail(std::isprint(byte) != 0 ? fmt::format("unexpected character '{}'", peek())
                                   : fmt::format("unexpected byte 0x{:02X}", byte));
    }
    const auto* synonym = std::ranges::find(synonyms, found, &Spelling::first);
    take(Token::Kind::symbol, found.size(), synonym == std::end(synonyms) ? found : synonym->second);
  }

  void take(Token::Kind kind, std::size_t length, std::string_view text) {
    token_.kind = kind;
    token_.text = text;
    at_ += length;
  }

  void read_string() {
    token_.kind = Token::Kind::string;
    const char quote = advance();
    while (at_ < text_.size() && peek() != quote) {
      const char c = advance();
      token_.text += c == '\\' && at_ < text_.size() ? escaped() : c;
    }
    if (at_ == text_.size()) fail("this string is never closed");
    advance();
  }

  char escaped() {
    constexpr std::string_view letters = "btnfr\"'\\";
    if (const std::size_t found = letters.find(peek()); found != std::string_view::npos) {
      advance();
      return "\b\t\n\f\r\"'\\"[found];
    }
    int code = 0;
    int count = 0;
    for (; count < 3 && peek() >= '0' && peek() <= '7'; ++count) code = code * 8 + (advance() - '0');
    if (count == 0) sources_->fail(here(), "unknown escape in a string");
    return static_cast<char>(code);
  }

  std::string digits(bool hexadecimal = false) {
    std::string found;
    while (is_digit(peek()) || peek() == '_' ||
           (hexadecimal && std::isxdigit(static_cast<unsigned char>(peek())) != 0)) {
      if (const char c = advance(); c != '_') found += c;
    }
    if (found.size() > max_number_digits) fail(fmt::format("more than {} digits", max_number_digits));
    return found;
  }

  [[nodiscard]] mpz_class integer(const std::string& digits, int base) const {
    mpz_class value;
    if (value.set_str(digits, base) != 0) fail("malformed number");
    return value;
  }

  [[nodiscard]] bool sees_exponent() const {
    return (peek() == 'e' || peek() == 'E') && is_digit(peek(peek(1) == '-' || peek(1) == '+' ? 2 : 1));
  }

  /// A decimal such as 1.5e-3 is exact.
  mpq_class decimal(const std::string& whole) {
    std::string fraction;
    if (peek() == '.') {
      advance();
      fraction = digits();
    }
    mpz_class exponent = 0;
    if (sees_exponent()) {
      advance();
      const bool negative = !is_digit(peek()) && advance() == '-';
      exponent = integer(digits(), 10) * (negative ? -1 : 1);
    }
    exponent -= fraction.size();
    if (abs(exponent) > max_number_digits) fail(fmt::format("more than {} digits", max_number_digits));
    mpz_class scale;
    mpz_ui_pow_ui(scale.get_mpz_t(), 10, exponent.get_ui());
    const mpz_class mantissa = integer(whole + fraction, 10);
    return exponent < 0 ? mpq_class(mantissa, scale) : mpq_class(mantissa * scale);
  }

  void read_number() {
    token_.kind = Token::Kind::integer;
    mpq_class value;
    if (const bool hexadecimal = sees("0x") || sees("0X"); hexadecimal || sees("0b") || sees("0B")) {
      at_ += 2;
      value = integer(digits(hexadecimal), hexadecimal ? 16 : 2);
    } else if (const std::string whole = digits(); (peek() == '.' && peek(1) != '.') || sees_exponent()) {
      token_.kind = Token::Kind::rational;
      value = decimal(whole);
    } else if (peek() == '/' && is_digit(peek(1))) {
      token_.kind = Token::Kind::rational;
      advance();
      value = mpq_class(integer(whole, 10), integer(digits(), 10));
      if (value.get_den() == 0) fail("a fraction cannot have the denominator 0");
    } else {
      value = integer(whole, whole[0] == '0' ? 8 : 10);
    }
    while (std::string_view("fFlLuU").find(peek()) != std::string_view::npos) advance();
    if (is_word_part(peek())) fail("malformed number");
    value.canonicalize();
    token_.text = value.get_str();
  }

  const Sources* sources_;
  FileId file_;
  std::string_view text_;
  std::uint32_t at_ = 0;
  std::uint32_t line_ = 1;
  std::uint32_t line_start_ = 0;
  Token token_;
};

}  // namespace

std::vector<Token> tokenize(const Sources& sources, FileId file) { return Lexer(sources, file).run(); }

}  // namespace trawl::xlia
