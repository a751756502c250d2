#include <utility>

#include "common/model/builder.hpp"

namespace trawl {

Builder::Builder(Model& model) : model_(&model), bounds_(model) {}

SiteId Builder::site(SiteKind kind, std::string message, std::uint32_t key) {
  // Most passes make no site, and need not know the old ones.
  if (sites_.empty()) {
    for (const SiteId id : model_->sites.ids()) {
      const Site& site = model_->sites[id];
      sites_.try_emplace({site.kind, site.position, site.message, site.key}, id);
    }
  }
  const auto [entry, added] =
      sites_.try_emplace({kind, position_, message, key}, SiteId{model_->sites.size()});
  if (added) model_->sites.add({kind, position_, std::move(message), key});
  return entry->second;
}

SiteId Builder::runtime_site(std::string message) {
  return kept_site_ != none<SiteId> ? kept_site_ : site(SiteKind::runtime, std::move(message));
}

SiteId Builder::index_site(VarId variable, ExprId index) {
  return bounds_.within(variable, index) ? none<SiteId> : runtime_site("array index out of range");
}

MachineId Builder::machine(std::string name, std::string type, std::uint32_t locations) {
  const VarId control = model_->variables.add({.name = name,
                                               .range = {0, locations - 1},
                                               .role = Role::control,
                                               .owner = MachineId{model_->machines.size()},
                                               .position = position_});
  return model_->machines.add({.name = std::move(name),
                               .type = std::move(type),
                               .control = control,
                               .locations = std::vector<Location>(locations, {.moves = fail()}),
                               .position = position_});
}

RoutineId Builder::routine(std::string name) {
  return model_->routines.add({std::move(name), fail(), position_});
}

StmtId Builder::skip() {
  if (skip_ == none<StmtId>) skip_ = add({.kind = StmtKind::sequence});
  return skip_;
}

StmtId Builder::fail() {
  if (fail_ == none<StmtId>) fail_ = add({.kind = StmtKind::choice});
  return fail_;
}

bool Builder::is_skip(StmtId id) const {
  return model_->stmts[id].kind == StmtKind::sequence && model_->stmts[id].children.empty();
}

bool Builder::is_fail(StmtId id) const {
  return model_->stmts[id].kind == StmtKind::choice && model_->stmts[id].children.empty();
}

std::vector<StmtId> Builder::flattened(StmtKind kind, const std::vector<StmtId>& children) const {
  // Long lists stay nested, so that building by repeated appending is not quadratic.
  constexpr std::size_t longest_inlined = 64;
  std::vector<StmtId> flat;
  for (const StmtId child : children) {
    const Stmt& stmt = model_->stmts[child];
    if (stmt.kind == kind && stmt.children.size() <= longest_inlined) {
      flat.insert(flat.end(), stmt.children.begin(), stmt.children.end());
    } else {
      flat.push_back(child);
    }
  }
  return flat;
}

StmtId Builder::sequence(const std::vector<StmtId>& children) {
  std::vector<StmtId> flat = flattened(StmtKind::sequence, children);
  if (flat.empty()) return skip();
  if (flat.size() == 1 || is_fail(flat.front())) return flat.front();
  return add({.kind = StmtKind::sequence, .children = std::move(flat)});
}

StmtId Builder::choice(const std::vector<StmtId>& children) {
  std::vector<StmtId> flat = flattened(StmtKind::choice, children);
  if (flat.empty()) return fail();
  return flat.size() == 1 ? flat.front() : add({.kind = StmtKind::choice, .children = std::move(flat)});
}

StmtId Builder::assume(ExprId condition) {
  condition = convert(condition, Sort::boolean);
  if (const auto value = constant_value(condition)) return *value != 0 ? skip() : fail();
  return add({.kind = StmtKind::assume, .exprs = {condition}});
}

StmtId Builder::assign(VarId variable, ExprId index, ExprId value) {
  Stmt stmt{.kind = StmtKind::assign,
            .id = index_of(variable),
            .exprs = {convert(value, model_->variables[variable].sort)}};
  if (index != none<ExprId>) {
    stmt.exprs.push_back(convert(index, Sort::integer));
    stmt.site = index_site(variable, stmt.exprs.back());
  }
  return add(std::move(stmt));
}

StmtId Builder::fresh(VarId variable, ExprId index) {
  Stmt stmt{.kind = StmtKind::fresh, .id = index_of(variable)};
  if (index != none<ExprId>) {
    stmt.exprs.push_back(convert(index, Sort::integer));
    stmt.site = index_site(variable, stmt.exprs.back());
  }
  return add(std::move(stmt));
}

StmtId Builder::check(ExprId condition, SiteId site) {
  condition = convert(condition, Sort::boolean);
  if (constant_value(condition) == 1) return skip();
  return add({.kind = StmtKind::check, .site = site, .exprs = {condition}});
}

StmtId Builder::fault(SiteId site) { return add({.kind = StmtKind::fault, .site = site}); }

StmtId Builder::branch(ExprId condition, StmtId then, StmtId otherwise) {
  condition = convert(condition, Sort::boolean);
  if (const auto value = constant_value(condition)) return *value != 0 ? then : otherwise;
  if (is_fail(otherwise)) return sequence({assume(condition), then});
  return add({.kind = StmtKind::branch, .exprs = {condition}, .children = {then, otherwise}});
}

StmtId Builder::select(ExprId value, const std::map<std::int64_t, StmtId>& cases, StmtId otherwise) {
  value = convert(value, Sort::integer);
  if (const auto known = constant_value(value)) {
    const auto found = cases.find(*known);
    return found == cases.end() ? otherwise : found->second;
  }
  Stmt stmt{.kind = StmtKind::select, .exprs = {value}};
  for (const auto& [key, body] : cases) {
    if (body == otherwise || !bounds_.range(value).contains(key)) continue;
    stmt.keys.push_back(key);
    stmt.children.push_back(body);
  }
  if (stmt.keys.empty() && !bounds_.may_fault(value)) return otherwise;
  stmt.children.push_back(otherwise);
  return add(std::move(stmt));
}

StmtId Builder::or_else(StmtId first, StmtId second) {
  if (is_fail(first)) return second;
  if (is_fail(second) || is_skip(first)) return first;
  return add({.kind = StmtKind::or_else, .children = {first, second}});
}

StmtId Builder::prefer(StmtId first, StmtId second) {
  if (is_fail(first)) return second;
  if (is_fail(second) || is_skip(first)) return first;
  return add({.kind = StmtKind::prefer, .children = {first, second}});
}

StmtId Builder::probe(StmtId attempt, StmtId then, StmtId otherwise) {
  if (is_fail(attempt)) return otherwise;
  if (is_skip(attempt)) return then;
  return add({.kind = StmtKind::probe, .children = {attempt, then, otherwise}});
}

StmtId Builder::go(MachineId machine, std::uint32_t location) {
  return assign(model_->machines[machine].control, constant(location));
}

StmtId Builder::observe(EventId event, std::vector<ExprId> values) {
  return add({.kind = StmtKind::observe, .id = index_of(event), .exprs = std::move(values)});
}

StmtId Builder::rebuild(Stmt stmt) {
  const auto& parts = stmt.children;
  switch (stmt.kind) {
    case StmtKind::sequence: return sequence(parts);
    case StmtKind::choice: return choice(parts);
    case StmtKind::assume: return assume(stmt.exprs[0]);
    case StmtKind::check: return check(stmt.exprs[0], stmt.site);
    case StmtKind::branch: return branch(stmt.exprs[0], parts[0], parts[1]);
    case StmtKind::or_else: return or_else(parts[0], parts[1]);
    case StmtKind::prefer: return stmt.id == 0 ? prefer(parts[0], parts[1]) : add(std::move(stmt));
    case StmtKind::probe: return probe(parts[0], parts[1], parts[2]);
    case StmtKind::select: {
      std::map<std::int64_t, StmtId> cases;
      for (std::size_t i = 0; i < stmt.keys.size(); ++i) cases[stmt.keys[i]] = parts[i];
      return select(stmt.exprs[0], cases, parts.back());
    }
    default: return add(std::move(stmt));
  }
}

void Builder::interleave(StmtId when_stuck) {
  std::vector<StmtId> runs;
  for (const MachineId id : model_->machines.ids()) {
    if (!model_->machines[id].observer) runs.push_back(run(id));
  }
  model_->interleaved = true;
  model_->when_stuck = when_stuck;
  model_->step = when_stuck == none<StmtId> ? choice(runs) : or_else(choice(runs), when_stuck);
}

}  // namespace trawl
