#include "coordinator/export/xlia/outline.hpp"

#include <algorithm>

#include "common/model/walk.hpp"

namespace trawl::xlia {
namespace {

Graph graph_of(const Model& model, const std::vector<StmtId>& statements) {
  Graph graph(model.stmts.size());
  for (const StmtId id : statements) {
    for_each_part(model, model.stmts[id],
                  [&](StmtId part) { graph[index_of(id)].push_back(index_of(part)); });
  }
  return graph;
}

std::vector<StmtId> operands(const Model& model, StmtId id, StmtKind kind) {
  return model.stmts[id].kind == kind ? model.stmts[id].children : std::vector{id};
}

bool reads_clock(const Model& model, const std::vector<ExprId>& exprs) {
  return std::ranges::any_of(reachable_expressions(model, exprs), [&](ExprId id) {
    return model.exprs[id].op == Op::load && model.variables[model.exprs[id].variable].role == Role::clock;
  });
}

/// Whether `stmts` start with a new delay, the assumption that it is not negative, and its elapse.
bool passes_time(const Model& model, const StmtId* stmts) {
  const Stmt& fresh = model.stmts[stmts[0]];
  const Stmt& assume = model.stmts[stmts[1]];
  const Stmt& elapse = model.stmts[stmts[2]];
  if (fresh.kind != StmtKind::fresh || assume.kind != StmtKind::assume || elapse.kind != StmtKind::elapse)
    return false;
  const Expr& delay = model.exprs[elapse.exprs[0]];
  const Expr& test = model.exprs[assume.exprs[0]];
  if (delay.op != Op::load || delay.variable != VarId{fresh.id} ||
      model.variables[delay.variable].role != Role::scratch || test.op != Op::less_equal ||
      test.operands[1] != elapse.exprs[0]) {
    return false;
  }
  const Expr* low = &model.exprs[test.operands[0]];
  if (low->op == Op::to_rational) low = &model.exprs[low->operands[0]];
  return low->op == Op::constant && low->value == 0 &&
         std::ranges::all_of(model.variables, [&](const Variable& v) {
           return v.role != Role::clock || v.sort == delay.sort;
         });
}

void find_delay(const Model& model, Outline& outline) {
  std::vector<StmtId>& step = outline.step = operands(model, model.step, StmtKind::sequence);
  for (auto at = step.begin(); step.end() - at >= 3; ++at) {
    const Stmt& stmt = model.stmts[*at];
    if (passes_time(model, &*at)) {
      outline.delay = VarId{stmt.id};
      step.erase(at, at + 3);
      return;
    }
    if ((stmt.kind != StmtKind::assume && stmt.kind != StmtKind::assign) || reads_clock(model, stmt.exprs))
      return;
  }
}

std::vector<ExprId> operands(const Model& model, ExprId id, Op op) {
  std::vector<ExprId> found;
  for (std::vector<ExprId> open{id}; !open.empty();) {
    const ExprId next = open.back();
    open.pop_back();
    const Expr& expr = model.exprs[next];
    expr.op == op ? void(open.insert(open.end(), {expr.operands[0], expr.operands[1]}))
                  : found.push_back(next);
  }
  return found;
}

/// Whether the model may rest just where each of its machines is at one of some locations with no way out,
/// and the step does nothing but run them. Those become final states.
bool find_finals(const Model& model, Outline& outline) {
  if (outline.step.size() != 1) return false;
  for (const StmtId id : model.stmts[outline.step[0]].kind == StmtKind::meet
                             ? model.stmts[outline.step[0]].children
                             : operands(model, outline.step[0], StmtKind::choice)) {
    const Stmt& run = model.stmts[id];
    if (run.kind != StmtKind::run ||
        std::ranges::count(outline.drawings, MachineId{run.id}, &Drawing::machine) == 0)
      return false;
  }
  for (const ExprId conjunct : operands(model, model.valid_end, Op::logical_and)) {
    Drawing* owner = nullptr;
    for (const ExprId id : operands(model, conjunct, Op::logical_or)) {
      const Expr& test = model.exprs[id];
      if (test.op != Op::equal || model.exprs[test.operands[0]].op != Op::load ||
          model.exprs[test.operands[1]].op != Op::constant)
        return false;
      const auto found =
          std::ranges::find(outline.drawings, model.exprs[test.operands[0]].variable,
                            [&](const Drawing& d) { return model.machines[d.machine].control; });
      if (found == outline.drawings.end() || (owner == nullptr ? !found->finals.empty() : owner != &*found))
        return false;
      owner = &*found;
      const auto location = static_cast<std::uint32_t>(model.exprs[test.operands[1]].value);
      if (!owner->ways[location].empty() || owner->start == location) return false;
      owner->finals.insert(location);
    }
  }
  return std::ranges::none_of(outline.drawings,
                              [](const Drawing& drawing) { return drawing.finals.empty(); });
}

class Drawer {
 public:
  Drawer(const Model& model, const Outline& outline, const Graph& users, MachineId machine)
      : model_(&model), outline_(&outline), machine_(machine) {
    for (const StmtId id : outline.statements) {
      const Stmt& stmt = model.stmts[id];
      if (moves_it(stmt)) writes_.push_back(index_of(id));
      if (stmt.kind == StmtKind::run && stmt.id == index_of(machine)) runs_.push_back(index_of(id));
    }
    may_write_ = reachable(users, writes_);
  }

