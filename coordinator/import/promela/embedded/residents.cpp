#include <fmt/core.h>

#include <algorithm>

#include "common/model/walk.hpp"
#include "coordinator/import/doubts.hpp"
#include "coordinator/import/promela/embedded/guest.hpp"

namespace trawl::promela {
namespace {

/// The highest number that C can give a thread.
constexpr std::uint32_t max_thread = 61;

}  // namespace

void Guest::begin(Builder& builder) {
  build_ = &builder;
  lowering_ = std::make_unique<c::Lowering>(c_program_, settings(builder), builder);
  exited_ = model_.variables.add(
      {.name = "exited", .sort = Sort::boolean, .range = {0, 1}, .role = Role::internal});
  discarded_ = model_.variables.add(
      {.name = std::string(cut_flag), .sort = Sort::boolean, .range = {0, 1}, .role = Role::internal});
  for (const VarId flag : {exited_, discarded_}) raised_[flag] = builder.assign(flag, builder.boolean(true));
}

ResidentId Guest::admit(const Program& program, ProcessId process, std::uint32_t pid, const std::string& name,
                        MachineId machine) {
  const std::string type = process == none<ProcessId> ? "" : program[process].name;
  const std::vector<std::string>& threads = hosting_.threads;
  std::uint32_t self = std::ranges::find(threads, type) - threads.begin() + 1;
  if (self > threads.size()) self += pid;
  if (self > max_thread && bodies_.contains(process)) {
    model_.sources.fail(
        program[process].position,
        fmt::format("only the first {} processes can run C functions", max_thread - threads.size()));
  }
  return residents_.add(
      {lowering_->context(name, build_->constant(std::min(self, max_thread)), machine), type, name, pid});
}

VarId Guest::variable(ResidentId resident, const Program& program, LeafId id) {
  const auto& [object, path] = homes_.at(id);
  const Resident& owner = residents_[resident];
  const Leaf& leaf = program[id];
  const std::map<std::string, VarId> variables = variables_of(owner, object);
  const auto found = variables.find(path);
  if (found == variables.end()) {
    model_.sources.fail(leaf.position,
                        fmt::format("'{}' shares its storage, so only C can use it", leaf.name));
  }
  // The variable is Promela's own, which C sees as a member of the state.
  if (path == '.' + leaf.name) {
    Variable& variable = model_.variables[found->second];
    variable.name = owner.name.empty() ? leaf.name : owner.name + '.' + leaf.name;
    variable.range = Range::of_bits(leaf.type.bits, leaf.type.is_signed);
    variable.position = leaf.position;
  }
  return found->second;
}

std::map<std::string, VarId> Guest::variables_of(const Resident& resident, c::ObjectId object) {
  const c::Object& whole = c_program_[object];
  if (whole.storage == c::Object::Storage::global) return lowering_->variables(none<c::FrameId>, object);
  return lowering_->variables(lowering_->frame(resident.context, whole.function), object);
}

StmtId Guest::run_generated(ResidentId resident, const std::string& prefix) {
  const c::FunctionId function = c_program_.function_named(prefix + residents_[resident].process);
  if (function == none<c::FunctionId>) return build_->skip();
  return lowering_->atomically(residents_[resident].context, function, c_program_[function].body);
}

StmtId Guest::set_pid(ResidentId resident, std::uint32_t pid) {
  const c::ObjectId locals = c_program_.object_named(locals_prefix + residents_[resident].process);
  if (locals == none<c::ObjectId>) return build_->skip();
  const std::map<std::string, VarId> variables = variables_of(residents_[resident], locals);
  const auto found = variables.find("._pid");
  if (found == variables.end()) return build_->skip();
  model_.variables[found->second].role = Role::internal;
  return build_->assign(found->second, build_->constant(pid));
}

StmtId Guest::start(ResidentId resident) {
  return build_->sequence(
      {set_pid(resident, residents_[resident].pid), run_generated(resident, start_prefix)});
}

StmtId Guest::clear(ResidentId resident) {
  return build_->sequence({set_pid(resident, 0), run_generated(resident, clear_prefix)});
}

// The integers that the host leaves out are unknowns.
StmtId Guest::set_parameters(const Resident& resident, c::FunctionId function,
                             const std::vector<ExprId>& arguments) {
  std::vector<StmtId> steps;
  for (const c::ObjectId parameter : c_program_[function].parameters) {
    const c::Type& type = c_program_[c_program_[parameter].type];
    if (!type.is_integer()) continue;
    const VarId variable = variables_of(resident, parameter).at("");
    if (steps.size() >= arguments.size()) {
      steps.push_back(build_->fresh(variable));
      continue;
    }
    const ExprId given = arguments[steps.size()];
    const ExprId value = type.kind == c::Type::Kind::boolean
                             ? build_->convert(given, Sort::boolean)
                             : build_->wrap(given, scalar_of(type).bits, type.is_signed);
    steps.push_back(build_->assign(variable, value));
  }
  return build_->sequence(steps);
}

StmtId Guest::halt(VarId flag) {
  return build_->sequence({raised_[flag], build_->add({.kind = StmtKind::stop})});
}

c::Evaluation Guest::lower(ResidentId resident, ForeignId id, const std::vector<ExprId>& arguments) {
  const Piece& piece = pieces_[id];
  Resident& self = residents_[resident];
  const ExprId always = build_->boolean(true);
  switch (piece.kind) {
    case Piece::Kind::exit: return {halt(exited_), always};
    case Piece::Kind::discard: return {halt(discarded_), always};
    case Piece::Kind::parameters: return {set_parameters(self, piece.function, arguments), always};
    case Piece::Kind::edge: {
      const auto [flow, added] = self.flows.try_emplace(piece.function);
      if (added) flow->second = lowering_->flow(self.context, piece.function);
      const c::Flow::Edge& edge = flow->second.nodes.at(piece.number).edges.at(piece.edge);
      return {build_->sequence(
                  {edge.effect == none<StmtId> ? build_->skip() : edge.effect, unset(flow->second, edge)}),
              edge.guard == none<ExprId> ? always : edge.guard};
    }
    case Piece::Kind::fragment: break;
  }
  const std::uint32_t first = model_.variables.size();
  const c::Evaluation result = lower_fragment(self, piece.number);
  drop_automatics(first);
  return result;
}

c::Evaluation Guest::lower_fragment(const Resident& resident, std::uint32_t number) {
  const auto [function, body] = compiled_.at(number);
  if (fragments_[number].kind == Fragment::Kind::statement) {
    return {lowering_->atomically(resident.context, function, body), build_->boolean(true)};
  }
  // An expression is there twice: as it is, and as a condition.
  const std::vector<c::StatementId>& forms = c_program_[body].children;
  const bool is_integer = c_program_.type_of(c_program_[forms[0]].expression).is_integer();
  c::Evaluation result =
      lowering_->evaluate(resident.context, function, c_program_[forms[is_integer ? 0 : 1]].expression);
  if (result.effects == none<StmtId>) result.effects = build_->skip();
  return result;
}

void Guest::finish() {
  if (hosting_.observe) hosting_.observe(*lowering_, *build_);
  model_.init = build_->sequence({lowering_->finish(halt(discarded_)), model_.init});
  const std::vector<StmtId> used = reachable_statements(model_, {model_.init, model_.step});
  for (const auto& [flag, raising] : raised_) {
    if (std::ranges::count(used, raising) == 0) continue;
    const ExprId halted = build_->load(flag);
    model_.valid_end = build_->any({halted, model_.valid_end});
    const StmtId running = build_->assume(build_->negation(halted));
    for (Machine& machine : model_.machines) {
      for (Location& location : machine.locations) {
        if (!machine.observer && location.moves != none<StmtId>)
          location.moves = build_->sequence({running, location.moves});
      }
    }
    if (flag == discarded_) excuse(halted);
  }
  drop_untracked();
  drop_unread_unknowns();
}

// A run that reaches `condition` counts against no temporal property.
void Guest::excuse(ExprId condition) {
  const FormulaId atom = model_.formulas.add({.atom = condition, .text = "discarded"});
  const FormulaId reached = model_.formulas.add({.kind = Formula::Kind::eventually, .left = atom});
  for (Property& property : model_.properties) {
    if (property.kind == Property::Kind::formula) {
      property.formula = model_.formulas.add({.kind = Formula::Kind::disjunction,
                                              .left = reached,
                                              .right = property.formula,
                                              .text = model_.formulas[property.formula].text});
    } else if (property.kind == Property::Kind::claim) {
      property.condition = build_->all({build_->negation(condition), property.condition});
    }
  }
  if (model_.accepting != none<ExprId>)
    model_.accepting = build_->all({build_->negation(condition), model_.accepting});
  if (model_.progress != none<ExprId>) model_.progress = build_->any({condition, model_.progress});
}

}  // namespace trawl::promela
