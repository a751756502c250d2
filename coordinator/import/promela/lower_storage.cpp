#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/promela/embedded/guest.hpp"
#include "coordinator/import/promela/hidden.hpp"
#include "coordinator/import/promela/lowering.hpp"

namespace trawl::promela {
namespace {

/// Arrays up to this size are filled cell by cell, larger ones by a loop.
constexpr std::uint32_t most_unrolled = 16;
constexpr std::uint64_t max_steps = 1'000'000;

std::string cell_name(std::string name, const std::vector<std::uint32_t>& dimensions, std::uint32_t cell) {
  for (auto extent = dimensions.rbegin(); extent != dimensions.rend(); cell /= *extent++) {
    name.insert(name.rfind("[]") + 1, std::to_string(cell % *extent));
  }
  return name;
}

std::string qualified(const std::string& owner, const std::string& name) {
  return owner.empty() ? name : owner + '.' + name;
}

}  // namespace

void Lowering::declare_all() {
  check_size();
  declare_enumerations();
  for (const LeafId id : program_.leaves.ids()) {
    const Leaf& leaf = program_[id];
    if (!leaf.hidden || leaf.writers.empty()) continue;
    if (!carries_values(id, program_, automata_)) {
      scratch_leaves_.insert(id);
    } else {
      const std::string cause =
          fmt::format("hidden '{}' may be read in a later step, so it stays in the state", leaf.name);
      model_.warnings.push_back(model_.sources.diagnostic(leaf.position, "warning", cause));
    }
  }
  declare_variables(globals_, {});

  std::map<std::string, int> namesakes;
  bool can_change = population_.size() > program_.active.size();
  for (const auto& [slot, arguments] : population_) {
    Instance& self = processes_[slot];
    self.slot = slot;
    self.name = fmt::format("{}({})", program_[slot.process].name, slot.pid);
    if (const int earlier = namesakes[self.name]++) self.name += fmt::format("#{}", earlier + 1);
    declare_machine(self);
    declare_variables(self, arguments);
    can_change |= self.automaton->can_end();
  }
  for (const ProcessId id : program_.processes.ids()) {
    if (program_[id].kind == Process::Kind::proctype) continue;
    std::deque<Instance>& observers = program_[id].kind == Process::Kind::claim ? claims_ : traces_;
    declare_machine(observers.emplace_back(
        Instance{.slot = {.pid = max_processes, .process = id}, .name = program_[id].name}));
  }

  const std::uint32_t top = population_.rbegin()->first.pid;
  if (can_change)
    process_count_ = model_.variables.add({.name = "_nr_pr", .range = {0, top + 1}, .role = Role::internal});
  if (program_.uses(Expression::Kind::last))
    last_ = model_.variables.add({.name = "_last", .range = {0, top}});
  if (program_.uses(Expression::Kind::timeout)) timeout_ = scratch("timeout", {0, 1});
}

void Lowering::check_size() const {
  std::uint64_t cells = 0;
  std::uint64_t steps = 0;
  for (const auto& [slot, arguments] : population_) {
    const Process& process = program_[slot.process];
    for (const LeafId id : process.leaves) {
      const Leaf& leaf = program_[id];
      cells += leaf.cells() * (leaf.channel ? leaf.channel->capacity * leaf.channel->fields.size() + 1 : 1);
    }
    steps += automata_[slot.process].steps.size();
    if (cells > max_cells || steps > max_steps) {
      model_.sources.fail(process.position,
                          fmt::format("the running processes have more than {} values or {} statements",
                                      max_cells, max_steps));
    }
  }
  for (const Slot slot : initial_slots(program_)) {
    if (slot.channels_below + program_[slot.process].channels > max_channels) {
      model_.sources.fail(program_[slot.process].position, "more than 255 channels would exist at once");
    }
  }
}

void Lowering::declare_enumerations() {
  truth_names_ = model_.enumerations.add({{{0, "false"}, {1, "true"}}});
  channel_names_ = model_.enumerations.add({});
  for (const std::vector<std::string>& names : program_.mtypes) {
    Enumeration enumeration;
    for (std::size_t i = 0; i < names.size(); ++i)
      enumeration.names[static_cast<std::int64_t>(i) + 1] = names[i];
    mtype_names_.push_back(model_.enumerations.add(std::move(enumeration)));
  }
}

void Lowering::declare_machine(Instance& self) {
  const Process& process = program_[self.slot.process];
  const Automaton& automaton = *(self.automaton = &automata_[self.slot.process]);
  const Range resting{0, automaton.resting - 1};
  if (process.kind == Process::Kind::trace || process.kind == Process::Kind::notrace) {
    self.control = model_.variables.add(
        {.name = self.name, .range = resting, .role = Role::internal, .position = process.position});
    return;
  }

  build_.at(process.position);
  self.machine = build_.machine(self.name, process.name, automaton.points.size());
  Machine& machine = model_.machines[self.machine];
  machine.observer = is_claim(self);
  self.control = machine.control;
  model_.variables[self.control].range = resting;
  machine.locations[0].name = "not running";
  for (std::uint32_t i = 1; i < automaton.points.size(); ++i) {
    const Point& point = automaton.points[i];
    Location& location = machine.locations[i];
    location.name = point.is_end ? "-end-" : point.label;
    if (location.name.empty()) location.name = fmt::format("line {}", point.position.line);
    location.position = point.position;
  }
  declare_transitions(self);
  if (program_.has_priorities && !machine.observer) {
    self.priority = model_.variables.add({.name = qualified(self.name, "_priority"),
                                          .range = {0, 255},
                                          .owner = self.machine,
                                          .position = process.position});
  }
}

void Lowering::declare_transitions(Instance& self) {
  for (const StepId id : self.automaton->steps.ids()) {
    const Step& step = self.automaton->steps[id];
    Transition transition{self.machine,  step.source, step.target, step.dies ? "-end-" : "skip",
                          step.position, false};
    if (const Statement* statement = statement_at(self, id)) {
      if (!statement->text.empty()) transition.label = statement->text;
      transition.written = statement->written;
    }
    self.transitions.add(model_.transitions.add(std::move(transition)));
  }
}

void Lowering::declare_variables(Instance& self, const std::vector<Constant>& arguments) {
  if (guest_ != nullptr)
    self.resident = guest_->admit(program_, self.slot.process, self.slot.pid, self.name, self.machine);
  Values known = globals_.constants;
  add_initial_values(
      program_, self.slot, arguments, [](const Leaf& leaf) { return leaf.writers.empty(); }, known);
  for (const LeafId id : leaves(self)) {
    const Leaf& leaf = program_[id];
    if (leaf.channel) declare_queue(self, id);
    if (leaf.foreign) {
      const VarId variable = self.variables[id] = guest_->variable(self.resident, program_, id);
      if (leaf.type.kind != Scalar::Kind::number)
        model_.variables[variable].enumeration = enumeration(leaf.type);
    } else if (known.contains(id)) {
      self.constants[id] = known[id];
    } else if (!leaf.is_fixed_channel()) {
      self.variables[id] =
          model_.variables.add({.name = qualified(self.name, leaf.name),
                                .range = range_of(leaf.type),
                                .dimensions = leaf.dimensions,
                                .role = scratch_leaves_.contains(id) ? Role::scratch : Role::data,
                                .owner = self.machine,
                                .enumeration = enumeration(leaf.type),
                                .position = leaf.position});
    }
  }
}

void Lowering::declare_queue(Instance& self, LeafId id) {
  const Leaf& leaf = program_[id];
  Queue& queue = queues_.emplace_back(
      Queue{id, &*leaf.channel, &self, self.slot.channels_below + leaf.first_channel + 1, leaf.cells()});
  self.queues.push_back(&queue);
  queues_by_origin_[id].push_back(&queue);
  const std::string name = qualified(self.name, leaf.name);
  for (std::uint32_t i = 0; i < queue.count; ++i) {
    std::string& shown = model_.enumerations[channel_names_].names[queue.first + i];
    shown += (shown.empty() ? "" : " or ") + cell_name(name, leaf.dimensions, i);
  }
  if (queue.type->capacity == 0) return;

  Variable variable{.name = fmt::format("len({})", name),
                    .range = {0, queue.type->capacity},
                    .dimensions = leaf.dimensions,
                    .role = Role::queue,
                    .position = leaf.position};
  queue.length = model_.variables.add(variable);
  variable.dimensions.push_back(queue.type->capacity);
  for (const Scalar field : queue.type->fields) {
    variable.name = fmt::format("{}[].{}", name, queue.fields.size() + 1);
    variable.range = range_of(field);
    variable.enumeration = enumeration(field);
    queue.fields.push_back(model_.variables.add(variable));
  }
}

const std::vector<LeafId>& Lowering::leaves(const Instance& self) const {
  return &self == &globals_ ? program_.globals : program_[self.slot.process].leaves;
}

EnumId Lowering::enumeration(Scalar type) const {
  switch (type.kind) {
    case Scalar::Kind::boolean: return truth_names_;
    case Scalar::Kind::mtype: return mtype_names_[type.mtype];
    case Scalar::Kind::channel: return channel_names_;
    default: return none<EnumId>;
  }
}

VarId Lowering::scratch(const std::string& name, Range range) {
  const auto [entry, added] = scratch_.try_emplace({name, range.low, range.high});
  if (added) entry->second = model_.variables.add({.name = name, .range = range, .role = Role::scratch});
  return entry->second;
}

StmtId Lowering::initialise(Instance& self) {
  std::vector<StmtId> steps;
  for (const auto& [id, variable] : self.variables) {
    if (!scratch_leaves_.contains(id)) steps.push_back(initialise(self, id, variable));
  }
  return build_.sequence(steps);
}

StmtId Lowering::initialise(Instance& self, LeafId id, VarId variable) {
  const Leaf& leaf = program_[id];
  if (leaf.channel) {
    return fill(variable,
                [&](ExprId cell) { return plus(cell, self.slot.channels_below + leaf.first_channel + 1); });
  }
  std::vector<ExprId> initial = values(self, leaf.initial);
  for (ExprId& each : initial) each = truncate(each, leaf.type);
  if (initial.empty() || initial == std::vector{build_.constant(0)}) return build_.skip();
  if (initial.size() == 1) return fill(variable, [&](ExprId) { return initial[0]; });
  std::vector<StmtId> steps;
  for (std::uint32_t i = 0; i < leaf.cells(); ++i) {
    const ExprId given = initial[std::min<std::size_t>(i % leaf.period, initial.size() - 1)];
    if (given != build_.constant(0)) steps.push_back(build_.assign(variable, build_.constant(i), given));
  }
  return build_.sequence(steps);
}

StmtId Lowering::clear(Instance& self) {
  std::vector<VarId> used;
  used.reserve(self.variables.size());
  for (const auto& [id, variable] : self.variables) used.push_back(variable);
  if (self.priority != none<VarId>) used.push_back(self.priority);
  for (const Queue* queue : self.queues) {
    if (queue->length != none<VarId>) used.push_back(queue->length);
    used.insert(used.end(), queue->fields.begin(), queue->fields.end());
  }
  std::vector<StmtId> steps;
  if (guest_ != nullptr) steps.push_back(guest_->clear(self.resident));
  for (const VarId variable : used)
    steps.push_back(fill(variable, [&](ExprId) { return build_.constant(0); }));
  return build_.sequence(steps);
}

StmtId Lowering::fill(VarId variable, const std::function<ExprId(ExprId cell)>& value) {
  const std::uint32_t cells = model_.variables[variable].cells();
  if (model_.variables[variable].dimensions.empty())
    return build_.assign(variable, value(build_.constant(0)));
  if (cells <= most_unrolled) {
    std::vector<StmtId> steps;
    for (std::uint32_t i = 0; i < cells; ++i) {
      steps.push_back(build_.assign(variable, build_.constant(i), value(build_.constant(i))));
    }
    return build_.sequence(steps);
  }
  const VarId counter = scratch("cell", {0, cells - 1});
  const ExprId cell = build_.load(counter);
  const StmtId set = build_.assign(variable, cell, value(cell));
  const StmtId round = build_.sequence({increase(counter, none<ExprId>, 1), set});
  return build_.sequence({build_.assign(counter, build_.constant(0)), set,
                          loop("fill", build_.binary(Op::less, cell, build_.constant(cells - 1)), round)});
}

StmtId Lowering::loop(const std::string& name, ExprId condition, StmtId body) {
  const RoutineId routine = build_.routine(name);
  const StmtId again = build_.call(routine);
  model_.routines[routine].body = build_.branch(condition, build_.sequence({body, again}), build_.skip());
  return again;
}

StmtId Lowering::increase(VarId variable, ExprId cell, std::int64_t amount) {
  return build_.assign(variable, cell, plus(build_.load(variable, cell), amount));
}

}  // namespace trawl::promela
