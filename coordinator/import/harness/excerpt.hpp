#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/source/sources.hpp"

namespace trawl::harness {

/// A part of a file, and where it starts.
struct Excerpt {
  std::string text;
  Position position;
};

Excerpt whole_file(const Sources& sources, FileId file);

/// Without their line ends.
std::vector<Excerpt> lines_of(const Excerpt& excerpt);

/// What follows the first `count` bytes of a line, without blanks at either end.
Excerpt rest_of(const Excerpt& line, std::size_t count = 0);

/// The words of a line, as a shell would split them: quotes join words, and are taken off.
std::vector<Excerpt> words_of(const Excerpt& line);

/// Opens `name` from the folder of the file that names it. Throws InputError.
FileId open_beside(Sources& sources, const Excerpt& name);

}  // namespace trawl::harness
