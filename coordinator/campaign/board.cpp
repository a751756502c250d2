#include "coordinator/campaign/board.hpp"

namespace trawl::campaign {

std::string Task::activity() const {
  switch (kind) {
    case Kind::retry: return "trying an old counterexample";
    case Kind::round: return "round " + std::to_string(round);
    case Kind::shorten: return "shortening";
    default: return "exhaustive search";
  }
}

Ledger Board::standings_in(const Task& some) const {
  Ledger standings;
  for (const Check* check : some.checks) standings[check->name] = (*this)[*check];
  return standings;
}

std::size_t Board::count(Verdict verdict) const {
  return std::ranges::count(list->checks, verdict,
                            [&](const Check& check) { return (*this)[check].verdict; });
}

Verdict Board::verdict() const {
  if (count(Verdict::violated) > 0) return Verdict::violated;
  // The lines are about files that have since been edited into something unreadable.
  return count(Verdict::unknown) > 0 || !error.empty() ? Verdict::unknown : Verdict::holds;
}

std::uint32_t Board::round_of(const Check& check) const {
  const Standing& standing = (*this)[check];
  return standing.exhaustive ? list->limits.rounds + 1 : standing.round;
}

std::filesystem::path Board::trace_path(const Check& check) const {
  return folder / ("trace-" + digest({check.name}) + ".json");
}

}  // namespace trawl::campaign
