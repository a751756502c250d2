#include "coordinator/import/promela/macros.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::promela {

/// The expansions that wait to be scanned again, in front of the supply.
class Macros::Stream {
 public:
  Stream(const Macros& macros, const std::function<Token()>& supply) : macros_(&macros), supply_(&supply) {}

  Token take() {
    while (!open_.empty() && pending_.size() <= open_.back().floor) {
      open_.back().macro->expanding = false;
      open_.pop_back();
    }
    Token token = pending_.empty() ? (*supply_)() : pending_.back();
    if (!pending_.empty()) pending_.pop_back();
    if (const auto macro = macro_named(token)) token.painted = macro->expanding;
    return token;
  }

  void put_back(const Token& token) { pending_.push_back(token); }

  void push(const std::shared_ptr<Macro>& macro, const std::vector<Token>& tokens) {
    macro->expanding = true;
    open_.push_back({macro, pending_.size()});
    pending_.insert(pending_.end(), tokens.rbegin(), tokens.rend());
  }

  [[nodiscard]] std::shared_ptr<Macro> macro_named(const Token& token) const {
    if (token.kind != Token::Kind::name || token.painted) return nullptr;
    const auto found = macros_->macros_.find(token.text);
    return found == macros_->macros_.end() ? nullptr : found->second;
  }

 private:
  struct Expansion {
    std::shared_ptr<Macro> macro;
    std::size_t floor;
  };
  const Macros* macros_;
  const std::function<Token()>* supply_;
  std::vector<Token> pending_;  // The next token is last.
  std::vector<Expansion> open_;
};

void Macros::define(Cursor& line) {
  if (line.peek().kind != Token::Kind::name) line.expected("the name of a macro");
  const Token name = line.take();
  auto macro = std::make_shared<Macro>();
  macro->takes_arguments = !line.peek().spaced && line.accept("(");
  if (macro->takes_arguments && !line.accept(")")) {
    do {
      if (line.peek().kind != Token::Kind::name && !line.is("...")) line.expected("the name of a parameter");
      macro->parameters.push_back(line.is("...") ? "__VA_ARGS__" : line.take().text);
      macro->variadic = line.accept("...");
      check_count(macro->parameters.size(), max_list_length, "parameters", *sources_, name.position);
    } while (!macro->variadic && line.accept(","));
    line.expect(")");
  }
  while (!line.at_end()) macro->body.push_back(line.take());
  if (!macro->body.empty() && (macro->body.front().text == "##" || macro->body.back().text == "##")) {
    sources_->fail(name.position, "'##' needs a token on each side");
  }
  macros_[name.text] = std::move(macro);
}

std::vector<Token> Macros::expand(std::span<const Token> tokens) {
  std::size_t next = 0;
  return expand([&] { return next < tokens.size() ? tokens[next++] : Token{}; });
}

std::vector<Token> Macros::expand(const std::function<Token()>& supply) {
  Stream stream(*this, supply);
  std::vector<Token> result;
  for (Token token = stream.take(); token.kind != Token::Kind::end; token = stream.take()) {
    auto macro = stream.macro_named(token);
    if (macro && macro->takes_arguments) {
      const Token next = stream.take();
      if (next.text != "(") {
        stream.put_back(next);
        macro = nullptr;
      }
    }
    if (macro) {
      const Nesting nesting(depth_, *sources_, token.position, "macros");
      const Arguments given = macro->takes_arguments ? arguments(stream, token, *macro) : Arguments{};
      stream.push(macro, replacement(token, *macro, given));
    } else {
      result.push_back(built_in(token));
    }
  }
  return result;
}

Macros::Arguments Macros::arguments(Stream& stream, const Token& name, const Macro& macro) {
  const std::size_t wanted = macro.parameters.size();
  Arguments given(1);
  int open = 0;
  for (Token token = stream.take(); open > 0 || token.text != ")"; token = stream.take()) {
    if (token.kind == Token::Kind::end) {
      sources_->fail(name.position, fmt::format("the arguments of macro '{}' are never closed", name.text));
    }
    spend(1, name.position);
    open += static_cast<int>(token.text == "(") - static_cast<int>(token.text == ")");
    if (token.text == "," && open == 0 && !(macro.variadic && given.size() == wanted)) {
      given.emplace_back();
    } else {
      given.back().push_back(token);
    }
  }
  if (wanted == 0 && given.size() == 1 && given[0].empty()) given.clear();
  if (macro.variadic && given.size() + 1 == wanted) given.emplace_back();
  if (given.size() != wanted) {
    sources_->fail(name.position,
                   fmt::format("macro '{}' takes {} arguments, not {}", name.text, wanted, given.size()));
  }
  return given;
}

std::vector<Token> Macros::replacement(const Token& name, const Macro& macro, const Arguments& arguments) {
  const std::vector<Token>& body = macro.body;
  const auto argument_at = [&](std::size_t i) -> const std::vector<Token>* {
    if (i == body.size()) return nullptr;
    const auto found = std::ranges::find(macro.parameters, body[i].text);
    return found == macro.parameters.end() ? nullptr : &arguments[found - macro.parameters.begin()];
  };

  std::vector<Token> result;
  bool left_is_empty = false;
  for (std::size_t i = 0; i < body.size(); ++i) {
    const bool pasted = body[i].text == "##";
    if (pasted) ++i;
    Token token = body[i];
    token.position = name.position;
    std::vector<Token> piece{token};
    const std::vector<Token>* argument = argument_at(i);
    if (token.text == "#" && argument_at(i + 1) != nullptr) {
      piece = {quoted(spelled(*argument_at(++i)), token)};
    } else if (argument != nullptr) {
      const bool raw = pasted || (i + 1 < body.size() && body[i + 1].text == "##");
      piece = raw ? *argument : expand(*argument);
      if (!piece.empty()) piece.front().spaced = token.spaced;
    }
    spend(weight(piece) + 1, name.position);

    // `, ## __VA_ARGS__` drops the comma if there are no further arguments.
    const bool after_comma = pasted && macro.variadic && argument == &arguments.back() && !left_is_empty &&
                             result.back().text == ",";
    if (after_comma && piece.empty()) result.pop_back();
    if (pasted && !left_is_empty && !after_comma) {
      paste(result, piece);
    } else {
      result.insert(result.end(), piece.begin(), piece.end());
    }
    left_is_empty = result.empty() || (piece.empty() && (!pasted || left_is_empty));
  }
  for (Token& token : result) token.row = name.row;
  if (!result.empty()) result.front().spaced = name.spaced;
  return result;
}

void Macros::paste(std::vector<Token>& left, std::span<const Token> right) {
  if (right.empty()) return;
  const Token last = left.back();
  spend(last.text.size() + right.front().text.size(), last.position);
  const std::vector<Token> joined = lexer_->scan(std::string(last.text).append(right.front().text), last);
  left.pop_back();
  left.insert(left.end(), joined.begin(), joined.end());
  left.insert(left.end(), right.begin() + 1, right.end());
}

Token Macros::quoted(std::string_view text, const Token& origin) {
  spend(text.size(), origin.position);
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c == '\n' ? ' ' : c;
  }
  return lexer_->scan(literal + '"', origin).front();
}

Token Macros::built_in(const Token& name) {
  if (name.text == "__LINE__") return lexer_->scan(std::to_string(name.position.line), name).front();
  return name.text == "__FILE__" ? quoted((*sources_)[name.position.file].path, name) : name;
}

void Macros::spend(std::size_t tokens, Position position) {
  spent_ += tokens;
  check_count(spent_, max_tokens, "tokens come from macros", *sources_, position);
}

}  // namespace trawl::promela
