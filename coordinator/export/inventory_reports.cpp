#include "coordinator/export/inventory_reports.hpp"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "coordinator/export/json.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/export/worker_figures.hpp"

namespace trawl {
namespace {

const char* name_of(RunState state) {
  return std::array{"running", "stopped", "finished", "repeated", "damaged"}[static_cast<int>(state)];
}

const char* name_of(Ending ending) {
  return std::array{
      "checkpointed", "interrupted", "exhausted", "found", "at its limit", "outgrown"}[static_cast<int>(
      ending)];
}

std::string columns(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      text += row[i] + std::string(widths[i] + 2 - width_of(row[i]), ' ');
    text += row.back() + '\n';
  }
  return text;
}

std::string search_text(const SearchEntry& search) {
  const std::string title = fmt::format("search {}: ", search.number);
  if (const auto& live = search.progress) {
    std::string text =
        fmt::format("{}{} for {}; {}, frontier {}; last checkpoint {} ago\n", title, live->activity,
                    duration_text(live->seconds), counted(live->states, "state"), grouped(live->frontier),
                    duration_text(live->checkpoint_age));
    for (const std::uint32_t worker : live->awaited) {
      text += fmt::format("  waiting {} for worker {}\n", duration_text(live->awaited_seconds), worker);
    }
    return text + worker_lines(live->workers, live->seconds);
  }
  if (!search.checkpoint) return title + "no checkpoint yet\n";
  const Checkpoint& last = *search.checkpoint;
  return fmt::format("{}{} after {}; {}; checkpoint {}; {}\n{}", title, name_of(last.ending),
                     duration_text(last.seconds), counted(last.results.states, "state"), last.number,
                     last.transport, worker_lines(last.workers, last_start_seconds(last)));
}

Json summary(const RunEntry& run) {
  return {{"run", run.name},
          {"state", name_of(run.state)},
          {"command", run.command},
          {"model", run.model},
          {"verdict", run.verdict.empty() ? Json() : Json(run.verdict)},
          {"states", run.states()},
          {"bytes", run.bytes}};
}

Json search_json(const SearchEntry& search) {
  Json json{{"number", search.number}};
  if (const auto& last = search.checkpoint) {
    json.update({{"ending", name_of(last->ending)},
                 {"checkpoint", last->number},
                 {"states", last->results.states},
                 {"seconds", last->seconds},
                 {"transport", last->transport},
                 {"workers", workers_json(last->workers, last_start_seconds(*last))}});
  }
  if (const auto& live = search.progress) {
    json.update({{"activity", live->activity},
                 {"states", live->states},
                 {"frontier", live->frontier},
                 {"checkpoint_age", live->checkpoint_age},
                 {"awaited", live->awaited},
                 {"workers", workers_json(live->workers, live->seconds)}});
  }
  return json;
}

}  // namespace

std::string runs_text(const std::vector<RunEntry>& runs) {
  std::vector<std::vector<std::string>> rows{{"run", "state", "verdict", "states", "size", "command"}};
  for (const RunEntry& run : runs) {
    rows.push_back({one_line(run.name), name_of(run.state), run.verdict.empty() ? "-" : run.verdict,
                    grouped(run.states()), size_text(run.bytes), one_line(run.command + ' ' + run.model)});
  }
  return columns(rows);
}

std::string runs_json(const std::vector<RunEntry>& runs) {
  Json list = Json::array();
  for (const RunEntry& run : runs) list.push_back(summary(run));
  return json_text({{"runs", list}});
}

std::string run_text(const RunEntry& run) {
  std::string text = runs_text({run});
  if (!run.damage.empty()) text += run.damage + '\n';
  for (const SearchEntry& search : run.searches) text += '\n' + search_text(search);
  return text;
}

std::string run_json(const RunEntry& run) {
  Json json = summary(run);
  json["searches"] = Json::array();
  for (const SearchEntry& search : run.searches) json["searches"].push_back(search_json(search));
  if (!run.damage.empty()) json["damage"] = run.damage;
  return json_text(json);
}

}  // namespace trawl
