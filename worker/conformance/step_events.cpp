#include "worker/conformance/step_events.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace trawl::conformance {
namespace {

bool starts_event(const Note& note) { return note.kind == LogEntry::Kind::event && note.index == 0; }

}  // namespace

void StepEvents::read(std::span<const Note> log) {
  seen_.clear();
  values_.clear();
  prompted_ = forks_ = false;
  for (std::size_t at = 0; at < log.size(); ++at) {
    if (!starts_event(log[at])) continue;
    const EventId id{log[at].id};
    const Meaning meaning = watched_.meanings[id];
    prompted_ |= meaning == Meaning::input || meaning == Meaning::unseen_input;
    forks_ |= meaning == Meaning::fork;
    if (meaning != Meaning::input && meaning != Meaning::output) continue;
    Seen event{.event = id, .first_value = static_cast<std::uint32_t>(values_.size())};
    while (at + 1 < log.size() && log[at + 1].kind == LogEntry::Kind::event && log[at + 1].index > 0)
      values_.push_back(log[++at].value);
    if (watched_.stopwatch != none<VarId>) {
      event.time = values_.back();
      values_.pop_back();
    }
    event.values = values_.size() - event.first_value;
    seen_.push_back(event);
  }
  forks_ &= seen_.size() > 1;
  if (in_line()) return;
  // An offer may stand later in the log than its acceptance.
  for (OffersByLink known;;) {
    OffersByLink found = order(log, known);
    if (found == known) return;
    known = std::move(found);
  }
}

std::vector<StepEvents::Seen> StepEvents::in_order() const {
  if (in_line()) return seen_;
  std::vector<Seen> ordered = seen_;
  // Whatever must come before an event has fewer before itself.
  std::ranges::stable_sort(ordered, {}, [](const Seen& event) { return std::popcount(event.after); });
  return ordered;
}

StepEvents::OffersByLink StepEvents::order(std::span<const Note> log, const OffersByLink& known) {
  struct Fork {
    std::uint64_t before;
    std::uint64_t within;
  };
  std::vector<Fork> open;
  OffersByLink offers;
  std::uint64_t past = 0;
  std::size_t next = 0;
  for (std::size_t at = 0; at < log.size(); ++at) {
    if (!starts_event(log[at])) continue;
    switch (watched_.meanings[EventId{log[at].id}]) {
      case Meaning::input:
      case Meaning::output:
        seen_[next].after = past;
        past |= bit(next++);
        break;
      case Meaning::fork: open.push_back({past, past}); break;
      case Meaning::branch: open.back().within |= std::exchange(past, open.back().before); break;
      case Meaning::join:
        past |= open.back().within;
        open.pop_back();
        break;
      case Meaning::offer: {
        Offers& same_link = offers[log[at + 1].value.as_small()];
        same_link = {same_link.count + 1, past};
        break;
      }
      case Meaning::accept: {
        // Of several offers on one link, the log does not tell which was accepted here.
        const auto offer = known.find(log[at + 1].value.as_small());
        if (offer != known.end() && offer->second.count == 1) past |= offer->second.after;
        break;
      }
      default: break;
    }
  }
  return offers;
}

}  // namespace trawl::conformance
