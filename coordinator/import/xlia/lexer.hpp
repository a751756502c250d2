#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/source/sources.hpp"

namespace trawl::xlia {

struct Token {
  enum class Kind : std::uint8_t {
    end,
    word,        ///< A name or a keyword: xLIA's keywords are told by their place.
    label,       ///< `@word`, with the `@`.
    integer,     ///< `text` is in decimal.
    rational,    ///< `text` is a reduced fraction.
    string,      ///< `text` is the contents, with escapes resolved.
    combinator,  ///< A scheduling operator such as `|i|`, in its usual spelling.
    symbol,
  };
  Kind kind = Kind::end;
  std::string text;
  Position position;
  /// Offsets in the file.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// The tokens of a file, closed by one of kind `end`. Throws InputError.
/// With `fractions`, `1/2` is one token, as it is in xLIA alone.
std::vector<Token> tokenize(const Sources& sources, FileId file, bool fractions = true);

}  // namespace trawl::xlia
