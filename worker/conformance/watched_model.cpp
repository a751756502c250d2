#include "worker/conformance/watched_model.hpp"

#include <algorithm>
#include <utility>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "common/reduce/dead_values.hpp"
#include "common/reduce/unread.hpp"
#include "worker/trace/story.hpp"

namespace trawl::conformance {
namespace {

bool is_seen(Meaning meaning) { return meaning == Meaning::input || meaning == Meaning::output; }

Table<EventId, Meaning> meanings_of(const Model& model, const std::vector<EventId>& unseen) {
  Table<EventId, Meaning> meanings;
  for (const Event& event : model.events) {
    const bool is_output = event.kind == EventKind::output;
    meanings.add(event.kind == EventKind::input ? Meaning::input
                                                : (is_output ? Meaning::output : Meaning::nothing));
  }
  for (const EventId id : unseen)
    meanings[id] = model.events[id].kind == EventKind::output ? Meaning::nothing : Meaning::unseen_input;
  return meanings;
}

std::vector<ExprId> cells_of(Builder& build, VarId id) {
  const Variable variable = build.model().variables[id];
  if (variable.dimensions.empty()) return {build.load(id)};
  std::vector<ExprId> cells;
  for (std::uint32_t i = 0; i < variable.cells(); ++i) cells.push_back(build.load(id, build.constant(i)));
  return cells;
}

/// They are not judged, and would keep the data that they read.
void drop_assertions(Model& model) {
  Builder build(model);
  rewrite(build, {.statement = [&](StmtId, const Stmt& stmt) {
            const bool asserts =
                stmt.kind == StmtKind::check && model.sites[stmt.site].kind == SiteKind::assertion;
            return asserts && !build.bounds().may_fault(stmt.exprs[0]) ? build.skip() : none<StmtId>;
          }});
}

/// A hidden counter that nothing reads would make the states between two events endless.
void drop_unseen_data(Model& model, const Table<EventId, Meaning>& meanings, VarId kept) {
  // The reductions overlook what events show, but not what is offered, here on a link that nobody accepts.
  std::vector<std::pair<StmtId, Stmt>> seen;
  for (const StmtId id : model.stmts.ids()) {
    Stmt& stmt = model.stmts[id];
    if (stmt.kind != StmtKind::observe || !is_seen(meanings[EventId{stmt.id}])) continue;
    seen.emplace_back(id, stmt);
    stmt.kind = StmtKind::offer;
    stmt.id = model.links.size();
  }
  std::vector<ExprId> observed;
  if (kept != none<VarId>) {
    Builder build(model);
    observed = cells_of(build, kept);
  }
  drop_unread_variables(model, observed);
  Builder build(model);
  // A clock that was cleared would make a mere wait look like a change.
  for (const VarId id : model.variables.ids()) {
    if (model.variables[id].role == Role::clock)
      std::ranges::copy(cells_of(build, id), std::back_inserter(observed));
  }
  clear_dead_values(build, observed);
  for (auto& [id, stmt] : seen) model.stmts[id] = std::move(stmt);
}

template <class Test>
bool loads(const Model& model, const Stmt& stmt, Test test) {
  return std::ranges::any_of(reachable_expressions(model, stmt.exprs), [&](ExprId id) {
    return model.exprs[id].op == Op::load && test(model.exprs[id].variable);
  });
}

const Expr& unconverted(const Model& model, ExprId id) {
  return model.exprs[model.exprs[id].op == Op::to_rational ? model.exprs[id].operands[0] : id];
}

bool says_not_negative(const Model& model, const Stmt& stmt, VarId variable) {
  if (stmt.kind != StmtKind::assume || model.exprs[stmt.exprs[0]].op != Op::less_equal) return false;
  const Expr& low = unconverted(model, model.exprs[stmt.exprs[0]].operands[0]);
  const Expr& high = unconverted(model, model.exprs[stmt.exprs[0]].operands[1]);
  return low.op == Op::constant && low.value == 0 && high.op == Op::load && high.variable == variable;
}

bool waits_add_up_in(const Model& model) {
  const std::vector<StmtId>& parts = model.stmts[model.step].children;
  const auto is_elapse = [&](StmtId id) { return model.stmts[id].kind == StmtKind::elapse; };
  const auto elapse = std::ranges::find_if(parts, is_elapse);
  if (model.stmts[model.step].kind != StmtKind::sequence || elapse == parts.end()) return false;
  const Expr& amount = unconverted(model, model.stmts[*elapse].exprs[0]);
  if (amount.op != Op::load) return false;
  const Variable& delay = model.variables[amount.variable];
  if (delay.role != Role::scratch || delay.range.high != INT64_MAX) return false;

  const auto is_delay = [&](VarId id) { return id == amount.variable; };
  const auto tells_time = [&](VarId id) { return is_delay(id) || model.variables[id].role == Role::clock; };
  bool free = false;
  for (auto part = parts.begin(); part != elapse; ++part) {
    const Stmt& stmt = model.stmts[*part];
    if (stmt.kind == StmtKind::fresh && is_delay(VarId{stmt.id})) {
      free = true;
    } else if (!says_not_negative(model, stmt, amount.variable)) {
      const bool sets_data = stmt.kind == StmtKind::assign && !tells_time(VarId{stmt.id});
      if ((stmt.kind != StmtKind::assume && !sets_data) || loads(model, stmt, tells_time)) return false;
    }
  }
  const std::vector<StmtId> rest = reachable_statements(model, {elapse + 1, parts.end()});
  Stmt all_reads;
  for (const StmtId id : rest) std::ranges::copy(model.stmts[id].exprs, std::back_inserter(all_reads.exprs));
  return free && std::ranges::none_of(rest, is_elapse) && !loads(model, all_reads, is_delay);
}

class Instrumenter {
 public:
  explicit Instrumenter(WatchedModel& watched) : watched_(watched), build_(watched.model) {
    for (const Meaning meaning :
         {Meaning::fork, Meaning::branch, Meaning::join, Meaning::offer, Meaning::accept}) {
      watched.model.events.add({});
      marks_[meaning] = watched.meanings.add(meaning);
    }
  }

