#include "worker/eval/program.hpp"

#include <algorithm>

#include "common/model/walk.hpp"

namespace trawl {
namespace {

Opcode opcode_of(StmtKind kind) {
  switch (kind) {
    case StmtKind::choice: return Opcode::choice;
    case StmtKind::assume: return Opcode::assume;
    case StmtKind::assign: return Opcode::assign_element;
    case StmtKind::fresh: return Opcode::fresh;
    case StmtKind::elapse: return Opcode::elapse;
    case StmtKind::check: return Opcode::check;
    case StmtKind::fault: return Opcode::fault;
    case StmtKind::branch: return Opcode::branch;
    case StmtKind::select: return Opcode::select;
    case StmtKind::or_else: return Opcode::or_else;
    case StmtKind::prefer: return Opcode::prefer;
    case StmtKind::probe: return Opcode::probe;
    case StmtKind::run: return Opcode::run;
    case StmtKind::stop: return Opcode::stop;
    case StmtKind::fire: return Opcode::fire;
    case StmtKind::observe: return Opcode::observe;
    case StmtKind::together:
    case StmtKind::meet: return Opcode::gather;
    case StmtKind::offer:
    case StmtKind::accept: return Opcode::wait;
    default: return Opcode::enter;
  }
}

/// The statements that become the instructions of a block.
std::vector<StmtId> members(const Model& model, StmtId id, bool recording) {
  const Stmt& stmt = model.stmts[id];
  std::vector<StmtId> result = stmt.kind == StmtKind::sequence ? stmt.children : std::vector{id};
  std::erase_if(result, [&](StmtId member) {
    const StmtKind kind = model.stmts[member].kind;
    return kind == StmtKind::pass_accepting || (kind == StmtKind::observe && !recording);
  });
  return result;
}

}  // namespace

Program::Program(const Model& model, const CellMap& map, const Analysis& analysis, bool recording) {
  std::uint32_t size = 1;  // The first instruction fails, and stands for a statement that is missing.
  for (const StmtId id : model.stmts.ids()) {
    starts_.push_back(size);
    size += members(model, id, recording).size() + 1;
  }
  code_.resize(size);
  code_[0].action = Opcode::choice;

  for (const StmtId id : model.stmts.ids()) {
    first_targets_.push_back(targets_.size());
    if (model.stmts[id].kind == StmtKind::sequence) {
      targets_.push_back(block(id));
    } else {
      for_each_part(model, model.stmts[id], [&](StmtId part) { targets_.push_back(block(part)); });
    }
  }
  first_targets_.push_back(targets_.size());

  for (const StmtId id : model.stmts.ids()) {
    const std::vector<StmtId> parts = members(model, id, recording);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      Instruction& instruction = code_[starts_[index_of(id)] + i];
      instruction = translate(model, map, analysis, parts[i]);
      instruction.last = i + 1 == parts.size();
      instruction.commits = instruction.last && !analysis.may_fail(parts[i]);
    }
  }
  cut_into_regions(model.step);
}

std::span<const Instruction> Program::rest_of_block(const Instruction* first) const {
  const Instruction* last = first;
  while (last != code_.data() && last->action != Opcode::leave) ++last;
  return {first, last + 1};
}

// A region ends wherever a path can. Where there are too many, neighbours share one.
void Program::cut_into_regions(StmtId step) {
  std::vector<std::size_t> numbers(code_.size());
  std::size_t count = deadlock_region + 1;
  for (std::vector<const Instruction*> open{block(step)}; !open.empty();) {
    const Instruction* first = open.back();
    open.pop_back();
    if (numbers[first - code_.data()] != 0) continue;
    for (const Instruction& at : rest_of_block(first)) {
      numbers[&at - code_.data()] = count;
      open.insert(open.end(), at.targets, at.targets + at.count);
      if (!at.last && (at.action == Opcode::assume || at.count > 0)) ++count;
    }
    ++count;
  }
  const std::size_t regions = std::min(count, max_regions);
  region_words_ = (regions + 63) / 64;
  for (std::size_t i = 0; i < code_.size(); ++i) code_[i].region = numbers[i] * regions / count;
}

Instruction Program::translate(const Model& model, const CellMap& map, const Analysis& analysis,
                               StmtId id) const {
  const Stmt& stmt = model.stmts[id];
  const std::uint32_t first = first_targets_[index_of(id)];
  Instruction result{.action = opcode_of(stmt.kind),
                     .looping = analysis.may_loop(id),
                     .id = stmt.id,
                     .expr = stmt.exprs.empty() ? none<ExprId> : stmt.exprs[0],
                     .count = first_targets_[index_of(id) + 1] - first,
                     .targets = targets_.data() + first,
                     .stmt = &stmt};
  if (stmt.kind == StmtKind::run) result.id = map.first[model.machines[MachineId{stmt.id}].control];
  if (stmt.kind == StmtKind::prefer && !analysis.may_split(stmt.children[0])) result.action = Opcode::or_else;
  if (stmt.kind == StmtKind::assign) {
    const Expr index = stmt.exprs.size() > 1 ? model.exprs[stmt.exprs[1]] : Expr();
    if (index.op == Op::constant && index.value >= 0 &&
        index.value < model.variables[VarId{stmt.id}].cells()) {
      result.action = Opcode::assign;
      result.id = map.first[VarId{stmt.id}] + index.value;
    }
  }
  return result;
}

}  // namespace trawl
