#include "coordinator/import/promela/population.hpp"

#include <algorithm>
#include <deque>

namespace trawl::promela {
namespace {

/// Past this many states, a process's `run` statements are taken to be unpredictable.
constexpr std::size_t most_states = 20'000;

Constant value_in(const Values& values, LeafId leaf) {
  const auto found = values.find(leaf);
  return found == values.end() ? std::nullopt : found->second;
}

/// What is known of a process and its variables, for evaluating its expressions.
struct Knowledge {
  const Program* program;
  Slot slot;
  const Values* start;
  const Values* changed = start;
  Constant process_count;

  [[nodiscard]] Constant of(ExpressionId id) const { return evaluate(*program, id, std::cref(*this)); }

  [[nodiscard]] Constant stored(ExpressionId id, Scalar type) const {
    const Constant value = of(id);
    return value ? Constant(truncated(*value, type)) : value;
  }

  Constant operator()(const Expression& part) const {
    if (part.kind == Expression::Kind::pid) return slot.pid;
    if (part.kind == Expression::Kind::process_count) return process_count;
    if (part.kind != Expression::Kind::variable) return std::nullopt;
    const Leaf& leaf = (*program)[part.leaf];
    if (!leaf.is_fixed_channel())
      return value_in(changed->contains(part.leaf) ? *changed : *start, part.leaf);
    std::uint32_t cell = 0;
    for (std::size_t i = 0; i < part.operands.size(); ++i) {
      const Constant index = of(part.operands[i]);
      if (!index || static_cast<std::uint32_t>(*index) >= leaf.dimensions[i]) return std::nullopt;
      cell = cell * leaf.dimensions[i] + *index;
    }
    return (leaf.owner == none<ProcessId> ? 0 : slot.channels_below) + leaf.first_channel + cell + 1;
  }
};

void admit(Population& population, Slot slot, const std::vector<Constant>& arguments) {
  std::vector<Constant>& known = population.try_emplace(slot, arguments).first->second;
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (known[i] != arguments[i]) known[i].reset();
  }
}

bool fits(const Program& program, Slot slot) {
  return slot.pid < max_processes && slot.channels_below + program[slot.process].channels <= max_channels;
}

Slot above(const Program& program, Slot slot, ProcessId process) {
  return {slot.pid + 1, process, slot.channels_below + program[slot.process].channels};
}

/// What matters of a live process to those that start after it.
struct Resident {
  bool can_end;
  std::uint8_t channels;  ///< Its own and all below it.
  auto operator<=>(const Resident&) const = default;
};

/// Runs one process on the variables that only it writes, with the others dying whenever they might.
class Forecast {
 public:
  Forecast(const Program& program, const Table<ProcessId, Automaton>& automata, Slot slot,
           const std::vector<Constant>& arguments)
      : program_(&program), automata_(&automata), automaton_(&automata[slot.process]), slot_(slot) {
    const auto keeps = [&](const Leaf& leaf) { return is_tracked(leaf); };
    add_initial_values(program, {}, {}, keeps, start_);
    add_initial_values(program, slot, arguments, keeps, start_);
    find_points_before_runs();
  }

  /// `later` are the processes above this one when it starts.
  Population run(const std::vector<Slot>& later) {
    State first{.point = automaton_->entry, .residents = {resident(slot_)}};
    for (const Slot slot : later) first.residents.push_back(resident(slot));
    visit(std::move(first));
    for (; !open_.empty() && !unbounded_; open_.pop_front()) expand(*open_.front());
    return unbounded_ ? first_births_ : births_;
  }

 private:
  struct State {
    std::uint32_t point = 0;
    bool in_turn = false;
    std::vector<Resident> residents;
    Values changed;
    auto operator<=>(const State&) const = default;
  };

  [[nodiscard]] bool is_tracked(const Leaf& leaf) const {
    return leaf.dimensions.empty() && leaf.writers.size() == leaf.writers.count(slot_.process);
  }

  [[nodiscard]] Resident resident(Slot slot) const {
    return {(*automata_)[slot.process].can_end(),
            static_cast<std::uint8_t>(above(*program_, slot, slot.process).channels_below)};
  }

  void find_points_before_runs() {
    std::vector<std::vector<std::uint32_t>> sources(automaton_->points.size());
    std::vector<std::uint32_t> open;
    for (std::uint32_t point = 0; point < sources.size(); ++point) {
      for (const StepId id : automaton_->points[point].steps()) {
        const Step& step = automaton_->steps[id];
        sources[step.target].push_back(point);
        if (step.statement == none<StatementId>) continue;
        if ((*program_)[step.statement].kind == Statement::Kind::run) open.push_back(point);
      }
    }
    while (!open.empty()) {
      const std::uint32_t point = open.back();
      open.pop_back();
      if (before_runs_.insert(point).second)
        open.insert(open.end(), sources[point].begin(), sources[point].end());
    }
  }

  void visit(State state) {
    if (!before_runs_.contains(state.point)) return;
    const auto [stored, added] = seen_.insert(std::move(state));
    if (added) open_.push_back(&*stored);
    unbounded_ |= seen_.size() > most_states;
  }

  void expand(const State& state) {
    const auto count = static_cast<std::int32_t>(slot_.pid + state.residents.size());
    const Knowledge known{program_, slot_, &start_, &state.changed, count};
    bool surely_moves = false;
    for (const StepId id : automaton_->points[state.point].steps()) {
      const Step& step = automaton_->steps[id];
      const Constant enabled = can_run(step, known);
      if (enabled == 0 || (surely_moves && (step.yields || automaton_->points[state.point].in_d_step)))
        continue;
      surely_moves |= enabled.has_value();
      take(step, state, known);
    }
    const bool keeps_turn = automaton_->points[state.point].in_d_step ||
                            (state.in_turn && surely_moves && !program_->has_priorities);
    if (!keeps_turn && state.residents.size() > 1 && state.residents.back().can_end) {
      State fewer = state;
      fewer.in_turn = false;
      fewer.residents.pop_back();
      visit(std::move(fewer));
    }
  }

