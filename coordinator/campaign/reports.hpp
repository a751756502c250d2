#pragma once

#include "coordinator/campaign/board.hpp"
#include "coordinator/export/stories.hpp"

namespace trawl::campaign {

/// What was found, or how far the search got, as a phrase.
std::string standing_text(const Board& board, const Check& check);
/// "3 violated, 1 open, 30 hold".
std::string tally_text(const Board& board);

std::string board_text(const Board& board);
std::string history_text(const Board& board);
std::string board_json(const Board& board);
std::string board_junit(const Board& board);
/// One file with no scripts and no links outside it.
std::string board_html(const Board& board);

/// A trace file, executed on the text that it recorded.
struct Retelling {
  TraceRecord record;
  Model model;
  Story story;
};

/// Only steps within `margin` of either end get a scene. Throws InputError.
Retelling retell(const std::filesystem::path& trace, std::size_t margin);

}  // namespace trawl::campaign
