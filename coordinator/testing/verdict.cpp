// Sharing out the logs among workers.
#include "coordinator/testing/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <numeric>
#include <queue>
#include <set>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/run/workers/errand.hpp"
#include "coordinator/testing/log_values.hpp"
#include "coordinator/testing/verdict_judge.hpp"

namespace trawl::testing {

// NOLINTBEGIN: the names within are the library's.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LogOptions, format, start, time_scale)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VerdictRequest, import, logs, reading, component, hidden, observed,
                                   tolerance, complete, most_states, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LogVerdict, path, verdict, reason, message, line, text, allowed, events,
                                   seconds)
// NOLINTEND

namespace {

namespace fs = std::filesystem;

void check_numbers(const VerdictRequest& request) {
  mpq_class number;
  const std::string& start = request.reading.start;
  if (!read_number(request.tolerance, number) || number < 0)
    throw InputError("trawl: error: --tolerance: expected a number that is not negative");
  if (!read_number(request.reading.time_scale, number) || number <= 0)
    throw InputError("trawl: error: --time-scale: expected a positive number");
  if (!start.empty() && start != "first" && !read_number(start, number) && !read_date(start, number))
    throw InputError("trawl: error: --start: expected a number, a date or 'first'");
}

std::vector<std::string> files_of(const std::vector<std::string>& paths) {
  if (paths.empty()) throw InputError("trawl: error: name a log, a folder of logs, or - for standard input");
  if (std::ranges::count(paths, "-") > 1)
    throw InputError("trawl: error: standard input can be read only once");
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      files.push_back(path);
      continue;
    }
    std::set<std::string> inside;
    std::set<std::string> tests;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
      const std::string extension = extension_of(entry.path());
      for (const char* known : {".log", ".csv", ".tsv", ".jsonl", ".ndjson"}) {
        if (extension == known) inside.insert(entry.path());
      }
      if (extension == ".json" && entry.path().filename().string().starts_with("test_"))
        tests.insert(entry.path());
    }
    // A suite may have each test in several formats.
    if (inside.empty()) inside = std::move(tests);
    if (inside.empty())
      throw InputError(path + ": error: the folder has no .log, .csv, .jsonl or test_*.json file");
    files.insert(files.end(), inside.begin(), inside.end());
  }
  return files;
}

/// The numbers of the logs that `worker` takes: the largest left goes to whoever has the least so far.
std::vector<std::size_t> share_of(const std::vector<std::uint64_t>& sizes, std::uint32_t worker,
                                  std::uint32_t workers) {
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t index) { return sizes[index]; });
  using Load = std::pair<std::uint64_t, std::uint32_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (std::uint32_t each = 0; each < workers; ++each) loads.emplace(0, each);
  std::vector<std::size_t> share;
  for (const std::size_t index : order) {
    const auto [load, taker] = loads.top();
    loads.pop();
    loads.emplace(load + sizes[index] + 1, taker);
    if (taker == worker) share.push_back(index);
  }
  return share;
}

/// Workers read the files themselves. Pipes, and files that cannot be read, stay here.
std::vector<LogVerdict> judge_on_workers(const LogJudge& judge, VerdictRequest request,
                                         const std::vector<std::string>& files, const Placement& placement) {
  std::vector<LogVerdict> verdicts(files.size());
  std::vector<std::size_t> places;
  std::vector<std::uint64_t> sizes;
  request.logs.clear();
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::error_code error;
    const std::uint64_t size = fs::file_size(files[i], error);
    const fs::path real = error ? fs::path() : fs::canonical(files[i], error);
    if (error || files[i] == "-") {
      verdicts[i] = judge.judge({&files[i], 1}, 1)[0];
      continue;
    }
    places.push_back(i);
    sizes.push_back(size);
    request.logs.push_back(real);
  }
  const Json order{{"request", request}, {"sources", judge.sources()}, {"sizes", sizes}};
  for (const Json& answer : run_errand("verdict", order, placement)) {
    for (const Json& entry : answer) {
      const std::size_t place = places.at(entry.at(0));
      verdicts[place] = entry.at(1);
      verdicts[place].path = files[place];
    }
  }
  return verdicts;
}

}  // namespace

Json verdict_errand(const Json& order, const ErrandWorker& worker) {
  const VerdictRequest request = order.at("request");
  const std::vector<std::size_t> share = share_of(order.at("sizes"), worker.rank, worker.ranks);
  std::vector<std::string> paths;
  paths.reserve(share.size());
  for (const std::size_t index : share) paths.push_back(request.logs[index]);
  const LogJudge judge(request,
                       import_model(request.import, order.at("sources").get<RecordedSources>().sealed()));
  const std::vector<LogVerdict> verdicts = judge.judge(paths, worker.threads);
  Json answer = Json::array();
  for (std::size_t i = 0; i < share.size(); ++i) answer.push_back({share[i], verdicts[i]});
  return answer;
}

VerdictReport judge_logs(const VerdictRequest& request, const Placement& placement) {
  check_numbers(request);
  Model model = import_model(request.import);
  VerdictReport report{.model = request.import.path, .warnings = model.warnings};
  const LogJudge judge(request, std::move(model));
  const std::vector<std::string> files = files_of(request.logs);
  report.logs = has_workers(placement) ? judge_on_workers(judge, request, files, placement)
                                       : judge.judge(files, placement.threads);
  return report;
}

}  // namespace trawl::testing
