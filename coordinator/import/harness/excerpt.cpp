#include "coordinator/import/harness/excerpt.hpp"

#include <algorithm>

#include "common/source/files.hpp"
#include "common/source/text.hpp"

namespace trawl::harness {

Excerpt whole_file(const Sources& sources, FileId file) { return {sources[file].text, {file, 1, 1}}; }

std::vector<Excerpt> lines_of(const Excerpt& excerpt) {
  std::vector<Excerpt> lines;
  Position position = excerpt.position;
  for (std::size_t begin = 0; begin < excerpt.text.size(); position = {position.file, position.line + 1, 1}) {
    const std::size_t end = std::min(excerpt.text.find('\n', begin), excerpt.text.size());
    lines.push_back({excerpt.text.substr(begin, end - begin), position});
    begin = end + 1;
  }
  return lines;
}

Excerpt rest_of(const Excerpt& line, std::size_t count) {
  const std::size_t begin = std::min(line.text.find_first_not_of(" \t\f", count), line.text.size());
  Excerpt rest{line.text.substr(begin), line.position};
  rest.text.erase(rest.text.find_last_not_of(" \t\f") + 1);
  rest.position.column += begin;
  return rest;
}

std::vector<Excerpt> words_of(const Excerpt& line) {
  std::vector<Excerpt> words;
  bool in_word = false;
  char quote = 0;
  Position position = line.position;
  for (const char c : line.text) {
    const bool parts = quote == 0 && is_blank(c);
    if (!parts && !in_word) words.push_back({"", position});
    in_word = !parts;
    if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else if (in_word) {
      words.back().text += c;
    }
    ++position.column;
  }
  return words;
}

FileId open_beside(Sources& sources, const Excerpt& name) {
  return open_file(sources, path_beside(sources, name.position, name.text), name.position);
}

}  // namespace trawl::harness
