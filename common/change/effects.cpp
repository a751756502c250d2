#include "common/change/effects.hpp"

#include <algorithm>
#include <map>

#include "common/change/transition_code.hpp"
#include "common/model/walk.hpp"
#include "common/reduce/slots.hpp"

namespace trawl {
namespace {

template <class Set>
void include(Set& set, const Set& more) {
  set.insert(more.begin(), more.end());
}

/// Adds what may run after `effects`.
void append(Effects& effects, const Effects& later) {
  for (const VarId id : later.uses) {
    if (!effects.overwrites.contains(id)) effects.uses.insert(id);
  }
  include(effects.stores, later.stores);
  include(effects.overwrites, later.overwrites);
  include(effects.sends, later.sends);
  include(effects.receives, later.receives);
}

/// The effects of running one of `ways`.
Effects any_of(const std::vector<const Effects*>& ways) {
  Effects all;
  for (const Effects* way : ways) {
    all.overwrites.clear();
    append(all, *way);
  }
  for (const Effects* way : ways)
    std::erase_if(all.overwrites, [&](VarId id) { return !way->overwrites.contains(id); });
  return all;
}

class EffectFinder {
 public:
  explicit EffectFinder(const Model& model) : model_(model), slots_(model) {}

  Effects of(const TransitionCode& code) {
    Effects effects;
    read({code.guards.begin(), code.guards.end()}, effects);
    for (const StmtId id : code.prelude) append(effects, of(id));
    std::vector<Effects> bodies;
    for (const std::vector<StmtId>& body : code.bodies) {
      bodies.emplace_back();
      for (const StmtId id : body) append(bodies.back(), of(id));
    }
    std::vector<const Effects*> ways;
    ways.reserve(bodies.size());
    for (const Effects& body : bodies) ways.push_back(&body);
    append(effects, any_of(ways));
    return effects;
  }

 private:
  // Children have lower ids than their parents, so rising order needs no recursion.
  const Effects& of(StmtId root) {
    std::set<StmtId> missing;
    for (std::vector<StmtId> open{root}; !open.empty();) {
      const StmtId id = open.back();
      open.pop_back();
      if (known_.contains(id) || !missing.insert(id).second) continue;
      open.insert(open.end(), model_.stmts[id].children.begin(), model_.stmts[id].children.end());
    }
    for (const StmtId id : missing) known_[id] = combined(id);
    return known_.at(root);
  }

  Effects combined(StmtId id) {
    const Stmt& stmt = model_.stmts[id];
    if (stmt.kind == StmtKind::call) return of_routine(id);
    Effects effects = own(stmt);
    std::vector<const Effects*> parts;
    parts.reserve(stmt.children.size());
    for (const StmtId child : stmt.children) parts.push_back(&known_.at(child));
    if (stmt.kind != StmtKind::sequence) {
      append(effects, any_of(parts));
    } else {
      for (const Effects* part : parts) append(effects, *part);
    }
    return effects;
  }

  Effects of_routine(StmtId call) {
    Effects effects;
    for (const StmtId id : reachable_statements(model_, {call})) {
      append(effects, own(model_.stmts[id]));
      effects.overwrites.clear();
    }
    return effects;
  }

  void read(const std::vector<ExprId>& roots, Effects& effects) {
    for (const ExprId id : slots_.parts(roots)) {
      if (model_.exprs[id].op == Op::load && lasts(model_.exprs[id].variable))
        effects.uses.insert(model_.exprs[id].variable);
    }
  }

  void store(VarId id, Effects& effects) const {
    if (!lasts(id)) return;
    effects.stores.insert(id);
    if (model_.variables[id].cells() == 1) effects.overwrites.insert(id);
  }

  Effects own(const Stmt& stmt) {
    Effects effects;
    read(stmt.exprs, effects);
    if (stmt.kind == StmtKind::assign || stmt.kind == StmtKind::fresh) store(VarId{stmt.id}, effects);
    if (stmt.kind == StmtKind::offer) effects.sends.insert(model_.links[LinkId{stmt.id}].name);
    if (stmt.kind == StmtKind::accept) {
      effects.receives.insert(model_.links[LinkId{stmt.id}].name);
      for (const std::int64_t key : stmt.keys) store(VarId(key), effects);
    }
    if (stmt.kind == StmtKind::observe && !stmt.exprs.empty()) note_message(stmt, effects);
    return effects;
  }

  void note_message(const Stmt& stmt, Effects& effects) const {
    const EventKind kind = model_.events[EventId{stmt.id}].kind;
    const Expr& number = model_.exprs[stmt.exprs[0]];
    const std::string name = number.op == Op::constant ? '#' + std::to_string(number.value) : "";
    if (kind == EventKind::send) effects.sends.insert(name);
    if (kind == EventKind::receive) effects.receives.insert(name);
  }

  [[nodiscard]] bool lasts(VarId id) const { return model_.variables[id].role != Role::scratch; }

  const Model& model_;
  Slots slots_;
  std::map<StmtId, Effects> known_;
};

}  // namespace

std::vector<Effects> transition_effects(const Model& model) {
  EffectFinder finder(model);
  std::vector<Effects> effects;
  for (const TransitionCode& code : transition_code(model)) effects.push_back(finder.of(code));
  return effects;
}

}  // namespace trawl
