#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

#include "coordinator/import/promela/cursor.hpp"

namespace trawl::promela {

/// The macros of the C preprocessor. A token from a macro's body takes the position of the macro's use.
class Macros {
 public:
  Macros(const Sources& sources, Lexer& lexer) : sources_(&sources), lexer_(&lexer) {}

  /// `line` is what follows `#define`.
  void define(Cursor& line);
  void undefine(std::string_view name) { macros_.erase(name); }
  [[nodiscard]] bool defined(std::string_view name) const { return macros_.contains(name); }

  /// Expands what `supply` gives before its `end`. It may define macros on the way.
  std::vector<Token> expand(const std::function<Token()>& supply);
  std::vector<Token> expand(std::span<const Token> tokens);

 private:
  struct Macro {
    bool takes_arguments = false;
    bool variadic = false;
    bool expanding = false;
    std::vector<std::string_view> parameters;
    std::vector<Token> body;
  };
  class Stream;
  using Arguments = std::vector<std::vector<Token>>;

  Arguments arguments(Stream& stream, const Token& name, const Macro& macro);
  std::vector<Token> replacement(const Token& name, const Macro& macro, const Arguments& arguments);
  void paste(std::vector<Token>& left, std::span<const Token> right);
  Token quoted(std::string_view text, const Token& origin);
  Token built_in(const Token& name);
  void spend(std::size_t tokens, Position position);

  const Sources* sources_;
  Lexer* lexer_;
  std::unordered_map<std::string_view, std::shared_ptr<Macro>> macros_;
  std::uint32_t depth_ = 0;
  std::size_t spent_ = 0;
};

}  // namespace trawl::promela