  [[nodiscard]] Constant can_run(const Step& step, const Knowledge& known) const {
    if (step.statement == none<StatementId>) return 1;
    const Statement& statement = (*program_)[step.statement];
    if (statement.kind == Statement::Kind::condition) return known.of(statement.subject);
    const bool waits = statement.kind == Statement::Kind::send || statement.kind == Statement::Kind::receive;
    return waits ? std::nullopt : Constant(1);
  }

  void take(const Step& step, State state, const Knowledge& known) {
    state.point = step.target;
    state.in_turn = step.goes_on;
    if (step.statement == none<StatementId>) return visit(std::move(state));
    const Statement& statement = (*program_)[step.statement];
    for (const ExpressionId target : program_->targets(statement)) {
      const LeafId leaf = (*program_)[target].leaf;
      if (!is_tracked((*program_)[leaf])) continue;
      const bool assigns = statement.kind == Statement::Kind::assign;
      state.changed[leaf] =
          assigns ? known.stored(statement.arguments[0], (*program_)[leaf].type) : std::nullopt;
    }
    if (statement.kind == Statement::Kind::run) {
      const Slot born{static_cast<std::uint32_t>(*known.process_count), statement.process,
                      state.residents.back().channels};
      unbounded_ |= !fits(*program_, born);
      if (unbounded_) return;
      note_birth(step.statement, born, known);
      state.residents.push_back(resident(born));
    }
    visit(std::move(state));
  }

  void note_birth(StatementId run, Slot born, const Knowledge& known) {
    std::vector<Constant> arguments;
    for (const ExpressionId parameter : (*program_)[born.process].parameters) {
      const Scalar type = (*program_)[(*program_)[parameter].leaf].type;
      arguments.push_back(known.stored((*program_)[run].arguments[arguments.size()], type));
    }
    admit(births_, born, arguments);
    if (runs_seen_.insert(run).second) admit(first_births_, born, std::vector<Constant>(arguments.size()));
  }

  const Program* program_;
  const Table<ProcessId, Automaton>* automata_;
  const Automaton* automaton_;
  Slot slot_;
  Values start_;
  std::set<std::uint32_t> before_runs_;
  std::set<State> seen_;
  std::deque<const State*> open_;
  bool unbounded_ = false;
  Population births_;
  Population first_births_;
  std::set<StatementId> runs_seen_;
};

/// Each time that a proctype needs a new slot, it gets twice as many as the time before.
void make_room(const Program& program, const std::vector<std::uint32_t>& outgrown, Population& population) {
  std::map<ProcessId, int> times;
  for (const std::uint32_t key : outgrown) {
    Slot slot = Slot::of_key(key);
    if (index_of(slot.process) >= program.processes.size()) continue;
    if (program[slot.process].kind != Process::Kind::proctype) continue;
    const std::vector<Constant> unknown(program[slot.process].parameters.size());
    int wanted = population.contains(slot) ? 1 : 1 << std::min(times[slot.process]++, 8);
    if (population.contains(slot)) {
      for (auto& [other, arguments] : population) {
        if (other.process == slot.process) arguments = unknown;
      }
    }
    for (; wanted > 0 && fits(program, slot); --wanted, slot = above(program, slot, slot.process)) {
      admit(population, slot, unknown);
    }
  }
}

}  // namespace

std::vector<Slot> initial_slots(const Program& program) {
  std::vector<Slot> slots;
  slots.reserve(program.active.size());
  for (const ProcessId process : program.active) {
    slots.push_back(slots.empty() ? Slot{0, process, program.global_channels}
                                  : above(program, slots.back(), process));
  }
  return slots;
}

Population population(const Program& program, const Table<ProcessId, Automaton>& automata,
                      const std::vector<std::uint32_t>& outgrown) {
  Population result;
  const std::vector<Slot> initial = initial_slots(program);
  for (const Slot slot : initial) result[slot].assign(program[slot.process].parameters.size(), 0);

  // One forecast for each proctype, so that recursion ends.
  std::set<ProcessId> foreseen;
  for (std::deque<Slot> open(initial.begin(), initial.end()); !open.empty(); open.pop_front()) {
    const Slot slot = open.front();
    if (!foreseen.insert(slot.process).second) continue;
    const auto own = std::ranges::find(initial, slot);
    const std::vector<Slot> later(own == initial.end() ? own : own + 1, initial.end());
    for (const auto& [born, arguments] : Forecast(program, automata, slot, result[slot]).run(later)) {
      admit(result, born, arguments);
      open.push_back(born);
    }
  }
  make_room(program, outgrown, result);
  return result;
}

void add_initial_values(const Program& program, Slot slot, const std::vector<Constant>& arguments,
                        const std::function<bool(const Leaf&)>& keeps, Values& values) {
  const bool global = slot.process == none<ProcessId>;
  Values passed;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    passed[program[program[slot.process].parameters[i]].leaf] = arguments[i];
  }
  const Knowledge known{.program = &program, .slot = slot, .start = &values};
  for (const LeafId id : global ? program.globals : program[slot.process].leaves) {
    const Leaf& leaf = program[id];
    if (!leaf.dimensions.empty() || leaf.channel || !keeps(leaf)) continue;
    Constant value = leaf.initial.empty() ? Constant(0) : known.stored(leaf.initial[0], leaf.type);
    if (passed.contains(id)) value = passed[id];
    if (value) values[id] = value;
  }
}

}  // namespace trawl::promela
