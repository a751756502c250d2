#include "worker/trace/follow.hpp"

#include <algorithm>
#include <unordered_set>

#include "worker/search/stepper.hpp"
#include "worker/trace/recurrence.hpp"

namespace trawl {
namespace {

/// A depth-first search over pairs of a place in the guide and a context. It holds one context and the
/// changes that undo each step, so that its memory is linear in the trace and not in the trace times the
/// state.
class Follower {
 public:
  Follower(const Model& model, const Trace& guide, const Following& following)
      : executor_(model), guide_(guide), following_(following), trace_{.target = guide.target} {
    budget_ = following.solves_inputs ? 2'000 : 200'000;
    for (const Move& move : guide.moves) {
      const std::int64_t steps = 16 * (std::ssize(move.fired) + 1);
      budget_ += steps;
      cut_steps_left_ += steps;
    }
  }

  Followed follow() {
    for (frames_.emplace_back(); budget_-- > 0;) {
      const Frame& top = frames_.back();
      const bool at_end = top.place.move == guide_.moves.size();
      if (at_end && top.next == 0 && shows_target()) return {true, std::move(trace_)};
      const bool goes_on = !at_end || top.place.offset < following_.extra_steps;
      if (goes_on && top.next < top.count && advance()) return {true, std::move(trace_)};
      if (goes_on && frames_.back().next < frames_.back().count) continue;
      note_dead_end();
      if (frames_.size() == 1) break;
      retreat();
    }
    note_dead_end();
    return {false, std::move(furthest_)};
  }

 private:
  struct Place {
    std::uint32_t move = 0;
    std::uint32_t offset = 0;  ///< Transitions of that move already fired; past the guide's end, steps.
  };
  struct Frame {
    Place place;
    std::uint32_t next = 0;
    std::uint32_t count = UINT32_MAX;  ///< Of candidates, once they are known.
    bool accepted = false;
    /// What undoes the step that led here.
    std::uint32_t path_size = 0;
    std::uint32_t symbols = 0;
    std::vector<std::pair<std::uint32_t, Value>> cells;
    std::vector<Value> unknowns;
  };
  struct Candidate {
    Move move;
    Outcome outcome;
    Place place;
  };

  /// A step that is cut short may take seconds, so far fewer of those are tried.
  Outcomes run_step() {
    Outcomes outcomes = executor_.run(trace_.moves.size(), context_);
    if (outcomes.cut && --cut_steps_left_ < 0) budget_ = 0;
    return outcomes;
  }

  [[nodiscard]] MachineId mover(const std::vector<TransitionId>& fired) const {
    return fired.empty() ? none<MachineId> : executor_.model().transitions[fired[0]].machine;
  }

  /// Where `fired` leads from `place`, if it is what the guide fires next.
  [[nodiscard]] std::optional<Place> after(Place place, const std::vector<TransitionId>& fired) const {
    if (place.move == guide_.moves.size()) {
      const bool same_machine = place.offset == 0 || mover(fired) == mover(trace_.moves.back().fired);
      return same_machine ? std::optional(Place{place.move, place.offset + 1}) : std::nullopt;
    }
    const std::vector<TransitionId>& wanted = guide_.moves[place.move].fired;
    if (fired.empty() != wanted.empty() || place.offset + fired.size() > wanted.size()) return std::nullopt;
    for (const TransitionId id : fired) {
      const TransitionId alias = following_.aliases.empty() ? id : following_.aliases[index_of(id)];
      if (alias != wanted[place.offset++]) return std::nullopt;
    }
    return place.offset == wanted.size() ? Place{place.move + 1, 0} : place;
  }

  std::vector<Candidate> candidates(Place from) {
    const Move unguided;
    const Move& wanted = from.move < guide_.moves.size() ? guide_.moves[from.move] : unguided;
    std::vector<Candidate> found;
    std::map<std::vector<TransitionId>, std::uint32_t> choices;
    for (Outcome& outcome : run_step().list) {
      Move move{executor_.fired(outcome), 0, wanted.inputs};
      const auto place = after(from, move.fired);
      if (!place || !(following_.solves_inputs || executor_.settle(outcome, move.inputs))) continue;
      move.choice = choices[move.fired]++;
      found.push_back({std::move(move), std::move(outcome), *place});
    }
    const auto hinted =
        std::ranges::find(found, wanted.choice, [](const Candidate& c) { return c.move.choice; });
    if (hinted != found.end()) std::rotate(found.begin(), hinted, hinted + 1);
    return found;
  }

  /// Takes the top frame's next candidate that leads somewhere new. True if one reports the target's site.
  bool advance() {
    const Place from = frames_.back().place;
    std::vector<Candidate> found = candidates(from);
    for (frames_.back().count = found.size(); frames_.back().next < found.size();) {
      Candidate& candidate = found[frames_.back().next++];
      const LogEntry* finding = finding_at(candidate.outcome, guide_.target.sites);
      if (finding != nullptr && from.move + 1 == guide_.moves.size()) {
        push(candidate);
        if (arrives(finding->values[0], SiteId{finding->id})) return true;
        retreat();
      }
      if (candidate.outcome.faulted) continue;
      push(candidate);
      if (is_new()) break;
      retreat();
    }
    return false;
  }

