#include <algorithm>

#include "coordinator/import/promela/embedded/guest.hpp"
#include "coordinator/import/promela/lowering.hpp"

namespace trawl::promela {

Lowering::Lowering(const Program& program, const std::vector<std::uint32_t>& outgrown, Model& model,
                   Guest* guest)
    : program_(program),
      model_(model),
      guest_(guest),
      build_(model),
      flow_(program),
      automata_(automata(program, flow_, model.sources)),
      population_(population(program, automata_, outgrown)),
      watches_locations_(watches_locations(program)) {
  using enum Expression::Kind;
  volatile_messages_ =
      watches_locations_ || program.uses(remote) || program.uses(last) || program.uses(enabled);
  for (const ProcessId id : program.processes.ids()) {
    if (program.uses(timeout) && program[id].kind == Process::Kind::proctype &&
        program.reads(id, senses_timeout)) {
      timed_.insert(id);
    }
  }
}

void Lowering::run() {
  if (guest_ != nullptr) guest_->begin(build_);
  declare_all();
  find_waiting_points();
  for (auto& [slot, instance] : processes_) lower_machine(instance);
  for (Instance& claim : claims_) lower_machine(claim);
  model_.init = initial_state();
  build_.interleave(when_stuck());
  lower_marks();
  lower_properties();
  summarise();
  if (guest_ != nullptr) guest_->finish();
}

StmtId Lowering::initial_state() {
  std::vector<StmtId> steps{initialise(globals_)};
  for (const Slot slot : initial_slots(program_)) {
    Instance& instance = processes_.at(slot);
    if (instance.priority != none<VarId>) {
      steps.push_back(build_.assign(instance.priority, build_.constant(program_[slot.process].priority)));
    }
    steps.push_back(start(instance));
  }
  for (const std::deque<Instance>* observers : {&claims_, &traces_}) {
    for (const Instance& observer : *observers) {
      steps.push_back(build_.assign(observer.control, build_.constant(observer.automaton->entry)));
    }
  }
  return build_.sequence(steps);
}

StmtId Lowering::when_stuck() {
  std::vector<StmtId> runs;
  for (const auto& [slot, instance] : processes_) {
    if (timed_.contains(slot.process)) runs.push_back(build_.run(instance.machine));
  }
  if (runs.empty()) return none<StmtId>;
  return build_.sequence({build_.assign(timeout_, build_.constant(1)), build_.choice(runs)});
}

StmtId Lowering::start(Instance& self) {
  if (self.start != none<StmtId>) return self.start;
  std::vector<StmtId> steps{build_.go(self.machine, self.automaton->entry)};
  if (process_count_ != none<VarId>)
    steps.push_back(build_.assign(process_count_, build_.constant(self.slot.pid + 1)));
  if (guest_ != nullptr) steps.push_back(guest_->start(self.resident));
  steps.push_back(initialise(self));
  return self.start = build_.sequence(steps);
}

// The new process takes the slot above whichever process is now the highest.
StmtId Lowering::run_process(Instance& self, const Statement& statement) {
  std::map<std::uint32_t, std::map<std::uint32_t, std::vector<ExprId>>> highest;
  for (const auto& [slot, instance] : processes_) {
    if (slot.pid <= self.slot.pid && &instance != &self) continue;
    highest[slot.pid][slot.channels_below + program_[slot.process].channels].push_back(is_running(instance));
  }
  std::map<std::int64_t, StmtId> by_count;
  for (const auto& [pid, by_channels] : highest) {
    StmtId births = none<StmtId>;
    for (const auto& [channels, running] : by_channels) {
      const StmtId born = birth(self, statement, {pid + 1, statement.process, channels});
      births = births == none<StmtId> ? born : build_.branch(build_.any(running), born, births);
    }
    by_count[pid + 1] = births;
  }
  return build_.select(process_count(), by_count, by_count.rbegin()->second);
}

StmtId Lowering::birth(Instance& self, const Statement& statement, Slot slot) {
  const Process& process = program_[slot.process];
  build_.at(statement.position);
  if (slot.pid == max_processes) return fault("more than 255 processes would run at once");
  if (slot.channels_below + process.channels > max_channels)
    return fault("more than 255 channels would exist at once");
  const auto no_room = [&] {
    build_.at(statement.position);
    return build_.fault(
        build_.site(SiteKind::outgrown, "room for another process " + process.name, slot.key()));
  };
  const auto found = processes_.find(slot);
  if (found == processes_.end()) return no_room();

  Instance& born = found->second;
  const std::vector<ExprId> arguments = values(self, statement.arguments);
  std::vector<ExprId> as_foreseen;
  std::vector<StmtId> steps;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Expression& parameter = program_[process.parameters[i]];
    if (born.constants.contains(parameter.leaf)) {
      as_foreseen.push_back(
          equal(truncate(arguments[i], program_[parameter.leaf].type), *born.constants[parameter.leaf]));
    } else {
      steps.push_back(store(born, self, parameter, arguments[i]));
    }
  }
  if (born.priority != none<VarId>)
    steps.push_back(build_.assign(born.priority, build_.constant(statement.priority)));
  steps.push_back(start(born));
  if (statement.subject != none<ExpressionId>)
    steps.push_back(store(self, statement.subject, build_.constant(slot.pid)));
  const ExprId fits = build_.all(as_foreseen);
  // The slot is always free. Saying so tells reductions that a `run` leaves running processes alone.
  const StmtId body = build_.select(build_.load(born.control), {{0, build_.sequence(steps)}}, no_room());
  return build_.constant_value(fits) == 1 ? body : build_.branch(fits, body, no_room());
}

Lowering::Move Lowering::death(Instance& self, StepId step) {
  return {can_run(self, step), build_.sequence({build_.fire(self.transitions[step]), clear(self),
                                                build_.assign(process_count_, build_.constant(self.slot.pid)),
                                                after(self, step)})};
}

StmtId Lowering::set_priority(Instance& self, const Statement& statement) {
  const std::vector<ExprId> arguments = values(self, statement.arguments);
  build_.at(statement.position);
  StmtId change = build_.skip();
  for (const auto& [slot, instance] : processes_) {
    const StmtId set = build_.branch(between(arguments[1], 1, 255),
                                     build_.assign(instance.priority, truncate(arguments[1], {})),
                                     fault("a priority is a number from 1 to 255"));
    const ExprId running = &instance == &self ? build_.boolean(true) : is_running(instance);
    change = build_.branch(build_.all({equal(arguments[0], slot.pid), running}), set, change);
  }
  return change;
}

// Fails if a process of a higher priority can move.
StmtId Lowering::unrivalled(Instance& self) {
  if (self.unrivalled != none<StmtId>) return self.unrivalled;
  std::vector<ExprId> rivals;
  for (auto& [slot, other] : processes_) {
    if (slot.pid == self.slot.pid) continue;
    const ExprId higher = build_.binary(Op::less, build_.load(self.priority), build_.load(other.priority));
    rivals.push_back(build_.all({higher, provided(other), can_move(other)}));
  }
  const RoutineId routine = build_.routine(self.name + " has no rival");
  model_.routines[routine].body = build_.assume(build_.negation(build_.any(rivals)));
  return self.unrivalled = build_.call(routine);
}

bool Lowering::senses_timeout(const Expression& part) {
  return part.kind == Expression::Kind::timeout || part.kind == Expression::Kind::enabled;
}

}  // namespace trawl::promela
