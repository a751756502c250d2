#pragma once

#include "coordinator/campaign/board.hpp"
#include "coordinator/run/driver.hpp"
#include "coordinator/run/stopwatch.hpp"

namespace trawl::campaign {

/// Does one task and enters what it showed in the board's ledger. It enters nothing from a search during
/// which the files changed. `clock` gives the time of a verdict. Throws Failure if the campaign's folder
/// cannot be written.
void perform(const Task& task, Board& board, const Session& session, const Stopwatch& clock);

}  // namespace trawl::campaign
