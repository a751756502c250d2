#include "coordinator/run/reuse.hpp"

#include <fmt/core.h>

#include "common/change/comparison.hpp"
#include "common/change/transition_code.hpp"
#include "common/errors.hpp"
#include "common/search/counters.hpp"
#include "storage/step_files.hpp"
#include "worker/reuse/carry_over.hpp"
#include "worker/reuse/steppers.hpp"

namespace trawl {
namespace {

namespace fs = std::filesystem;

/// How far back in the store a run to start from is sought.
constexpr std::size_t most_runs = 8;
/// A search keeps the steps of this many earlier versions.
constexpr std::size_t most_versions = 8;
/// Each of them whose nodes must be translated slows every look-up that fails.
constexpr std::size_t most_translated = 2;

std::uintmax_t step_bytes(const fs::path& version) {
  std::uintmax_t bytes = 0;
  std::error_code ignored;
  for (const auto& file : fs::directory_iterator(version / steps_folder, ignored)) bytes += file.file_size();
  return bytes;
}

/// The folders with a job and its steps: the search's own, and then those that it took over, largest first.
std::vector<fs::path> versions_in(const SearchFolder& search) {
  std::multimap<std::uintmax_t, fs::path, std::greater<>> by_size;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(search.path() / versions_folder, ignored))
    by_size.emplace(step_bytes(entry.path()), entry.path());
  std::vector<fs::path> versions{search.path()};
  for (const auto& [bytes, path] : by_size) versions.push_back(path);
  return versions;
}

/// What an identical search found, unless a new one might get further.
std::optional<Checkpoint> result_of(const SearchFolder& earlier) {
  std::optional<Checkpoint> last = earlier.latest();
  if (!last || last->resumable() || last->results.counters["solver.unknown"] > 0) return std::nullopt;
  const auto is_here = [&](const Segment& segment) { return fs::exists(earlier.path() / segment.database); };
  if (!std::ranges::all_of(last->segments, is_here)) return std::nullopt;
  std::erase_if(last->results.counters, [](const auto& entry) {
    return entry.first.starts_with("reuse.") ||
           (entry.first.starts_with("solver.") && entry.first != "solver.equal_only");
  });
  last->results.counters[kept_counter] = last->results.counters[kept_edges_counter] = last->results.states;
  std::ranges::fill(last->workers, WorkerFigures{});
  last->seconds = 0;
  return last;
}

/// Returns why nothing carries over, or else "".
std::string take_from(const SearchFolder& earlier, const SearchFolder& own, Start& start) {
  std::string obstacle;
  std::size_t taken = 0;
  std::size_t translated = 0;
  for (const fs::path& version : versions_in(earlier)) {
    const Alignment alignment = align(SearchFolder(version).job(), start.job);
    if (version == earlier.path()) {
      obstacle = alignment.obstacle.empty() ? "it has no stored steps" : alignment.obstacle;
      if (alignment.identical) start.from = result_of(earlier);
    }
    if (!alignment.obstacle.empty() || taken == most_versions || step_bytes(version) == 0) continue;
    if (!alignment.steps.written_alike && ++translated > most_translated) continue;
    const fs::path folder = own.path() / versions_folder / std::to_string(taken++);
    share_files(version / steps_folder, folder / steps_folder);
    share_files(version / "job", folder / "job");
    alignment.steps.write(folder);
  }
  if (!start.from) return taken > 0 ? "" : obstacle;
  for (const Segment& segment : start.from->segments) {
    if (fs::exists(own.path() / segment.database)) continue;
    share_files(earlier.path() / segment.database, own.path() / segment.database);
    sync_folder_and_files(own.path() / segment.database);
  }
  own.commit(*start.from);
  return "";
}

Reuse take_from(const RunFolder& earlier, const SearchFolder& own, std::uint32_t number, Start& start) {
  std::vector<std::uint32_t> searches = earlier.searches();
  std::ranges::stable_partition(searches, [&](std::uint32_t other) { return other == number; });
  Reuse reuse{.run = earlier.name()};
  for (const std::uint32_t other : searches) {
    std::string obstacle;
    try {
      obstacle = take_from(earlier.search(other), own, start);
    } catch (const std::runtime_error& error) {
      obstacle = error.what();
      start.from.reset();
      own.create(start.job);
    }
    if (obstacle.empty()) return {.run = earlier.name()};
    if (reuse.afresh.empty()) reuse.afresh = obstacle;
  }
  if (searches.empty()) reuse.afresh = "it has no stored steps";
  return reuse;
}

Model import_old_version(const Request& request, ImportOptions import) {
  const std::string& language = language_for(import).name;
  import.path = request.changed_since;
  if (const std::string& other = language_for(import).name; other != language) {
    throw InputError(fmt::format("{}: error: this is {}, and {} is {}", import.path, other,
                                 request.import.path, language));
  }
  // These may name what only the new version has.
  import.formulas = import.invariants = import.predicates = {};
  return import_model(import);
}

}  // namespace

