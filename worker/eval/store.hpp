#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "common/term/cell_map.hpp"
#include "worker/eval/context.hpp"
#include "worker/solver/solver.hpp"

namespace trawl {

/// A LogEntry of fixed size. An event is a note with index 0, and then one for each of its values.
struct Note {
  LogEntry::Kind kind;
  std::uint32_t id;
  std::uint32_t index;
  Value value;
};

struct Change {
  std::uint32_t cell;
  Value old;
};

/// A state of the store that it can go back to.
struct Mark {
  std::uint32_t trail;
  std::uint32_t path;
  std::uint32_t log;
};

/// The one context on which a step works. Paths write in place and are undone, so none is ever copied.
class Store : public Context {
 public:
  Store(const Model& model, const CellMap& map, Terms& terms, Solver& solver, bool records_all);

  std::vector<Change> trail;
  std::vector<Note> log;
  /// Transitions that need no more notes, unless the store is recording.
  std::vector<std::uint8_t> fired;
  /// Whether writes and events are logged.
  const bool recording;
  /// Whether every transition that fires is logged, and not just each for the first time.
  bool logs_firing = recording;

  void begin_step();

  [[nodiscard]] Mark mark() const {
    return {static_cast<std::uint32_t>(trail.size()), static_cast<std::uint32_t>(path.size()),
            static_cast<std::uint32_t>(log.size())};
  }
  void undo(Mark to) {
    for (; trail.size() > to.trail; trail.pop_back()) cells[trail.back().cell] = trail.back().old;
    path.erase(path.begin() + to.path, path.end());
    log.erase(log.begin() + to.log, log.end());
  }
  /// Keeps one change for each cell after `since`: the earliest. No later mark may be in use.
  void compact_trail(Mark since);
  /// Calls `visit` with each cell that differs from what it was at `since`, and that value.
  template <class Visit>
  void for_each_change(Mark since, Visit visit) {
    ++visit_;
    for (std::size_t at = since.trail; at < trail.size(); ++at) {
      const Change change = trail[at];
      if (visited_[change.cell] == visit_) continue;
      visited_[change.cell] = visit_;
      if (change.old != cells[change.cell]) visit(change);
    }
  }

  /// Changes a cell without a note.
  void set(std::uint32_t cell, Value value) {
    if (cells[cell] == value) return;
    trail.emplace_back(cell, cells[cell]);
    cells[cell] = value;
  }
  void write(std::uint32_t cell, Value value, LogEntry::Kind kind = LogEntry::Kind::write) {
    set(cell, value);
    if (records()) [[unlikely]]
      note_write(cell, value, kind);
  }
  void fire(std::uint32_t transition) {
    if (logs_firing || fired[transition] == 0) [[unlikely]]
      note_firing(transition);
  }
  /// Notes `site`, to be reported if `condition` can hold when the path ends.
  void report(SiteId site, Value condition = Value::boolean(true));
  /// The log of a long loop stops growing: after that, it only takes what it does not hold yet.
  [[nodiscard]] bool records() const { return recording && log.size() < max_log; }

  /// A new unknown for `variable`, within its range.
  Value unknown(const Variable& variable);
  /// Whether the formula only keeps an unknown of this step within its range.
  [[nodiscard]] bool is_range(Value formula) const;
  /// `condition`, for some values of its symbols from `first_fresh` on.
  Value for_some(Value condition, std::uint32_t first_fresh);

  /// Whether the path and `formula` can hold together. An `unknown` answer is counted.
  Answer feasible(Value formula);
  /// Adds `formula` to the path, without asking whether it can hold.
  void add(Value formula);
  /// Adds `formula` unless it cannot hold.
  bool assume(Value formula) {
    if (formula.is_small()) return formula.is_true();
    if (feasible(formula) == Answer::no) return false;
    add(formula);
    return true;
  }
  [[nodiscard]] bool knows(Value formula) const;
  /// How many guards were added to paths so far.
  [[nodiscard]] std::uint64_t splits() const { return splits_; }

  /// Passes `answer` on, and counts it if it is `unknown`.
  Answer counted(Answer answer);
  /// Counts a reason why the run cannot prove anything.
  void leave_open(std::string_view reason);
  /// How often that has happened.
  [[nodiscard]] std::uint64_t doubts() const { return doubts_; }
  void count(Counters& counters) const;

 private:
  static constexpr std::size_t max_log = 1'000'000;

  void note_write(std::uint32_t cell, Value value, LogEntry::Kind kind);
  void note_firing(std::uint32_t transition);
  void note_once(const Note& note, std::uint32_t& place);

  const CellMap& map_;
  Terms& terms_;
  Solver& solver_;
  std::vector<Value> ranges_;
  std::vector<std::uint32_t> transition_notes_;  // Where each was last put in the log.
  std::vector<std::uint32_t> site_notes_;
  std::vector<std::uint64_t> visited_;
  std::uint64_t visit_ = 0;
  std::uint64_t splits_ = 0;
  std::uint64_t doubts_ = 0;
  Counters open_;
};

}  // namespace trawl
