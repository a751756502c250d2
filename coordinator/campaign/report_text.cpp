#include <fmt/core.h>

#include "common/errors.hpp"
#include "coordinator/campaign/reports.hpp"
#include "coordinator/export/reports.hpp"
#include "coordinator/export/table_changes.hpp"
#include "coordinator/export/words.hpp"

namespace trawl::campaign {
namespace {

std::string violation_text(const Standing& standing) {
  const char* source = standing.exhaustive ? "the exhaustive search" : "an old counterexample";
  std::string text = fmt::format(
      "{}; found by {}; {}", one_line(standing.violation.message, 80),
      standing.exhaustive || standing.round == 0 ? source : fmt::format("round {}", standing.round),
      counted(standing.violation.steps, "step"));
  if (standing.first_steps > standing.violation.steps) text += ", down from " + grouped(standing.first_steps);
  return standing.shortest ? text + ", the fewest possible" : text;
}

std::string open_text(const Standing& standing) {
  if (!standing.failure.empty()) return "failed: " + one_line(standing.failure);
  if (standing.inconclusive) return "no verdict: " + one_line(standing.reason);
  if (standing.round == 0 && !standing.exhaustive) return "not searched yet";
  std::string text = fmt::format("no violation in {}{}; {} visited", counted(standing.round, "round"),
                                 standing.exhaustive ? " and part of the exhaustive search" : "",
                                 counted(standing.states, "state"));
  if (standing.estimate >= 0)
    text += fmt::format(", an estimated {:.2g}% of all", std::min(standing.estimate * 100, 99.0));
  if (standing.transitions > 0)
    text += fmt::format("; {} of {} transitions", standing.fired, standing.transitions);
  return text;
}

}  // namespace

std::string standing_text(const Board& board, const Check& check) {
  const Standing& standing = board[check];
  if (standing.verdict == Verdict::violated) return violation_text(standing);
  if (standing.verdict == Verdict::unknown) return open_text(standing);
  const std::string proof = "proved on " + counted(standing.states, "state");
  return standing.vacuous.empty()
             ? proof
             : proof + ", but vacuously: never " + one_line(joined(standing.vacuous, ", "));
}

std::string tally_text(const Board& board) {
  return fmt::format("{} violated, {} open, {} proved", board.count(Verdict::violated),
                     board.count(Verdict::unknown), board.count(Verdict::holds));
}

std::string board_text(const Board& board) {
  std::string text;
  const std::string* feature = nullptr;
  for (const Check& check : board.list->checks) {
    if (feature == nullptr || *feature != check.feature) text += one_line(check.feature) + '\n';
    feature = &check.feature;
    const Verdict verdict = board[check].verdict;
    text +=
        fmt::format("  {:<9} {}: {}\n", name_of(verdict), one_line(check.name), standing_text(board, check));
    if (verdict == Verdict::violated)
      text += fmt::format("{:12}trawl replay {}\n", "", shell_word(board.trace_path(check)));
  }
  const std::string changes = changes_text(board.list->entries_to_add, board.list->entries_to_delete);
  if (!changes.empty()) text += '\n' + changes;
  return text + fmt::format("\n{}: {}\n", one_line(board.list->title), tally_text(board));
}

std::string history_text(const Board& board) {
  std::multimap<std::string, std::string> lines;
  for (const Check& check : board.list->checks) {
    for (const auto& [time, event, detail] : board[check].history) {
      lines.emplace(time, fmt::format("{}  {:<6}  {}{}{}\n", time, event, one_line(check.name),
                                      detail.empty() ? "" : ": ", one_line(detail)));
    }
  }
  std::string text;
  for (const auto& [time, line] : lines) text += line;
  return text.empty() ? "No property has a verdict yet.\n" : text;
}

Retelling retell(const std::filesystem::path& trace, std::size_t margin) {
  Retelling retelling{read_trace(trace)};
  const TraceOrigin& origin = retelling.record.origin;
  retelling.model = prepare_origin(import_model(origin.import, origin.sources.sealed()), origin);
  const Followed followed = follow_record(retelling.model, retelling.record, false);
  if (!followed.arrived) throw InputError(trace.string() + ": error: the trace does not replay");
  retelling.story = tell(retelling.model, followed.trace, margin);
  return retelling;
}

}  // namespace trawl::campaign
