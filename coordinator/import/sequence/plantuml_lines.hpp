#pragma once

#include "coordinator/import/sequence/diagram.hpp"

namespace trawl::sequence {

struct Line {
  /// Never empty, and with no blanks at its ends.
  std::string text;
  Position position;
};

/// The lines of a PlantUML file without comments, and with its includes, definitions and conditions carried
/// out. `defines` are NAME or NAME=VALUE. Throws InputError.
std::vector<Line> plantuml_lines(Sources& sources, FileId file, const std::vector<std::string>& defines,
                                 std::vector<std::string>& warnings);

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
