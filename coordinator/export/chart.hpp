#pragma once

#include "worker/trace/story.hpp"

namespace trawl {

/// A message sequence chart. Its texts are single lines of UTF-8.
struct Chart {
  struct Row {
    enum class Kind : std::uint8_t {
      note,     ///< Something that `lifeline` does by itself.
      fault,    ///< Likewise, and it is a violation.
      send,     ///< `lifeline` puts a message in a queue.
      message,  ///< `lifeline` gets a message that `sender` sent in the row `sent`, which may be this one.
      cycle,    ///< The rows after it repeat for ever.
      gap,      ///< Steps are left out.
    };
    Kind kind = Kind::note;
    std::size_t step = 0;
    std::string text;
    std::size_t lifeline = 0;
    std::size_t sender = 0;
    std::size_t sent = 0;
    /// Of a send: a later row gets it.
    bool received = false;
  };
  std::vector<std::string> lifelines;
  std::vector<Row> rows;
  std::string caption;
};

Chart chart_of(const Model& model, const Story& story, const std::string& caption);

std::string chart_text(const Chart& chart);
std::string chart_svg(const Chart& chart);
std::string chart_plantuml(const Chart& chart);

/// Markup and preprocessor characters become character references.
std::string plantuml_text(const std::string& text);

}  // namespace trawl
