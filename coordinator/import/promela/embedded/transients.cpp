// The values of C that a state need not hold.
#include <algorithm>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "common/reduce/liveness.hpp"
#include "coordinator/import/c/memory.hpp"
#include "coordinator/import/promela/embedded/guest.hpp"

namespace trawl::promela {
namespace {

/// All that is read besides by `init` and `step` themselves.
std::vector<ExprId> watched_expressions(const Model& model, bool with_events) {
  std::vector<ExprId> watched{model.valid_end, model.accepting, model.progress};
  for (const Formula& formula : model.formulas) watched.push_back(formula.atom);
  for (const Property& property : model.properties) watched.push_back(property.condition);
  for (const Predicate& predicate : model.predicates) watched.push_back(predicate.condition);
  std::vector<StmtId> read;
  for (const Machine& machine : model.machines) {
    for (const Location& location : machine.locations) {
      if (machine.observer) read.push_back(location.moves);
    }
  }
  read = reachable_statements(model, read);
  for (const StmtId id : model.stmts.ids()) {
    if (with_events && model.stmts[id].kind == StmtKind::observe) read.push_back(id);
  }
  for (const StmtId id : read)
    watched.insert(watched.end(), model.stmts[id].exprs.begin(), model.stmts[id].exprs.end());
  std::erase(watched, none<ExprId>);
  return watched;
}

bool assigns(const Model& model, StmtId id, VarId variable) {
  if (id == none<StmtId>) return false;
  const Stmt& stmt = model.stmts[id];
  if (stmt.kind == StmtKind::assign || stmt.kind == StmtKind::fresh) return VarId{stmt.id} == variable;
  return std::ranges::any_of(stmt.children, [&](StmtId child) { return assigns(model, child, variable); });
}

/// Whether a run from `start` may come to Promela text before C assigns the variable. A long way counts as
/// yes.
bool may_meet_text(const Model& model, const c::Flow& flow, std::uint32_t start, VarId variable) {
  constexpr std::size_t most_nodes = 1000;
  std::set<std::uint32_t> seen{start};
  for (std::vector open{start}; !open.empty();) {
    const c::Flow::Node& node = flow.nodes[open.back()];
    open.pop_back();
    for (const c::Flow::Edge& edge : node.edges) {
      if (edge.foreign || seen.size() > most_nodes) return true;
      if (!assigns(model, edge.effect, variable) && seen.insert(edge.to).second) open.push_back(edge.to);
    }
  }
  return false;
}

}  // namespace

// A fragment is one step, so its automatic variables and those of its callees end with the step.
void Guest::drop_automatics(std::uint32_t first) {
  if (is_hosted()) return;
  for (std::uint32_t id = first; id < model_.variables.size(); ++id) {
    Variable& variable = model_.variables[VarId{id}];
    const auto lasts = [&](const c::Object& object) {
      return object.storage == c::Object::Storage::thread && object.position == variable.position;
    };
    if (variable.owner != none<MachineId> && std::ranges::none_of(c_program_.objects, lasts))
      variable.role = Role::scratch;
  }
}

// Spin forgets these whatever follows. Here one stays unless every step writes it before it reads it.
void Guest::drop_untracked() {
  if (is_hosted()) return;
  std::set<Position> outside;
  for (const c::Object& object : c_program_.objects) {
    if (object.storage == c::Object::Storage::global && object.name != "now" &&
        !tracked_.contains(object.name))
      outside.insert(object.position);
  }
  outside.erase(Position{});
  std::vector<VarId> candidates;
  for (const VarId id : model_.variables.ids()) {
    const Position position = model_.variables[id].position;
    if (outside.contains(position) || hidden_.contains(position)) candidates.push_back(id);
  }
  if (candidates.empty()) return;

  Slots slots(model_);
  const DeadSlots dead = find_dead_slots(model_, slots, watched_expressions(model_, true));
  std::set<Slot> unneeded(dead.between_steps.begin(), dead.between_steps.end());
  for (const std::vector<std::vector<Slot>>& locations : dead.at_location) {
    std::map<Slot, std::size_t> times;
    for (const std::vector<Slot>& here : locations) {
      for (const Slot slot : here) {
        if (++times[slot] == locations.size()) unneeded.insert(slot);
      }
    }
  }
  for (const VarId id : candidates) {
    bool is_unneeded = true;
    for (const Slot slot : slots.span(id)) is_unneeded &= unneeded.contains(slot);
    if (is_unneeded) model_.variables[id].role = Role::scratch;
  }
}

// The C importer takes Promela text to assign every variable, since it cannot read that text. So each
// variable that loses its value gets an unknown here, and those that nothing reads go when the model is
// complete.
StmtId Guest::unset(const c::Flow& flow, const c::Flow::Edge& edge) {
  std::vector<StmtId> steps;
  if (hosting_.insertions == nullptr || hosting_.insertions->empty()) return build_->skip();
  for (const VarId id : edge.forgets) {
    if (!may_meet_text(model_, flow, edge.to, id)) continue;
    if (model_.variables[id].range == c::Scalar::pointer().range()) {
      steps.push_back(build_->assign(id, build_->constant(c::address::uninitialised)));
    } else {
      unknowns_.insert(steps.emplace_back(build_->fresh(id)));
    }
  }
  return build_->sequence(steps);
}

void Guest::drop_unread_unknowns() {
  if (unknowns_.empty()) return;
  Slots slots(model_);
  const std::vector<bool> unread =
      find_dead_slots(model_, slots, watched_expressions(model_, false)).dead_stores;
  rewrite(*build_, {.statement = [&](StmtId id, const Stmt& stmt) {
    if (!unknowns_.contains(id)) return none<StmtId>;
    if (unread[index_of(id)]) return build_->skip();
    const Range range = model_.variables[VarId{stmt.id}].range;
    if (range.bounded()) return none<StmtId>;
    return c::unknown(*build_, VarId{stmt.id}, none<ExprId>, {.width = 64, .is_signed = range.low != 0});
  }});
}

}  // namespace trawl::promela
