#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/xlia/control.hpp"

namespace trawl::xlia {

StmtId Control::body(Edge& edge) {
  if (edge.body != none<StmtId>) return edge.body;
  edge.body = code_->within(*edge.source, [&] {
    out_->emit(out_->fire(edge.id));
    for (const VarId flag : edge.flags) out_->emit(out_->set(flag, true));
    code_->statement(edge.syntax->body);
  });
  return edge.body;
}

StmtId Control::fire(Edge& edge) {
  if (edge.target == nullptr) return body(edge);
  Unit& target = *edge.target;
  const Position position = edge.syntax->name.position;
  std::vector<StmtId> steps;
  if (target.kind() == StateKind::join) {
    // The first transition into a join fires them all.
    if (&edge != target.incoming[0]) return out_->fail();
    for (const Edge* other : target.incoming) steps.push_back(out_->assume(active(*other->source)));
    for (Edge* other : target.incoming) steps.push_back(body(*other));
  } else {
    steps.push_back(body(edge));
  }
  steps.push_back(
      travel(*edge.source, {&target}, edge.syntax->kind == TransitionSyntax::Kind::abort, position));
  if (edge.syntax->transient && !target.is_pseudo() && !target.is_end()) {
    if (!target.children.empty()) run_early_.try_emplace(position, &target);
    steps.push_back(target.children.empty() ? step(target)
                                            : out_->branch(active(target), step(target), out_->skip()));
  }
  return out_->sequence(steps);
}

StmtId Control::travel(Unit& source, const Targets& targets, bool aborts, Position position) {
  Unit* common = &source;
  while (!std::ranges::all_of(targets, [&](const Unit* target) { return common->encloses(*target); }))
    common = common->parent;
  const bool is_passed = common != &source && std::ranges::count(targets, common) == 0;
  if (is_passed && common->is_exclusive()) {
    const StmtId left = leave(*common->child_towards(source), &source, aborts);
    return out_->sequence({left, enter_children(*common, targets, Entry::entering)});
  }
  if (is_passed && active(*common) == out_->boolean(true)) {
    out_->refuse(position, fmt::format("this transition would lead from '{}' to '{}', which runs beside it",
                                       source.path, targets[0]->path));
  }
  const StmtId left = leave(*common, &source, aborts);
  return out_->sequence({left, enter(*common, targets, Entry::entering)});
}

// From the inside out. The states on the way down to `source` are known to be the active ones.
StmtId Control::leave(Unit& unit, Unit* source, bool aborts) {
  Unit* known = source == nullptr ? nullptr : unit.child_towards(*source);
  const auto lower = [&] {
    std::vector<StmtId> steps;
    if (!unit.is_exclusive()) {
      for (Unit* child : unit.children) steps.push_back(leave(*child, source, aborts));
    } else if (known != nullptr) {
      steps.push_back(leave(*known, source, aborts));
    } else {
      std::map<std::int64_t, StmtId> cases;
      for (Unit* child : unit.children) {
        if (!child->is_pseudo()) cases[child->location] = leave(*child, nullptr, aborts);
      }
      steps.push_back(
          out_->select(out_->load(out_->model().machines[unit.machine].control), cases, out_->skip()));
    }
    if (unit.is_exclusive()) steps.push_back(out_->go(unit.machine, 0));
    steps.push_back(block(unit, aborts ? "@abort" : "@disable"));
    return out_->sequence(steps);
  };
  return known != nullptr ? lower() : once(unit, aborts ? "abort" : "leave", lower);
}

StmtId Control::enter(Unit& unit, const Targets& targets, Entry entry) {
  if (unit.is_pseudo()) return cross(unit);
  Targets inside = targets;
  std::erase_if(inside, [&](Unit* target) { return unit.child_towards(*target) == nullptr; });
  if (!inside.empty()) return enter_state(unit, inside, entry);
  constexpr std::string_view tasks[] = {"initialise", "enter", "restore"};
  return once(unit, tasks[index_of(entry)], [&] { return enter_state(unit, {}, entry); });
}

StmtId Control::enter_state(Unit& unit, const Targets& targets, Entry entry) {
  const Nesting nesting = out_->nest(unit.name.position);
  std::vector<StmtId> steps;
  if (unit.is_alternative()) {
    steps.push_back(out_->go(unit.parent->machine, unit.location));
    if (unit.parent->history != none<VarId>) {
      steps.push_back(out_->assign(unit.parent->history, out_->constant(unit.is_end() ? 0 : unit.location)));
    }
  }
  if (unit.machine != none<MachineId> && !unit.is_exclusive()) steps.push_back(out_->go(unit.machine, 1));
  if (entry == Entry::initialising) steps.push_back(block(unit, "@init"));
  if (entry != Entry::initialising || unit.syntax->is_state || unit.is_alternative())
    steps.push_back(block(unit, "@enable"));
  if (unit.is_end()) {
    steps.push_back(block(unit, "@final"));
    steps.push_back(unit.kind() == StateKind::final ? complete(*unit.parent) : terminate(unit));
  } else {
    steps.push_back(enter_children(unit, targets, entry));
  }
  return out_->sequence(steps);
}

StmtId Control::enter_children(Unit& unit, const Targets& targets, Entry entry) {
  if (!unit.is_exclusive()) {
    std::vector<StmtId> regions;
    regions.reserve(unit.children.size());
    for (Unit* child : unit.children) regions.push_back(enter(*child, targets, entry));
    const StmtId entered = combiner_->together(std::move(regions));
    return out_->sequence({entered, complete_if_finished(unit)});
  }
  if (targets.empty()) {
    if (entry != Entry::restoring) return enter_by_default(unit, entry);
    return restore(unit, entry, enter_by_default(unit, Entry::entering));
  }
  Unit& child = *unit.child_towards(*targets[0]);
  for (const Unit* target : targets) {
    if (!child.encloses(*target)) {
      out_->refuse(target->name.position,
                   fmt::format("a fork leads to both '{}' and '{}', which exclude each other",
                               targets[0]->path, target->path));
    }
  }
  return enter(child, targets, entry);
}

StmtId Control::enter_by_default(Unit& unit, Entry entry) {
  std::vector<StmtId> ways;
  for (Unit* child : unit.children) {
    if (child->kind() != StateKind::initial && child->kind() != StateKind::start) continue;
    const bool runs_own_init = entry == Entry::initialising && !child->is_pseudo();
    const StmtId first = runs_own_init ? out_->skip() : block(*child, "@init");
    ways.push_back(out_->sequence({first, enter(*child, {}, entry)}));
  }
  if (!ways.empty()) return out_->choice(ways);
  for (Unit* child : unit.children) {
    if (!child->is_pseudo()) ways.push_back(enter(*child, {}, entry));
  }
  return out_->choice(ways);
}

StmtId Control::restore(Unit& unit, Entry entry, StmtId otherwise) {
  std::map<std::int64_t, StmtId> cases;
  for (Unit* child : unit.children) {
    if (!child->is_pseudo() && !child->is_end()) cases[child->location] = enter(*child, {}, entry);
  }
  return out_->select(out_->load(unit.history), cases, otherwise);
}

StmtId Control::cross(Unit& pseudo) {
  return once(pseudo, "cross", [&] {
    std::vector<StmtId> steps{block(pseudo, "@enable"), block(pseudo, "@irun"), block(pseudo, "@run")};
    if (pseudo.kind() == StateKind::fork && !pseudo.edges.empty()) {
      Targets targets;
      for (Edge& edge : pseudo.edges) {
        steps.push_back(body(edge));
        targets.push_back(edge.target);
      }
      steps.push_back(travel(pseudo, targets, false, pseudo.name.position));
    } else if (pseudo.kind() == StateKind::shallow_history || pseudo.kind() == StateKind::deep_history) {
      const StmtId first_time = pseudo.edges.empty() ? enter_by_default(*pseudo.parent, Entry::entering)
                                                     : ranks(pseudo, false, out_->fail());
      const bool deep = pseudo.kind() == StateKind::deep_history;
      steps.push_back(restore(*pseudo.parent, deep ? Entry::restoring : Entry::entering, first_time));
    } else {
      steps.push_back(ranks(pseudo, false, out_->fail()));
    }
    return out_->sequence(steps);
  });
}

StmtId Control::terminate(Unit& terminal) {
  std::vector<StmtId> steps;
  for (Unit* above = terminal.parent; above != nullptr; above = above->parent) {
    if (!above->is_exclusive()) continue;
    if (above != terminal.parent) steps.push_back(out_->go(above->machine, above->ended));
    steps.push_back(block(*above, "@final"));
  }
  return out_->sequence(steps);
}

StmtId Control::complete(Unit& unit) {
  return once(unit, "complete", [&] {
    const bool goes_on = std::ranges::any_of(
        unit.edges, [](const Edge& edge) { return edge.syntax->kind == TransitionSyntax::Kind::final; });
    const StmtId last = block(unit, "@final");
    return out_->sequence({last, goes_on ? ranks(unit, true, out_->fail()) : out_->skip()});
  });
}

// Children that move at once do not see each other finish, so an and-machine looks after they have moved.
StmtId Control::complete_if_finished(Unit& unit) {
  if (unit.is_exclusive()) return out_->skip();
  const ExprId done = out_->all({finished(unit), active(unit)});
  if (done == out_->boolean(false)) return out_->skip();
  const StmtId completion = complete(unit);
  return out_->is_skip(completion) ? completion : out_->branch(done, completion, out_->skip());
}

}  // namespace trawl::xlia