  void push(const Candidate& candidate) {
    const Context& next = candidate.outcome.context;
    Frame frame{.place = candidate.place,
                .accepted = frames_.back().accepted,
                .path_size = static_cast<std::uint32_t>(context_.path.size()),
                .symbols = context_.symbols,
                .unknowns = unknowns_of(candidate.outcome)};
    for (std::uint32_t cell = 0; cell < next.cells.size(); ++cell) {
      if (next.cells[cell] != context_.cells[cell]) frame.cells.emplace_back(cell, context_.cells[cell]);
    }
    context_ = next;
    trace_.moves.push_back(candidate.move);
    if (in_loop(frame.place)) {
      if (frame.place.move == guide_.cycle_start && frame.place.offset == 0) {
        loop_start_ = context_;
        loop_hash_ = hash_of(context_);
        trace_.cycle_start = trace_.moves.size();
      }
      frame.accepted = frame.accepted || !accepting(executor_, context_).is_false();
    }
    frames_.push_back(std::move(frame));
  }

  void retreat() {
    const Frame& frame = frames_.back();
    for (const auto& [cell, value] : frame.cells) context_.cells[cell] = value;
    context_.path.resize(frame.path_size);
    context_.symbols = frame.symbols;
    frames_.pop_back();
    trace_.moves.pop_back();
    shared_with_furthest_ = std::min(shared_with_furthest_, trace_.moves.size());
  }

  [[nodiscard]] bool in_loop(Place place) const {
    return guide_.is_lasso() && place.move >= guide_.cycle_start;
  }

  bool is_new() {
    const Frame& top = frames_.back();
    const std::uint64_t place = std::uint64_t{top.place.move} << 32 | top.place.offset << 1 | top.accepted;
    return seen_.insert(hash_of(context_, in_loop(top.place) ? place ^ loop_hash_ : place)).second;
  }

  void note_dead_end() {
    if (trace_.moves.size() <= furthest_.moves.size()) return;
    furthest_.moves.resize(shared_with_furthest_);
    furthest_.moves.insert(furthest_.moves.end(), trace_.moves.begin() + std::ssize(furthest_.moves),
                           trace_.moves.end());
    shared_with_furthest_ = trace_.moves.size();
  }

  /// For the targets that the last state shows, once the guide is used up.
  bool shows_target() {
    const Model& model = executor_.model();
    Evaluator& evaluator = executor_.evaluator();
    const Target& target = guide_.target;
    switch (target.kind) {
      case Target::Kind::nothing: return arrives(Value::boolean(true));
      case Target::Kind::condition:
        return !trace_.moves.empty() &&
               arrives(evaluator.holds(model.predicates[target.predicate].condition, context_));
      case Target::Kind::cycle: return frames_.back().accepted && closes_loop();
      case Target::Kind::site: break;
    }
    const auto wants = [&](SiteId site) { return std::ranges::count(target.sites, site) > 0; };
    const Outcomes outcomes = run_step();
    if (wants(endless_step) && outcomes.endless != none<RoutineId>) {
      return arrives(Value::boolean(true), endless_step);
    }
    return wants(model.deadlock) && !trace_.moves.empty() &&
           arrives(evaluator.deadlock(context_, outcomes), model.deadlock);
  }

  bool closes_loop() {
    for (const MachineId machine : executor_.model().machines.ids()) {
      if (executor_.location(machine, loop_start_) != executor_.location(machine, context_)) return false;
    }
    if (following_.solves_inputs) return arrives(most_cells_return());
    const std::span loop = std::span(trace_.moves).subspan(trace_.cycle_start);
    budget_ -= 4 * std::ssize(loop) + 1000;
    return repeats_for_ever(executor_, loop_start_, context_, loop);
  }

  /// The condition that as many cells as can end the loop with the values that they began it with.
  Value most_cells_return() {
    Evaluator& evaluator = executor_.evaluator();
    Value condition = Value::boolean(true);
    for (std::uint32_t cell = 0; cell < context_.cells.size(); ++cell) {
      const Sort sort = executor_.model().variables[evaluator.cells().variable[cell]].sort;
      const Value returns = executor_.terms().equal(loop_start_.cells[cell], context_.cells[cell], sort);
      if (returns.is_constant()) continue;
      const Value both = executor_.terms().both(condition, returns);
      if (evaluator.solver().satisfiable(context_.path, both) == Answer::yes) condition = both;
    }
    return condition;
  }

  /// Ends the search if `condition` can hold here.
  bool arrives(Value condition, SiteId site = none<SiteId>) {
    if (condition.is_false()) return false;
    if (following_.solves_inputs || !condition.is_true()) {
      budget_ -= 100;
      const auto valuation = executor_.evaluator().witness(context_, condition);
      if (!valuation) return false;
      for (std::size_t i = 0; i < trace_.moves.size() && following_.solves_inputs; ++i) {
        trace_.moves[i].inputs = executor_.inputs_for(frames_[i + 1].unknowns, *valuation);
      }
    }
    if (site != none<SiteId>) trace_.target.sites = {site};
    return true;
  }

  Executor executor_;
  const Trace& guide_;
  const Following& following_;
  std::int64_t budget_;
  std::int64_t cut_steps_left_ = 100;

  Context context_ = executor_.evaluator().zero();
  std::vector<Frame> frames_;  // One more than `trace_` has moves.
  Trace trace_;
  std::unordered_set<std::uint64_t> seen_;
  Context loop_start_;
  std::uint64_t loop_hash_ = 0;

  Trace furthest_;
  std::size_t shared_with_furthest_ = 0;
};

}  // namespace

Followed follow(const Model& model, const Trace& guide, const Following& following) {
  return Follower(model, guide, following).follow();
}

}  // namespace trawl
