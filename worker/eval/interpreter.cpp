#include "worker/eval/interpreter.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "worker/eval/no_way_out.hpp"

namespace trawl {
namespace {

constexpr std::size_t max_choices = 2'000'000;
constexpr std::size_t max_term_bytes = std::size_t{256} << 20;
constexpr std::size_t max_recorded_bytes = std::size_t{1} << 30;
/// A step that is too long to follow records no outcome with a longer log.
constexpr std::size_t max_runaway_log = 1'000;
/// From here on, a choice is only kept if a later alternative gets past its guards. Loops need that to run in
/// constant memory; elsewhere it would test guards twice for nothing.
constexpr std::size_t many_choices = 64;
/// Up to here each path of a concrete step is an outcome of its own. A recorded one takes far more memory.
constexpr std::uint64_t many_outcomes = 100'000;
constexpr std::uint64_t many_recorded_outcomes = 1'000;

}  // namespace

Interpreter::Interpreter(const Model& model, const CellMap& map, const Analysis& analysis, Terms& terms,
                         Store& store, Expressions& expressions, bool concrete)
    : model_(model),
      map_(map),
      terms_(terms),
      store_(store),
      expressions_(expressions),
      program_(model, map, analysis, store.recording),
      meetings_(model, map, terms, store, *this),
      loops_(store),
      crossings_(store),
      concrete_(concrete),
      frames_(64) {
  for (std::uint32_t cell = 0; cell < map.size(); ++cell) {
    if (model.variables[map.variable[cell]].role == Role::clock) clocks_.push_back(cell);
  }
}

Losses Interpreter::run(StmtId statement, OutcomeSink& sink) {
  sink_ = &sink;
  losses_ = {};
  term_bytes_ = terms_.bytes();
  recorded_bytes_ = 0;
  store_.begin_step();
  loops_.begin_step();
  crossings_.begin_step();
  outcomes_left_ = !concrete_ ? UINT64_MAX : store_.recording ? many_recorded_outcomes : many_outcomes;
  explore(program_.block(statement), {});
  return losses_;
}

[[gnu::always_inline]] inline Interpreter::Choice& Interpreter::push_choice(Choice::Kind kind, Next at,
                                                                            std::uint32_t next, Value value) {
  const std::uint32_t frames_end = std::max(frame_ + 1, choices_.empty() ? 0 : choices_.back().frames_end);
  // Field by field: a copy of a whole choice would stall on the narrow stores that made it.
  Choice& choice = choices_.emplace_back(kind);
  choice.next = next;
  choice.at = at;
  choice.value = value;
  choice.mark = store_.mark();
  choice.frame = frame_;
  choice.frames_end = frames_end;
  choice.calls = calls_;
  return choice;
}

void Interpreter::push_frame(Frame::Kind kind, Next resume) {
  const std::uint32_t slot = std::max(frame_ + 1, choices_.back().frames_end);
  if (slot >= frames_.size()) [[unlikely]]
    frames_.resize(2 * slot);
  const std::uint64_t serial = kind <= Frame::Kind::resume ? ++serials_ : frames_[frame_].serial;
  frames_[slot] = {kind, frame_, static_cast<std::uint32_t>(choices_.size() - 1), resume, serial};
  frame_ = slot;
}

inline Interpreter::Next Interpreter::enter(const Instruction& at, Next target) {
  descend(at);
  return (!at.looping && outcomes_left_ > 0) || may_go_round(at, target) ? target : nullptr;
}

inline Interpreter::Next Interpreter::leave() {
  for (;;) {
    Frame& frame = frames_[frame_];
    if (frame.kind == Frame::Kind::resume) {
      frame_ = frame.parent;
      return frame.resume;
    }
    if (frame.kind == Frame::Kind::root || frame.kind == Frame::Kind::probe) {
      conclude(PathEnd::done);
      return nullptr;
    }
    note_outcome(frame);
    frame_ = live_parent(frame_);
    drop_spent_choices();
  }
}

// Most alternatives fail at a concrete guard, and need no choice to come back to.
inline Interpreter::Next Interpreter::past_guards(Next at) {
  for (; at->action == Opcode::assume; ++at) {
    regions_run[at->region] = true;
    const Value guard = expressions_.quickly(at->expr);
    if (!guard.is_true()) return guard.is_false() ? nullptr : at;
  }
  return at;
}

Interpreter::Next Interpreter::take_alternative(const Instruction& at, std::uint32_t first) {
  for (std::uint32_t next = first; next < at.count;) {
    const Next start = past_guards(at.targets[next++]);
    if (start == nullptr) continue;
    if (choices_.size() > many_choices) {
      while (next < at.count && past_guards(at.targets[next]) == nullptr) ++next;
    }
    if (next < at.count) push_choice(Choice::Kind::alternative, &at, next);
    return start;
  }
  return nullptr;
}

[[gnu::always_inline]] inline Interpreter::Next Interpreter::execute(const Instruction& at) {
  const auto next_if = [&](bool goes_on) { return goes_on ? &at + 1 : nullptr; };
  Value value;
  regions_run[at.region] = true;
  switch (at.action) {
    case Opcode::leave: return leave();
    case Opcode::enter: return enter(at, at.targets[0]);
    case Opcode::run: return enter(at, at.targets[store_.cells[at.id].as_small()]);
    case Opcode::choice: descend(at); return take_alternative(at, 0);
    case Opcode::assume: return next_if(evaluate(at.expr, value) && store_.assume(value));
    case Opcode::assign:
      if (!evaluate(at.expr, value)) return nullptr;
      if (value.is_term()) return next_if(write(at.id, value));
      store_.write(at.id, value);
      return &at + 1;
    case Opcode::assign_element:
      return next_if(
          evaluate(at.expr, value) &&
          write_element(*at.stmt, at.stmt->exprs.size() > 1 ? at.stmt->exprs[1] : none<ExprId>, value));
    case Opcode::fresh:
      return next_if(write_element(*at.stmt, at.expr, store_.unknown(model_.variables[VarId{at.id}])));
    case Opcode::elapse: return next_if(elapse(at));
    case Opcode::check:
      if (!evaluate(at.expr, value)) return nullptr;
      if (!value.is_true()) store_.report(at.stmt->site, terms_.negation(value));
      return &at + 1;
    case Opcode::fault: return next_if(survive({at.stmt->site, Value::boolean(true)}));
    case Opcode::branch: return branch(at);
    case Opcode::select: return select(at);
    case Opcode::or_else:
    case Opcode::prefer:
    case Opcode::probe: return try_first(at);
    case Opcode::stop: conclude(PathEnd::stopped); return nullptr;
    case Opcode::fire: store_.fire(at.id); return &at + 1;
    case Opcode::observe: observe(*at.stmt); return &at + 1;
    case Opcode::gather: return gather(at);
    case Opcode::wait: return wait(at);
  }
  return nullptr;
}

[[gnu::always_inline]] inline Interpreter::Next Interpreter::backtrack() {
  const Choice& choice = choices_.back();
  const auto [kind, next, at, value, ways] =
      std::tuple(choice.kind, choice.next, choice.at, choice.value, choice.ways);
  store_.undo(choice.mark);
  frame_ = choice.frame;
  calls_ = choice.calls;
  choices_.pop_back();
  switch (kind) {
    case Choice::Kind::barrier: return nullptr;
    case Choice::Kind::alternative: return take_alternative(*at, next);
    case Choice::Kind::key: return take_key(*at, next, value);
    case Choice::Kind::way: return take_way(*at, *ways, next);
    case Choice::Kind::otherwise: store_.add(value); return at;
    case Choice::Kind::fallback: return store_.assume(value) ? at : nullptr;
    default: --probes_; return at->targets[kind == Choice::Kind::probe_passed ? 1 : 2];
  }
}

void Interpreter::explore(const Instruction* at, Meetings::Returns returns) {
  const std::size_t outer_choices = choices_.size();
  push_choice(Choice::Kind::barrier, nullptr);
  push_frame(Frame::Kind::root);
  for (std::size_t i = returns.size(); i-- > 0;) push_frame(Frame::Kind::resume, returns[i]);
  do {
    while (at != nullptr) at = execute(*at);
    at = backtrack();
  } while (choices_.size() > outer_choices);
}

bool Interpreter::may_go_round(const Instruction& at, Next target) {
  if (at.commits) commit();
  const Mark latest = choices_.back().mark;
  if (store_.trail.size() > latest.trail + 2 * store_.cells.size() + 1024) store_.compact_trail(latest);
  const bool crowded = choices_.size() > max_choices || terms_.bytes() > term_bytes_ + max_term_bytes;
  const RoutineId routine = at.stmt->kind == StmtKind::call ? RoutineId{at.id} : none<RoutineId>;
  switch (watch({{target, frames_[frame_].serial}, ++calls_, probes_ > 0, crowded, choices_.size()})) {
    case LoopWatch::Verdict::go_on: return true;
    case LoopWatch::Verdict::too_many_splits: return give_up("a loop splits too often in one step");
    case LoopWatch::Verdict::too_long:
      if (probes_ == 0 && routine != none<RoutineId> && is_trap(routine)) {
        losses_.endless = true;
        losses_.routine = routine;
        break;
      }
      // A search may have shown it to be endless, once reductions had dropped its counters.
      if (concrete_ && losses_.routine == none<RoutineId>) losses_.routine = routine;
      return give_up("a step is too long to follow");
    case LoopWatch::Verdict::merged:
      for (const Note& note : store_.log) {
        if (note.kind == LogEntry::Kind::fired) store_.fired[note.id] = 1;
      }
      return false;
    case LoopWatch::Verdict::repeated: break;
    case LoopWatch::Verdict::can_be_endless: note_cut("a step is too long to follow"); [[fallthrough]];
    case LoopWatch::Verdict::endless:
      if (probes_ > 0 || losses_.endless) break;
      losses_.endless = true;
      losses_.routine = routine;
  }
  conclude(PathEnd::dropped);
  return false;
}

bool Interpreter::is_trap(RoutineId routine) {
  const auto [entry, added] = traps_.try_emplace(routine);
  if (added) entry->second = has_no_way_out(model_, routine);
  return entry->second;
}

LoopWatch::Verdict Interpreter::watch(const LoopWatch::Call& call) {
  if (outcomes_left_ == 0 && !losses_.endless) {
    // A mark around the call would have to learn whether the other path had an outcome.
    const bool unmarked = frames_[frame_].kind <= Frame::Kind::resume;
    switch (crossings_.visit(call, unmarked && !call.probing && !meetings_.collecting())) {
      case Crossings::Visit::again: return LoopWatch::Verdict::merged;
      case Crossings::Visit::circle: return loops_.note_endless();
      case Crossings::Visit::first: break;
    }
  }
  return loops_.enter(call);
}

Interpreter::Next Interpreter::try_first(const Instruction& at) {
  if (at.commits) commit();
  descend(at);
  const Next start = past_guards(at.targets[0]);
  if (start == nullptr) return at.targets[at.count - 1];
  if (at.action == Opcode::probe) {
    ++probes_;
    push_choice(Choice::Kind::probe_failed, &at);
    push_frame(Frame::Kind::probe);
  } else {
    push_choice(Choice::Kind::fallback, at.targets[1], store_.symbols, Value::boolean(true));
    const Frame::Kind preferring = at.id == 0 ? Frame::Kind::prefer : Frame::Kind::prefer_exactly;
    push_frame(at.action == Opcode::prefer ? preferring : Frame::Kind::or_else);
  }
  return start;
}

Interpreter::Next Interpreter::branch(const Instruction& at) {
  Value condition;
  if (!evaluate(at.expr, condition)) return nullptr;
  descend(at);
  if (condition.is_small()) return at.targets[condition.is_true() ? 0 : 1];
  if (store_.feasible(condition) == Answer::no) return at.targets[1];
  const Value opposite = terms_.negation(condition);
  if (store_.knows(condition) || store_.feasible(opposite) == Answer::no) return at.targets[0];
  push_choice(Choice::Kind::otherwise, at.targets[1], 0, opposite);
  store_.add(condition);
  return at.targets[0];
}

Interpreter::Next Interpreter::select(const Instruction& at) {
  Value value;
  if (!evaluate(at.expr, value)) return nullptr;
  descend(at);
  if (!value.is_small()) return take_key(at, 0, value);
  const auto& keys = at.stmt->keys;
  const auto found = std::ranges::lower_bound(keys, value.as_small());
  return at.targets[found != keys.end() && *found == value.as_small() ? found - keys.begin() : keys.size()];
}

Interpreter::Next Interpreter::take_key(const Instruction& at, std::uint32_t index, Value value) {
  const auto& keys = at.stmt->keys;
  if (index < keys.size()) {
    push_choice(Choice::Kind::key, &at, index + 1, value);
    const bool possible = store_.assume(terms_.compare(TermKind::equal, value, terms_.integer(keys[index])));
    return possible ? at.targets[index] : nullptr;
  }
  values_.clear();
  for (const auto key : keys)
    values_.push_back(terms_.compare(TermKind::not_equal, value, terms_.integer(key)));
  return store_.assume(terms_.conjunction(values_)) ? at.targets[index] : nullptr;
}

Interpreter::Next Interpreter::gather(const Instruction& at) {
  const bool ways_in_use = meetings_.collecting() || (first_way_choice_ < choices_.size() &&
                                                      choices_[first_way_choice_].kind == Choice::Kind::way);
  if (!ways_in_use) {
    meetings_.clear();
    first_way_choice_ = choices_.size();
  }
  const Meetings::Ids& ways = meetings_.gather(at);
  return ways.empty() ? nullptr : take_way(at, ways, 0);
}

Interpreter::Next Interpreter::take_way(const Instruction& at, const Meetings::Ids& ways,
                                        std::uint32_t index) {
  if (index + 1 < ways.size()) push_choice(Choice::Kind::way, &at, index + 1).ways = &ways;
  const std::uint32_t way = ways[index];
  meetings_.apply(way);
  if (meetings_.waits(way)) {
    if (find_returns()) meetings_.keep_inner(way, returns_);
    return nullptr;
  }
  if (meetings_.ending(way) == PathEnd::done) return &at + 1;
  conclude(meetings_.ending(way));
  return nullptr;
}

Interpreter::Next Interpreter::wait(const Instruction& at) {
  values_.clear();
  for (const ExprId expr : at.stmt->exprs) {
    Value value;
    if (!evaluate(expr, value)) return nullptr;
    values_.push_back(value);
  }
  if (find_returns()) meetings_.keep_waiting(at, values_, returns_);
  return nullptr;
}

// What a waiting path has left to do. False if nobody can resume it.
bool Interpreter::find_returns() {
  if (!meetings_.collecting()) return false;
  returns_.clear();
  for (const Frame* frame = &frames_[frame_]; frame->kind != Frame::Kind::root;
       frame = &frames_[frame->parent]) {
    if (frame->kind == Frame::Kind::probe) return false;
    if (frame->kind == Frame::Kind::resume) returns_.push_back(frame->resume);
  }
  return true;
}

// Makes the path an outcome of every statement that it is in. False if that settled a probe, whose attempt
// must then go no further.
bool Interpreter::conclude(PathEnd ending) {
  for (std::uint32_t at = frame_; frames_[at].kind != Frame::Kind::root; at = live_parent(at)) {
    Frame& frame = frames_[at];
    if (frame.kind == Frame::Kind::probe) {
      choices_.erase(choices_.begin() + frame.choice + 1, choices_.end());
      choices_.back().kind = Choice::Kind::probe_passed;
      return false;
    }
    if (frame.kind != Frame::Kind::resume) note_outcome(frame);
  }
  if (meetings_.collecting()) {
    meetings_.keep(ending);
  } else if (ending != PathEnd::dropped) {
    if (outcomes_left_ > 0) --outcomes_left_;
    if (!store_.recording || finds_room_to_record()) sink_->outcome(ending);
  }
  return true;
}

// A loop that can be left in each round has millions of outcomes, each with its whole log.
bool Interpreter::finds_room_to_record() {
  const std::size_t bytes = (store_.cells.size() + store_.path.size()) * sizeof(Value) +
                            store_.log.size() * (sizeof(LogEntry) + sizeof(Value));
  if (recorded_bytes_ + bytes > max_recorded_bytes ||
      (loops_.is_exhausted() && store_.log.size() > max_runaway_log)) {
    note_cut("a step is too long to follow");
    return false;
  }
  recorded_bytes_ += bytes;
  return true;
}

void Interpreter::note_outcome(Frame& mark) {
  if (mark.kind == Frame::Kind::spent) return;
  Choice& choice = choices_[mark.choice];
  Value rest = Value::boolean(false);
  if (mark.kind == Frame::Kind::prefer) {
    // An unknown that stays free still lies within its range.
    Value ranges = Value::boolean(true);
    for (std::size_t i = choice.mark.path; i < store_.path.size(); ++i) {
      const Value formula = store_.path[i];
      if (store_.is_range(formula)) {
        ranges = terms_.both(ranges, formula);
      } else {
        rest = terms_.either(rest, terms_.negation(formula));
      }
    }
    rest = terms_.both(rest, ranges);
  } else if (mark.kind == Frame::Kind::prefer_exactly) {
    const Value condition = terms_.conjunction(std::span(store_.path).subspan(choice.mark.path));
    rest = terms_.negation(store_.for_some(condition, choice.next));
  }
  choice.value = terms_.both(choice.value, rest);
  if (choice.value.is_false()) mark.kind = Frame::Kind::spent;
}

// Spent marks are unlinked, or each outcome of a long loop would walk past all of them again.
std::uint32_t Interpreter::live_parent(std::uint32_t frame) {
  std::uint32_t live = frames_[frame].parent;
  while (frames_[live].kind == Frame::Kind::spent) live = frames_[live].parent;
  while (frame != live) frame = std::exchange(frames_[frame].parent, live);
  return live;
}

// What runs next is sure to give an outcome, so the marks right around it can go. Without this, a loop that
// calls itself from inside an `or_else` would pile up a frame and a choice in each round.
void Interpreter::commit() {
  while (frames_[frame_].kind == Frame::Kind::or_else || frames_[frame_].kind == Frame::Kind::spent) {
    note_outcome(frames_[frame_]);
    frame_ = frames_[frame_].parent;
  }
  drop_spent_choices();
}

void Interpreter::drop_spent_choices() {
  while (choices_.back().kind == Choice::Kind::fallback && choices_.back().value.is_false())
    choices_.pop_back();
}

}  // namespace trawl
