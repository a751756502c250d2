#include <cmath>

#include "coordinator/campaign/board.hpp"

namespace trawl::campaign {
namespace {

using Kind = Task::Kind;

/// Their conjunction must stay within the limits on nesting.
constexpr std::size_t max_sharers = 500;

bool past_rounds(const Board& board, const Standing& standing) {
  return standing.small || standing.exhaustive || standing.round >= board.list->limits.rounds;
}

/// Lower goes first. The first turn at proving a small model is as cheap as its next round would be.
std::uint32_t stage(const Board& board, const Standing& standing) {
  const bool early = !past_rounds(board, standing) || (standing.small && standing.turns == 0);
  return early ? standing.round : board.list->limits.rounds + standing.turns;
}

bool can_share(const Board& board, const Check& one, const Check& other) {
  const Standing& first = board[one];
  const Standing& second = board[other];
  return one.is_invariant() && other.is_invariant() && one.variant == other.variant && !first.alone &&
         !second.alone && first.run == second.run &&
         past_rounds(board, first) == past_rounds(board, second) &&
         (past_rounds(board, first) || first.round == second.round);
}

Task search_task(const Board& board, const std::vector<const Check*>& open) {
  // Invariants go first: theirs is the cheapest search, and settles the most.
  const Check& first = **std::ranges::min_element(open, {}, [&](const Check* check) {
    return std::pair(stage(board, board[*check]), !check->is_invariant());
  });
  const Standing& standing = board[first];
  Task task{.round = standing.round + 1};
  for (const Check* check : open) {
    if (check == &first || (task.checks.size() < max_sharers && can_share(board, first, *check)))
      task.checks.push_back(check);
  }
  task.kind = past_rounds(board, standing) ? Kind::exhaust : Kind::round;
  // Turns grow fourfold, so that loading the stored states again stays a small part of each.
  task.seconds = task.kind == Kind::round
                     ? std::ldexp(0.5, 2 * static_cast<int>(standing.round))
                     : std::ldexp(4, 2 * static_cast<int>(std::min(standing.turns, 10U)));
  return task;
}

Task shorten_task(const Board& board, const std::vector<const Check*>& violated) {
  const Check* check =
      *std::ranges::min_element(violated, {}, [&](const Check* one) { return board[*one].shorten_seconds; });
  const double spent = board[*check].shorten_seconds;
  return {.kind = Kind::shorten,
          .checks = {check},
          .seconds = std::min(0.5 + 3 * spent, board.list->limits.shorten_seconds - spent)};
}

}  // namespace

std::optional<Task> next_task(const Board& board, Effort effort) {
  std::vector<const Check*> open;
  std::vector<const Check*> violated;
  for (const Check& check : board.list->checks) {
    const Standing& standing = board[check];
    if (board.held.contains(check.name)) continue;
    if (standing.suspect) return Task{Kind::retry, {&check}};
    if (standing.open()) open.push_back(&check);
    if (standing.verdict == Verdict::violated && !standing.shortened &&
        standing.shorten_seconds < board.list->limits.shorten_seconds) {
      violated.push_back(&check);
    }
  }
  if (open.empty()) return violated.empty() ? std::nullopt : std::optional(shorten_task(board, violated));
  Task search = search_task(board, open);
  // Shortening gets a fifth of the time of the later rounds, and as much as the exhaustive searches.
  const bool due = (search.kind == Kind::exhaust || search.round > 2) &&
                   effort[Kind::shorten] <= effort[Kind::round] / 5 + effort[Kind::exhaust];
  return due && !violated.empty() ? shorten_task(board, violated) : std::move(search);
}

}  // namespace trawl::campaign
