#include "worker/trace/confirm.hpp"

#include "common/node/layout.hpp"
#include "worker/search/stepper.hpp"
#include "worker/trace/follow.hpp"

namespace trawl {
namespace {

std::optional<Trace> replayed(const Model& model, const Trace& guide, bool symbolic) {
  // A merged step that never ends has no outcome to tell which steps came before its loop.
  const std::uint32_t extra_steps = guide.target.sites == std::vector{endless_step} ? 1000 : 0;
  Followed followed = follow(model, guide, {.solves_inputs = symbolic, .extra_steps = extra_steps});
  if (symbolic && followed.arrived) followed = follow(model, followed.trace);
  return followed.arrived ? std::optional(std::move(followed.trace)) : std::nullopt;
}

/// `lasso` with `before` rounds of its cycle added to the stem, and a cycle of `rounds` rounds.
Trace unrolled(const Trace& lasso, std::size_t before, std::size_t rounds) {
  const auto cycle = lasso.moves.begin() + static_cast<std::ptrdiff_t>(lasso.cycle_start);
  Trace longer = lasso;
  for (std::size_t i = 1; i < before + rounds; ++i)
    longer.moves.insert(longer.moves.end(), cycle, lasso.moves.end());
  longer.cycle_start += before * (lasso.moves.end() - cycle);
  return longer;
}

}  // namespace

std::optional<Trace> confirm_outline(const Model& model, const Trace& outline) {
  const bool symbolic = node_format(model).symbolic();
  std::optional<Trace> trace = replayed(model, outline, symbolic);
  // Values that a reduction cleared, or that a symbol stood for, may take some rounds to settle or to return.
  constexpr std::pair<std::size_t, std::size_t> unrollings[] = {{1, 1}, {2, 1}, {2, 2}, {3, 3}, {4, 12}};
  for (const auto& [before, rounds] : unrollings) {
    if (!trace && outline.is_lasso()) trace = replayed(model, unrolled(outline, before, rounds), symbolic);
  }
  return trace;
}

}  // namespace trawl
