#include "coordinator/testing/generation/timed_run.hpp"

namespace trawl::testing {

Value TimedRun::time(const Context& context) {
  return interface_.timed ? context.cells[evaluator().cells().first[watched_.stopwatch]] : Value();
}

void TimedRun::rewind(Context& context, Value by) {
  if (!interface_.timed) return;
  context.cells[evaluator().cells().first[watched_.stopwatch]] = terms().subtract(time(context), by);
}

std::shared_ptr<const StepEvents> TimedRun::events(const Outcome& outcome) const {
  std::vector<Note> notes;
  for (const LogEntry& entry : outcome.log) {
    if (entry.kind != LogEntry::Kind::event) continue;
    std::uint32_t index = 0;
    notes.push_back({entry.kind, entry.id, index, Value()});
    for (const Value value : entry.values) notes.push_back({entry.kind, entry.id, ++index, value});
  }
  auto events = std::make_shared<StepEvents>(watched_);
  events->read(notes);
  return events;
}

}  // namespace trawl::testing
