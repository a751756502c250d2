#pragma once

#include "coordinator/run/report.hpp"
#include "storage/run_folder.hpp"

namespace trawl {

/// Takes the word after `--reuse` for the name of a run, if it is one. Throws InputError if the request names
/// a run or an old version that cannot be read, or asks for what does not go together.
void settle_edit_options(Request& request, const std::string& store);

/// Gives search `number` of `run`, whose folder holds nothing but its job, all that carries over from the run
/// that the request names, or else from the latest that has any. If that is the whole result, it becomes
/// `start.from`.
Reuse take_over(const Request& request, const RunFolder& run, std::uint32_t number, Start& start);

/// `reuse` with how much the search kept.
Reuse with_counts(Reuse reuse, const SearchOptions& options, const Results& results);

/// Makes a search of `model` follow only one path of each transition that has nothing to do
/// with what has changed since `Request::changed_since`. `model` was imported with `import`.
void follow_changes(SearchOptions& options, const Request& request, ImportOptions import, const Model& model);
/// Why such a search proves nothing.
std::string one_path_caveat(const Request& request);

}  // namespace trawl
