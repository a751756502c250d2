#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "coordinator/cli/options.hpp"
#include "coordinator/dashboard/site.hpp"
#include "coordinator/export/exporters.hpp"
#include "coordinator/export/inventory_reports.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/stored_run.hpp"
#include "coordinator/run/timeline.hpp"

namespace trawl::dashboard {
namespace {

/// Unlike `RunFolder::open`, it takes no path for a name.
RunFolder run_called(const std::string& store, const std::string& name) {
  for (RunFolder& run : RunFolder::list(store)) {
    if (run.name() == name) return std::move(run);
  }
  throw InputError("the store has no run called " + one_line(name));
}

std::string list_json(const std::string& store) {
  std::vector<RunEntry> entries;
  for (const RunFolder& run : RunFolder::list(store)) entries.push_back(describe_run(run));
  return runs_json(entries);
}

std::string details_json(const RunFolder& run) {
  Json json = Json::parse(run_json(describe_run(run)));
  for (Json& search : json["searches"]) {
    search["samples"] = Json::array();
    for (const Sample& sample : Timeline::read(run.search(search["number"]).path())) {
      search["samples"].push_back({sample.seconds, sample.states, sample.frontier, sample.memory_bytes});
    }
  }
  return json_text(json, -1);
}

std::string coverage_json(const SearchFolder& search) {
  const std::optional<Checkpoint> last = search.has_job() ? search.latest() : std::nullopt;
  if (!last) throw InputError("this search has no checkpoint yet");
  const Job job = search.job();
  const Coverage coverage = transition_coverage(job.model, CoverageScope::model, last->results.fired);
  Json files = Json::array();
  for (const SourceFile& file : job.model.sources.files()) {
    const auto lines = coverage.lines.find(file.path);
    if (lines == coverage.lines.end()) continue;
    Json entry{{"path", as_utf8(file.path)},
               {"text", as_utf8(file.text)},
               {"fired", Json::array()},
               {"missed", Json::array()}};
    for (const auto& [line, fired] : lines->second) {
      if (fired > 0) entry["fired"].push_back(line);
    }
    for (const Gap& gap : coverage.transitions.gaps) {
      if (gap.file == file.path) entry["missed"].push_back(gap.line);
    }
    files.push_back(std::move(entry));
  }
  return json_text(
      {{"fired", coverage.transitions.reached()}, {"total", coverage.transitions.total}, {"files", files}},
      -1);
}

}  // namespace

std::optional<Answer> answer_on_runs(const Query& query, const std::string& store) {
  if (query.path == "/api/runs") return Answer{list_json(store)};
  if (!query.path.starts_with("/api/run")) return std::nullopt;
  const RunFolder run = run_called(store, query["name"]);
  if (query.path == "/api/run") return Answer{details_json(run)};
  if (query.path == "/api/run/coverage")
    return Answer{coverage_json(run.search(parse_count(query["search"], 0, UINT32_MAX)))};
  if (query.path != "/api/run/tree") return std::nullopt;
  return Answer{
      tree_json(tree_of(StoredRun::open(store, run.name()), parse_count(query["limit"], 1, max_tree_nodes)))};
}

}  // namespace trawl::dashboard
