#include "coordinator/import/xlia/lexer.hpp"

#include <fmt/core.h>
#include <gmpxx.h>

#include <algorithm>
#include <cctype>
#include <string_view>
#include <utility>

#include "coordinator/import/text_cursor.hpp"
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

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool is_word_part(char c) { return is_alphanumeric(c) || c == '_' || c == '#' || c == '$'; }

class Lexer : TextCursor {
 public:
  Lexer(const Sources& sources, FileId file, bool fractions)
      : TextCursor(sources, file), fractions_(fractions) {}

  std::vector<Token> run() {
    std::vector<Token> tokens;
    do {
      skip_blanks_and_comments();
      token_ = {.position = position(), .begin = offset()};
      if (!at_end()) read_token();
      token_.end = offset();
      check_count(tokens.size(), max_tokens, "tokens", sources(), token_.position);
      tokens.push_back(token_);
    } while (token_.kind != Token::Kind::end);
    return tokens;
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const { fail(token_.position, cause); }

  void read_token() {
    if (is_digit(peek())) return read_number();
    if (peek() == '"' || peek() == '\'') return read_string();
    if ((!is_word_part(peek()) && peek() != '@') || sees("${")) return read_symbol();
    token_.kind = peek() == '@' ? Token::Kind::label : Token::Kind::word;
    do {
      token_.text += take();
    } while (is_word_part(peek()));
  }

  void read_symbol() {
    for (const auto& [spelling, usual] : combinators) {
      if (peek() == '|' && sees(spelling)) return take_as(Token::Kind::combinator, spelling.size(), usual);
    }
    std::string_view found = rest().substr(0, 1);
    if (const auto* longer = std::ranges::find_if(symbols, [&](auto symbol) { return sees(symbol); });
        longer != std::end(symbols)) {
      found = *longer;
    } else if (single_symbols.find(peek()) == std::string_view::npos) {
      const auto byte = static_cast<unsigned char>(peek());
      if (byte >= 0x80) refuse("only strings and comments may hold characters outside ASCII");
      refuse(std::isprint(byte) != 0 ? fmt::format("unexpected character '{}'", peek())
                                     : fmt::format("unexpected byte 0x{:02X}", byte));
    }
    const auto* synonym = std::ranges::find(synonyms, found, &Spelling::first);
    take_as(Token::Kind::symbol, found.size(), synonym == std::end(synonyms) ? found : synonym->second);
  }

  void take_as(Token::Kind kind, std::size_t length, std::string_view text) {
    token_.kind = kind;
    token_.text = text;
    take(length);
  }

  void read_string() {
    token_.kind = Token::Kind::string;
    const char quote = take();
    while (!at_end() && peek() != quote) {
      const char c = take();
      token_.text += c == '\\' && !at_end() ? escaped() : c;
    }
    if (at_end()) refuse("this string is never closed");
    take();
  }

  char escaped() {
    constexpr std::string_view letters = "btnfr\"'\\";
    if (const std::size_t found = letters.find(peek()); found != std::string_view::npos) {
      take();
      return "\b\t\n\f\r\"'\\"[found];
    }
    int code = 0;
    int count = 0;
    for (; count < 3 && peek() >= '0' && peek() <= '7'; ++count) code = code * 8 + (take() - '0');
    if (count == 0) fail(position(), "unknown escape in a string");
    return static_cast<char>(code);
  }

  std::string digits(bool hexadecimal = false) {
    std::string found;
    while (is_digit(peek()) || peek() == '_' ||
           (hexadecimal && std::isxdigit(static_cast<unsigned char>(peek())) != 0)) {
      if (const char c = take(); c != '_') found += c;
    }
    if (found.size() > max_number_digits) refuse(fmt::format("more than {} digits", max_number_digits));
    return found;
  }

  [[nodiscard]] mpz_class integer(const std::string& digits, int base) const {
    mpz_class value;
    if (value.set_str(digits, base) != 0) refuse("malformed number");
    return value;
  }

  [[nodiscard]] bool sees_exponent() const {
    return (peek() == 'e' || peek() == 'E') && is_digit(peek(peek(1) == '-' || peek(1) == '+' ? 2 : 1));
  }

  /// A decimal such as 1.5e-3 is exact.
  mpq_class decimal(const std::string& whole) {
    std::string fraction;
    if (peek() == '.') {
      take();
      fraction = digits();
    }
    mpz_class exponent = 0;
    if (sees_exponent()) {
      take();
      const bool negative = !is_digit(peek()) && take() == '-';
      exponent = integer(digits(), 10) * (negative ? -1 : 1);
    }
    exponent -= fraction.size();
    if (abs(exponent) > max_number_digits) refuse(fmt::format("more than {} digits", max_number_digits));
    mpz_class scale;
    mpz_ui_pow_ui(scale.get_mpz_t(), 10, exponent.get_ui());
    const mpz_class mantissa = integer(whole + fraction, 10);
    return exponent < 0 ? mpq_class(mantissa, scale) : mpq_class(mantissa * scale);
  }

  void read_number() {
    token_.kind = Token::Kind::integer;
    mpq_class value;
    if (const bool hexadecimal = sees("0x") || sees("0X"); hexadecimal || sees("0b") || sees("0B")) {
      take(2);
      value = integer(digits(hexadecimal), hexadecimal ? 16 : 2);
    } else if (const std::string whole = digits(); (peek() == '.' && peek(1) != '.') || sees_exponent()) {
      token_.kind = Token::Kind::rational;
      value = decimal(whole);
    } else if (fractions_ && peek() == '/' && is_digit(peek(1))) {
      token_.kind = Token::Kind::rational;
      take();
      value = mpq_class(integer(whole, 10), integer(digits(), 10));
      if (value.get_den() == 0) refuse("a fraction cannot have the denominator 0");
    } else {
      value = integer(whole, whole[0] == '0' ? 8 : 10);
    }
    while (std::string_view("fFlLuU").find(peek()) != std::string_view::npos) take();
    if (is_word_part(peek())) refuse("malformed number");
    value.canonicalize();
    token_.text = value.get_str();
  }

  bool fractions_;
  Token token_;
};

}  // namespace

std::vector<Token> tokenize(const Sources& sources, FileId file, bool fractions) {
  return Lexer(sources, file, fractions).run();
}

}  // namespace trawl::xlia
