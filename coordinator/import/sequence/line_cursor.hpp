#pragma once

#include "coordinator/import/sequence/diagram.hpp"

namespace trawl::sequence {

bool is_word_character(unsigned char c);

/// Takes words and marks from the front of a line.
class LineCursor {
 public:
  explicit LineCursor(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return trimmed(rest_); }
  [[nodiscard]] bool done() const { return rest().empty(); }
  /// The character that many places on, blanks included; 0 past the end.
  [[nodiscard]] char at(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  void skip_blanks();
  /// With no blanks before it.
  bool touch(std::string_view mark);
  bool accept(std::string_view mark);
  /// Letters, digits and `_.@$`; empty if there are none.
  std::string word();
  /// A whole word, in any case.
  bool accept_word(std::string_view lower);
  /// What stands between `open`, if that comes next, and `close`.
  std::optional<std::string> enclosed(std::string_view open, std::string_view close);

 private:
  std::string_view rest_;
};

}  // namespace trawl::sequence
