#include <nlohmann/json.hpp>

#include "coordinator/campaign/reports.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/reports.hpp"
#include "coordinator/export/table_changes.hpp"

namespace trawl::campaign {
namespace {

Json check_json(const Board& board, const Check& check) {
  const Standing& standing = board[check];
  Json json{{"name", check.name},
            {"feature", check.feature},
            {"description", check.description},
            {"statement", check.statement},
            {"fields", check.fields},
            {"verdict", name_of(standing.verdict)},
            {"round", board.round_of(check)},
            {"seconds", standing.seconds},
            {"search_seconds", standing.search_seconds},
            {"summary", standing_text(board, check)},
            {"states", standing.states},
            {"vacuous", standing.vacuous},
            {"trace", nullptr},
            {"history", Json::array()}};
  if (standing.verdict == Verdict::violated) {
    const Discovery& violation = standing.violation;
    json.update({{"trace", board.trace_path(check).string()},
                 {"kind", violation.kind},
                 {"message", violation.message},
                 {"where", violation.where},
                 {"steps", violation.steps},
                 {"first_steps", standing.first_steps},
                 {"shortest", standing.shortest}});
  } else if (standing.verdict == Verdict::unknown) {
    json["coverage"] = {{"fired", standing.fired},
                        {"total", standing.transitions},
                        {"estimate", standing.estimate < 0 ? Json() : Json(standing.estimate)}};
  }
  if (!standing.run.empty()) json["run"] = standing.run;
  if (board.held.contains(check.name)) json["held"] = true;
  if (board.task && std::ranges::count(board.task->checks, &check) > 0)
    json["activity"] = board.task->activity();
  for (const auto& [time, event, detail] : standing.history)
    json["history"].push_back({{"time", time}, {"event", event}, {"detail", detail}});
  return json;
}

}  // namespace

std::string board_json(const Board& board) {
  Json json{{"command", "campaign"},
            {"title", board.list->title},
            {"file", board.list->file.path},
            {"models", board.list->models},
            {"verdict", name_of(board.verdict())},
            {"rounds", board.list->limits.rounds},
            {"seconds", board.seconds},
            {"properties", Json::array()}};
  if (board.task) json.update({{"activity", board.task->activity()}, {"activity_states", board.task_states}});
  if (!board.list->entries_to_add.empty() || !board.list->entries_to_delete.empty())
    json["table"] = changes_json(board.list->entries_to_add, board.list->entries_to_delete);
  if (board.paused) json["paused"] = true;
  if (!board.error.empty()) json["error"] = board.error;
  for (const Check& check : board.list->checks) json["properties"].push_back(check_json(board, check));
  return json_text(json);
}

}  // namespace trawl::campaign
