#pragma once

#include "coordinator/import/sequence/plantuml_lines.hpp"

namespace trawl::sequence {

/// `Bob`, `"Bob Smith"`, `"Bob Smith" as Bob` or `Bob as "Bob Smith"`.
struct Participant {
  /// Empty for the edge of the diagram.
  std::string name;
  std::string shown;
};

/// A line that draws a message.
struct Arrow {
  Participant from;
  /// Several for a multicast.
  std::vector<Participant> to;
  std::string label;
  std::string anchor;
  /// Such as "++" and "--".
  std::string activation;
  bool beside_previous = false;
  bool dotted = false;
  /// It only shapes the picture.
  bool hidden = false;
  bool lost = false;
};

Participant read_participant(LineCursor& cursor);

/// Takes colours, stereotypes and links.
void skip_styling(LineCursor& cursor);

/// Empty if the line is no arrow.
std::optional<Arrow> read_arrow(std::string_view line);

/// `text` on one line, without its markup.
std::string plain_text(std::string_view text);

}  // namespace trawl::sequence
