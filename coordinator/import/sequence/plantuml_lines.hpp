#pragma once

#include "coordinator/import/sequence/line_cursor.hpp"

namespace trawl::sequence {

struct Line {
  /// Never empty, and with no blanks at its ends.
  std::string text;
  Position position;
};

/// The lines of a PlantUML file without comments, and with its includes, definitions and conditions carried
/// out. `defines` are NAME or NAME=VALUE. `remarks` learns what is left out. Throws InputError.
std::vector<Line> plantuml_lines(Sources& sources, FileId file, const std::vector<std::string>& defines,
                                 Diagram& remarks);

}  // namespace trawl::sequence
