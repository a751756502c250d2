#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/model/walk.hpp"
#include "coordinator/import/xlia/control.hpp"

namespace trawl::xlia {
namespace {

/// What a block runs or schedules by name.
struct Mentions {
  std::set<const Unit*> children;
  bool schedule = false;
  bool only_runs = true;

  void add(const Statement* statement, Unit& unit, Units& units) {
    if (statement == nullptr) return;
    for (const Statement& part : statement->body) add(&part, unit, units);
    const bool activates =
        statement->kind == Statement::Kind::run || statement->kind == Statement::Kind::schedule;
    only_runs &= activates || statement->kind == Statement::Kind::block;
    if (!activates) return;
    Unit& named = statement->expressions.empty() ? unit : units.get(statement->expressions[0], unit.scope);
    schedule |= &named == &unit;
    children.insert(unit.child_towards(named));
  }
};

}  // namespace

// Pseudo-states may form cycles, and the pivot only recurses in tail position. So a path that comes back
// to a task sets a flag and ends, and the task is a loop that goes round while the flag is set.
StmtId Control::once(Unit& unit, std::string_view what, const std::function<StmtId()>& lower) {
  const Task task{&unit, what};
  if (const auto open = open_.find(task); open != open_.end()) return repeat(task, open->second);
  const auto is_open = [&](const Task& other) { return open_.contains(other); };
  if (const auto known = lowered_.find(task);
      known != lowered_.end() && std::ranges::all_of(known->second.repeats, is_open)) {
    for (const Task& other : known->second.repeats) repeat(other, open_.at(other));
    return known->second.stmt;
  }
  const Nesting nesting = out_->nest(unit.name.position);
  open_[task] = {.activations = activations_};
  std::set<Task> outer = std::exchange(repeats_, {});
  StmtId stmt = lower();
  open_.erase(task);
  if (repeats_.erase(task) > 0) {
    out_->locate(unit.name.position);
    const VarId again = again_.at(task);
    const RoutineId loop = out_->routine(unit.name.text);
    const StmtId next = out_->sequence({out_->set(again, false), out_->call(loop)});
    out_->model().routines[loop].body =
        out_->sequence({stmt, out_->branch(out_->load(again), next, out_->skip())});
    stmt = out_->call(loop);
  }
  lowered_[task] = {stmt, repeats_};
  repeats_.merge(outer);
  return stmt;
}

StmtId Control::repeat(const Task& task, const Open& open) {
  if (open.activations != activations_) {
    out_->refuse(task.first->name.position,
                 fmt::format("'{}' comes to run itself; recursion is not supported", task.first->name.text));
  }
  const auto [entry, added] = again_.try_emplace(task);
  if (added) entry->second = out_->scratch("again", Sort::boolean);
  repeats_.insert(task);
  return out_->set(entry->second, true);
}

StmtId Control::block(Unit& unit, std::string_view label) {
  const Statement* written = unit.block(std::string(label));
  if (written == nullptr) return out_->skip();
  return once(unit, label, [&] { return code_->within(unit, [&] { code_->statement(*written); }); });
}

ExprId Control::active(const Unit& unit) {
  if (unit.is_alternative()) return out_->is_at(unit.parent->machine, unit.location);
  return unit.parent == nullptr ? out_->boolean(true) : active(*unit.parent);
}

ExprId Control::finished(const Unit& unit) {
  std::vector<ExprId> parts;
  for (const Unit* child : unit.children) {
    if (!unit.is_exclusive() || child->is_end())
      parts.push_back(unit.is_exclusive() ? active(*child) : finished(*child));
  }
  if (unit.ended != 0) parts.push_back(out_->is_at(unit.machine, unit.ended));
  return unit.is_exclusive() || parts.empty() ? out_->any(parts) : out_->all(parts);
}

StmtId Control::run_system() {
  // Inner machines first: combining the outer ones looks into their moves.
  for (auto unit = units_->all().rbegin(); unit != units_->all().rend(); ++unit) {
    if (!unit->is_alternative() || unit->is_pseudo()) continue;
    const StmtId moves = step(*unit);
    out_->model().machines[unit->parent->machine].locations[unit->location].moves = moves;
  }
  return step(units_->system());
}

void Control::check() {
  for (Unit& unit : units_->all()) {
    for (const auto& [label, written] : unit.syntax->blocks) {
      if (label != "@schedule" && label != "@concurrency") block(unit, label);
    }
    if (unit.is_pseudo()) cross(unit);
    for (Edge& edge : unit.edges) body(edge);
  }
  check_recursion();
  combiner_->check_rendezvous();
}

void Control::check_recursion() const {
  const Model& model = out_->model();
  for (const auto& [position, unit] : run_early_) {
    for (const Unit& inner : units_->all()) {
      if (!inner.is_exclusive() || !unit->encloses(inner)) continue;
      std::vector<StmtId> moves;
      for (const Location& location : model.machines[inner.machine].locations)
        moves.push_back(location.moves);
      for (const StmtId id : reachable_statements(model, moves)) {
        if (model.stmts[id].kind == StmtKind::run && model.stmts[id].id == index_of(inner.machine)) {
          out_->refuse(position,
                       fmt::format("'{}' comes to run itself; recursion is not supported", inner.name.text));
        }
      }
    }
  }
}

void Control::activate(const Statement& statement) {
  Unit& actor = code_->actor();
  Unit& unit = statement.expressions.empty() ? actor : units_->get(statement.expressions[0], code_->scope());
  const bool runs = statement.kind == Statement::Kind::run;
  if (!actor.encloses(unit) || (runs && &unit == &actor) || unit.is_pseudo()) {
    out_->refuse(statement.position,
                 fmt::format("'{}' can only run the machines and states inside it", actor.name.text));
  }
  if (!open_.contains({&actor, "schedule"})) run_early_.try_emplace(statement.position, &unit);
  ++activations_;
  const StmtId stmt = runs ? step(unit) : schedule(unit);
  --activations_;
  out_->emit(stmt);
}

StmtId Control::step(Unit& unit) {
  if (unit.is_end()) return out_->fail();
  return once(unit, "step", [&] {
    StmtId rest = out_->fail();
    if (!unit.children.empty()) {
      rest = inner_step(unit);
      if (!unit.edges.empty()) rest = ranks(unit, false, rest);
    } else {
      const StmtId first = block(unit, "@run");
      const StmtId own = schedule(unit);
      rest =
          out_->sequence({first, own, unit.edges.empty() ? out_->skip() : ranks(unit, false, out_->fail())});
    }
    // A finished machine has no outcome. That needs no test where it does nothing but run its children.
    Mentions mentions;
    mentions.add(unit.block("@schedule"), unit, *units_);
    const bool only_runs = mentions.only_runs && unit.edges.empty() && unit.block("@run") == nullptr &&
                           unit.block("@irun") == nullptr &&
                           (unit.is_exclusive() || unit.block("@final") == nullptr);
    const StmtId running = only_runs ? out_->skip() : out_->assume(out_->negation(finished(unit)));
    return out_->sequence({running, after_irun(unit, rest)});
  });
}

StmtId Control::after_irun(Unit& unit, StmtId rest) {
  if (unit.block("@irun") == nullptr) return rest;
  const StmtId irun = block(unit, "@irun");
  const bool is_state = unit.syntax->is_state || unit.is_alternative();
  const bool has_rest = is_state || !unit.children.empty() || !unit.edges.empty();
  const StmtId without = has_rest ? rest : out_->fail();
  // A path that waits for a rendez-vous is no outcome yet, so it must not be started twice.
  if (out_->is_skip(rest) || combiner_->may_wait(irun)) {
    return out_->or_else(out_->sequence({irun, combiner_->attempt(rest)}), without);
  }
  return out_->or_else(out_->sequence({irun, rest}), out_->or_else(irun, without));
}

StmtId Control::inner_step(Unit& unit) {
  Mentions mentions;
  mentions.add(unit.block("@run"), unit, *units_);
  const StmtId first = block(unit, "@run");
  const StmtId children = mentions.schedule ? out_->skip() : schedule(unit);
  return out_->sequence({first, children, complete_if_finished(unit)});
}

StmtId Control::schedule(Unit& unit) {
  return once(unit, "schedule", [&] {
    const Statement* written = unit.block("@schedule");
    while (written != nullptr && written->text.empty() && written->body.size() == 1 &&
           written->body[0].kind == Statement::Kind::block) {
      written = written->body.data();
    }
    std::string op = unit.children.empty() ? "|;|" : "|i|";
    Position position = unit.name.position;
    for (const Statement* source : {unit.block("@concurrency"), written}) {
      if (source == nullptr || (source->text.empty() && source->body.size() <= 1)) continue;
      op = source->text;
      position = source->position;
    }
    std::vector<StmtId> operands;
    Mentions mentions;
    for (const Statement* source : {unit.block("@concurrency"), written}) {
      if (source == nullptr) continue;
      code_->within(unit, [&] {
        for (const StmtId operand : code_->operands(source->body)) operands.push_back(operand);
      });
      mentions.add(source, unit, *units_);
    }
    if (unit.is_exclusive() && operands.empty()) return out_->run(unit.machine);
    mentions.add(unit.block("@run"), unit, *units_);
    for (Unit* child : unit.children) {
      if (!unit.is_exclusive() && !mentions.children.contains(child)) operands.push_back(step(*child));
    }
    return combiner_->combine(op, std::move(operands), position);
  });
}

// Abort transitions come first and `else` ones last; `inner` stands beside all the ordinary ones.
StmtId Control::ranks(Unit& unit, bool on_completion, StmtId inner) {
  std::map<std::pair<bool, std::int64_t>, std::vector<StmtId>> groups[2];
  for (Edge& edge : unit.edges) {
    const TransitionSyntax& syntax = *edge.syntax;
    if ((syntax.kind == TransitionSyntax::Kind::final) != on_completion) continue;
    std::int64_t priority = 0;
    if (syntax.priority) code_->within(unit, [&] { priority = code_->integer_constant(*syntax.priority); });
    groups[syntax.kind == TransitionSyntax::Kind::abort ? 0 : 1][{syntax.is_else, priority}].push_back(
        fire(edge));
  }
  std::vector<StmtId> all;
  std::vector<StmtId> ordinary;
  std::vector<StmtId> last;
  for (const auto& [rank, members] : groups[0]) all.push_back(out_->choice(members));
  for (const auto& [rank, members] : groups[1])
    (rank.first ? last : ordinary).push_back(out_->choice(members));
  all.push_back(out_->choice({inner, combiner_->ranked(ordinary, unit.name.position)}));
  all.insert(all.end(), last.begin(), last.end());
  return combiner_->ranked(all, unit.name.position);
}

}  // namespace trawl::xlia