  /// `inner` marks what runs inside a routine, a location or `init`.
  std::optional<Drawing> draw(const std::vector<bool>& inner, bool is_read) const {
    if (runs_.empty() || std::ranges::any_of(runs_, [&](std::uint32_t run) { return inner[run]; }))
      return std::nullopt;
    Graph outside = outline_->parts;
    for (const std::uint32_t run : runs_) outside[run].clear();
    const std::vector<bool> foreign = reachable(outside, {index_of(model_->step)});
    if (std::ranges::any_of(writes_, [&](std::uint32_t write) { return foreign[write]; }))
      return std::nullopt;

    Drawing drawing{.machine = machine_, .start = destination(model_->init, 0), .keeps_control = is_read};
    if (drawing.start.value_or(0) == 0) drawing.ways[0];
    for (const std::uint32_t write : writes_) drawing.ways[location_of(model_->stmts[StmtId{write}])];
    drawing.keeps_control |= !drawing.start;
    for (auto& [location, ways] : drawing.ways) {
      ways = ways_from(location);
      drawing.keeps_control |= std::ranges::any_of(ways, [](const Way& way) { return !way.target; });
    }
    return drawing;
  }

  [[nodiscard]] const std::vector<std::uint32_t>& runs() const { return runs_; }

 private:
  [[nodiscard]] bool moves_it(const Stmt& stmt) const {
    return stmt.kind == StmtKind::assign && VarId{stmt.id} == model_->machines[machine_].control;
  }
  [[nodiscard]] std::uint32_t location_of(const Stmt& move) const {
    return model_->exprs[move.exprs[0]].value;
  }

  /// Where every outcome of `id` leaves the machine.
  [[nodiscard]] std::optional<std::uint32_t> destination(StmtId id, std::optional<std::uint32_t> from) const {
    const Stmt& stmt = model_->stmts[id];
    if (!may_write_[index_of(id)]) return from;
    if (moves_it(stmt)) return location_of(stmt);
    const bool runs_all =
        stmt.kind == StmtKind::sequence || (stmt.kind == StmtKind::together && stmt.id == 0);
    if (!runs_all || outline_->may_stop[index_of(id)] || outline_->components.on_cycle(index_of(id)))
      return std::nullopt;
    for (const StmtId child : stmt.children) from = destination(child, from);
    return from;
  }

  [[nodiscard]] std::vector<Way> ways_from(std::uint32_t location) const {
    std::vector<Way> ways;
    StmtId rest = model_->machines[machine_].locations[location].moves;
    for (std::uint32_t rank = 0; rest != none<StmtId>; ++rank) {
      const Stmt& stmt = model_->stmts[rest];
      const bool ranked = stmt.kind == StmtKind::prefer;
      for (const StmtId body : operands(*model_, ranked ? stmt.children[0] : rest, StmtKind::choice)) {
        ways.push_back({body, rank, destination(body, location)});
      }
      rest = ranked ? stmt.children[1] : none<StmtId>;
    }
    return ways;
  }

  const Model* model_;
  const Outline* outline_;
  MachineId machine_;
  std::vector<std::uint32_t> writes_;
  std::vector<std::uint32_t> runs_;
  std::vector<bool> may_write_;
};

}  // namespace

Outline::Outline(const Model& model)
    : statements(reachable_statements(model, {model.init, model.step})),
      parts(graph_of(model, statements)),
      components(parts),
      uses(model.stmts.size()) {
  std::vector<ExprId> exprs;
  std::vector<std::uint32_t> stops;
  std::vector<std::uint32_t> bodies{index_of(model.init)};
  for (const StmtId id : statements) {
    const Stmt& stmt = model.stmts[id];
    exprs.insert(exprs.end(), stmt.exprs.begin(), stmt.exprs.end());
    for (const std::uint32_t part : parts[index_of(id)]) {
      ++uses[part];
      if (stmt.kind == StmtKind::call || stmt.kind == StmtKind::run) bodies.push_back(part);
    }
    if (stmt.kind == StmtKind::stop) stops.push_back(index_of(id));
    symbolic |= stmt.kind == StmtKind::fresh;
  }
  std::vector<bool> is_read(model.variables.size());
  for (const ExprId id : reachable_expressions(model, exprs)) {
    if (model.exprs[id].op == Op::load) is_read[index_of(model.exprs[id].variable)] = true;
  }
  const Graph users = reversed(parts);
  may_stop = reachable(users, stops);
  const std::vector<bool> inner = reachable(parts, bodies);
  std::vector<std::uint32_t> drawn_runs;
  for (const MachineId id : model.machines.ids()) {
    const Drawer drawer(model, *this, users, id);
    if (auto drawing = drawer.draw(inner, is_read[index_of(model.machines[id].control)])) {
      drawings.push_back(std::move(*drawing));
      drawn_runs.insert(drawn_runs.end(), drawer.runs().begin(), drawer.runs().end());
    }
  }
  find_delay(model, *this);
  const bool always_rests = model.deadlock == none<SiteId> && !symbolic;
  const bool never_rests =
      model.valid_end == none<ExprId> ||
      (model.exprs[model.valid_end].op == Op::constant && model.exprs[model.valid_end].value == 0);
  exits_at_rest = always_rests || (!never_rests && !find_finals(model, *this));
  if (exits_at_rest) {
    drawings.clear();
    drawn_runs.clear();
  }
  stays_inline = reachable(users, drawn_runs);
}

}  // namespace trawl::xlia
