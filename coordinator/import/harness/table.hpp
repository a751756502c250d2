#pragma once

#include <map>

#include "coordinator/import/harness/excerpt.hpp"

namespace trawl::harness {

/// One line of a lookup table: what stands in the model for a statement or a condition of the source.
struct Entry {
  enum class Kind : std::uint8_t { keep, warn, hide, always, never, choice, promela };
  /// As written, with its `...` if it is a prefix.
  Excerpt pattern;
  Kind kind = Kind::keep;
  Excerpt replacement;
  /// The line after its last.
  std::uint32_t end_line = 0;
};

/// A variable that a table adds. `function` is empty for a global one.
struct Addition {
  Excerpt type;
  Excerpt name;
  std::string function;
};

class LookupTable {
 public:
  /// Adds the lines of `text`, and of the tables that it includes. Throws InputError.
  void read(Sources& sources, const Excerpt& text) { read(sources, text, 0); }

  /// The first entry that fits one of the spellings of a statement or a condition, or null.
  [[nodiscard]] const Entry* find(const std::vector<std::string>& spellings) const;

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const std::vector<Addition>& additions() const { return additions_; }

 private:
  void read(Sources& sources, const Excerpt& text, int depth);
  bool directive(Sources& sources, const Excerpt& line, std::uint32_t end_line, int depth);
  void substitute(const Sources& sources, const Excerpt& arguments, std::uint32_t end_line);
  void add(const Sources& sources, const Excerpt& line, std::uint32_t end_line);

  std::size_t includes_ = 0;
  std::vector<Entry> entries_;
  std::vector<Addition> additions_;
  /// The first entry with each pattern, as `key_of` writes it.
  std::map<std::string, std::size_t> whole_;
  std::map<std::string, std::size_t> substitutes_;
  std::vector<std::pair<std::string, std::size_t>> prefixes_;
};

/// `text` without what makes no difference to a lookup: blanks outside quotes, and a last semicolon.
std::string key_of(std::string_view text);

}  // namespace trawl::harness