  void run() {
    std::vector<bool> seen;
    for (const Meaning meaning : watched_.meanings) seen.push_back(is_seen(meaning));
    watched_.steering = add_steering(build_, seen);
    rewrite(build_, {.statement = [this](StmtId, const Stmt& stmt) { return marked(stmt); }});
  }

 private:
  StmtId mark(Meaning meaning, std::vector<ExprId> values = {}) {
    return build_.observe(marks_.at(meaning), std::move(values));
  }

  StmtId marked(Stmt stmt) {
    switch (stmt.kind) {
      case StmtKind::observe:
        if (watched_.meanings[EventId{stmt.id}] == Meaning::nothing) return build_.skip();
        if (!is_seen(watched_.meanings[EventId{stmt.id}])) return build_.observe(EventId{stmt.id}, {});
        if (watched_.stopwatch != none<VarId>) stmt.exprs.push_back(build_.load(watched_.stopwatch));
        return build_.sequence(
            {build_.add(stmt), build_.assign(watched_.steering.begun, build_.boolean(true))});
      case StmtKind::together:
      case StmtKind::meet:
        for (StmtId& child : stmt.children) child = build_.sequence({mark(Meaning::branch), child});
        return build_.sequence({mark(Meaning::fork), build_.add(stmt), mark(Meaning::join)});
      case StmtKind::offer:
        return build_.sequence({mark(Meaning::offer, {build_.constant(stmt.id)}), build_.add(stmt)});
      case StmtKind::accept:
        return build_.sequence({build_.add(stmt), mark(Meaning::accept, {build_.constant(stmt.id)})});
      default: return none<StmtId>;
    }
  }

  WatchedModel& watched_;
  Builder build_;
  std::map<Meaning, EventId> marks_;
};

Model reading_all(const WatchedModel& watched) {
  Model model = watched.model;
  // The bounds of clocks overlook what events show, but not what is offered.
  for (Stmt& stmt : model.stmts) {
    if (stmt.kind == StmtKind::observe) stmt.kind = StmtKind::offer;
  }
  Builder build(model);
  const StmtId look = build.add({.kind = StmtKind::offer, .exprs = {build.load(watched.stopwatch)}});
  model.step = build.sequence({look, model.step});
  // Silence is about what cannot happen, as a deadlock is.
  model.deadlock = build.site(SiteKind::deadlock, "silence");
  return model;
}

}  // namespace

WatchedModel::WatchedModel(Model source, const std::vector<EventId>& unseen, VarId kept)
    : model(std::move(source)), meanings(meanings_of(model, unseen)) {
  drop_assertions(model);
  drop_unseen_data(model, meanings, kept);
  stopwatch = add_stopwatch(model);
  waits_add_up = waits_add_up_in(model);
  Instrumenter(*this).run();
  without_clocks.variables = model.variables;
  for (Variable& variable : without_clocks.variables) {
    if (variable.role == Role::clock) variable.role = Role::data;
  }
  for_zones = stopwatch == none<VarId> ? without_clocks : reading_all(*this);
}

}  // namespace trawl::conformance