void settle_edit_options(Request& request, const std::string& store) {
  std::vector<std::string>& more = request.import.more_paths;
  if (request.reuse && request.reuse_run.empty() && !more.empty() && !fs::is_regular_file(more.back())) {
    request.reuse_run = more.back();
    more.pop_back();
  }
  request.reuse |= !request.reuse_run.empty();
  if (!request.reuse && request.changed_since.empty()) return;
  if (request.reuse && !request.changed_since.empty())
    throw InputError("trawl: error: choose one of --reuse and --changed-since");
  if (request.prunes() || !request.route.waypoints.empty())
    throw InputError("trawl: error: --quick, --swarm and --through take neither --reuse nor --changed-since");
  // A resumed run may have another working folder.
  if (!request.reuse_run.empty()) request.reuse_run = RunFolder::open(store, request.reuse_run).path();
  if (request.changed_since.empty()) return;
  import_old_version(request, request.import);
  request.changed_since = fs::absolute(request.changed_since);
}

Reuse take_over(const Request& request, const RunFolder& run, std::uint32_t number, Start& start) {
  const fs::path store = run.path().parent_path();
  const SearchFolder own = run.search(number);
  if (!request.reuse_run.empty()) {
    try {
      return take_from(RunFolder::open(store, request.reuse_run), own, number, start);
    } catch (const InputError&) {
      return {.run = request.reuse_run, .afresh = "it is gone"};
    }
  }
  std::vector<RunFolder> runs = RunFolder::list(store);
  std::erase_if(runs, [&](const RunFolder& other) { return other.name() == run.name(); });
  Reuse latest{.afresh = "the store has no earlier run"};
  for (std::size_t back = 1; back <= std::min(runs.size(), most_runs); ++back) {
    Reuse reuse = take_from(runs[runs.size() - back], own, number, start);
    if (reuse.afresh.empty()) return reuse;
    if (back == 1) latest = std::move(reuse);
  }
  return latest;
}

Reuse with_counts(Reuse reuse, const SearchOptions& options, const Results& results) {
  const auto count = [&](const char* name) { return count_of(results.counters, name); };
  // In a tree every edge leads to a node of its own, and most nodes are never expanded.
  const bool tree = options.merge == Merge::none && count(kept_counter) > 0;
  reuse.kept = std::min(tree ? count(kept_edges_counter) + 1 : count(kept_counter), results.states);
  reuse.retried = std::min(count(retried_counter), reuse.kept);
  return reuse;
}

void follow_changes(SearchOptions& options, const Request& request, ImportOptions import,
                    const Model& model) {
  Model old_model = import_old_version(request, std::move(import));
  adopt_instance_names(old_model, model);
  const Comparison comparison = compare_models(old_model, model);
  const std::vector<bool> touched = comparison.touched();
  options.probe = false;
  FilterSpec& filter = options.filters.emplace_back(FilterSpec{one_path_name});
  std::map<std::pair<MachineId, std::uint32_t>, std::int64_t> first_options;
  for (const TransitionId id : model.transitions.ids()) {
    const Transition& transition = model.transitions[id];
    std::int64_t group = index_of(id);
    // The options of an `if` or a `do` are the paths of one statement.
    if (!is_drawn(model, transition) && !model.machines[transition.machine].observer)
      group = first_options.try_emplace({transition.machine, transition.source}, group).first->second;
    filter.arguments.push_back(comparison.pervasive || touched[index_of(id)] ? explored_fully : group);
  }
}

std::string one_path_caveat(const Request& request) {
  return fmt::format("only what has to do with the changes since {} was explored fully",
                     fs::path(request.changed_since).filename().string());
}

}  // namespace trawl
