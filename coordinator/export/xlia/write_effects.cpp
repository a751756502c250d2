#include <fmt/core.h>

#include <algorithm>

#include "coordinator/export/words.hpp"
#include "coordinator/export/xlia/writer.hpp"
#include "coordinator/import/xlia/faults.hpp"

namespace trawl::xlia {

std::string Writer::effect(const Stmt& stmt) {
  const auto expr_at = [&](std::size_t at) { return at < stmt.exprs.size() ? stmt.exprs[at] : none<ExprId>; };
  switch (stmt.kind) {
    case StmtKind::assume: {
      const Expr& condition = model_->exprs[stmt.exprs[0]];
      if (condition.op == Op::surely) return fmt::format("event {};\n", expression(condition.operands[0]));
      return fmt::format("guard {};\n", expression(stmt.exprs[0]));
    }
    case StmtKind::assign: {
      if (dropped_.contains(VarId{stmt.id})) return "";
      const std::string target = cell(VarId{stmt.id}, expr_at(1));
      return fmt::format("{} = {};\n", target, expression(stmt.exprs[0]));
    }
    case StmtKind::fresh:
      return fmt::format("newfresh({});\n", cell(VarId{stmt.id}, expr_at(0))) + range_guard(stmt);
    case StmtKind::elapse: return elapse(stmt);
    case StmtKind::check:
    case StmtKind::fault: return fault(stmt);
    case StmtKind::stop: return stopped() + " = true;\n";
    case StmtKind::observe: return event(stmt);
    case StmtKind::offer:
    case StmtKind::accept: return rendezvous(stmt);
    default: return "";
  }
}

std::string Writer::range_guard(const Stmt& fresh) {
  const Variable& declared = model_->variables[VarId{fresh.id}];
  if (declared.sort != Sort::integer || declared.range == Range{}) return "";
  const ExprId index = fresh.exprs.empty() ? none<ExprId> : fresh.exprs[0];
  return fmt::format("guard {};\n", within(cell(VarId{fresh.id}, index), declared.range));
}

std::string Writer::elapse(const Stmt& stmt) {
  const std::string amount = helper("elapsed", type_name(model_->exprs[stmt.exprs[0]].sort));
  std::string text = fmt::format("{} = {};\n", amount, expression(stmt.exprs[0]));
  for (const VarId id : model_->variables.ids()) {
    const Variable& clock = model_->variables[id];
    for (std::uint32_t i = 0; clock.role == Role::clock && i < clock.cells(); ++i) {
      text += fmt::format("{}{} += {};\n", variable(id),
                          clock.dimensions.empty() ? "" : fmt::format("[{}]", i), amount);
    }
  }
  return text;
}

std::string Writer::fault(const Stmt& stmt) {
  const Site& site = model_->sites[stmt.site];
  if (site.kind == SiteKind::outgrown)
    return "guard 1 / 0 == 0;  // An error: this export has no room for more.\n";
  const bool asserts = site.kind == SiteKind::assertion;
  if ((!asserts && site.kind != SiteKind::runtime) || stmt.kind == StmtKind::check)
    lacks("an assertion", site.position);
  return fmt::format("{}{}, from {}\n", asserts ? failed_assertion : runtime_error, one_line(site.message),
                     one_line(model_->sources.where(site.position)));
}

// Inputs are written with their unknowns, and what passes between machines with its buffer or link.
std::string Writer::event(const Stmt& observe) {
  const bool may_fault =
      std::ranges::any_of(observe.exprs, [&](ExprId value) { return bounds_.may_fault(value); });
  if (model_->events[EventId{observe.id}].kind != EventKind::output || may_fault) return "";
  return fmt::format("output {}{};\n", port(observe), arguments(observe.exprs));
}

std::string Writer::port(const Stmt& observe) {
  const Event& event = model_->events[EventId{observe.id}];
  std::vector<std::string> types;
  types.reserve(observe.exprs.size());
  for (const ExprId value : observe.exprs) types.emplace_back(type_name(model_->exprs[value].sort));
  const auto [entry, added] = ports_.try_emplace({event.name, event.kind, listed(types)});
  if (added) {
    entry->second = unique(event.name);
    declarations_ += fmt::format("port {} {}{};\n", event.kind == EventKind::input ? "input" : "output",
                                 entry->second, listed(types));
  }
  return entry->second;
}

std::string Writer::rendezvous(const Stmt& stmt) {
  std::vector<std::string> types;
  std::vector<std::string> values;
  for (const ExprId value : stmt.exprs) {
    types.emplace_back(type_name(model_->exprs[value].sort));
    values.push_back(expression(value));
  }
  for (const std::int64_t key : stmt.keys) {
    const VarId target{static_cast<std::uint32_t>(key)};
    types.emplace_back(type_name(model_->variables[target].sort));
    values.push_back(variable(target));
  }
  const auto [entry, added] = links_.try_emplace(LinkId{stmt.id});
  if (added) {
    const Link& link = model_->links[entry->first];
    const std::string& name = entry->second = unique(link.name);
    declarations_ += fmt::format("port {}{};\n", name, listed(types));
    connectors_ += fmt::format("connect< {} > {{\noutput {};\n",
                               link.kind == Link::Kind::pair ? "rdv" : "multirdv", name);
    if (link.kind != Link::Kind::all) connectors_ += fmt::format("input {};\n", name);
    for (std::uint32_t i = 0; link.kind == Link::Kind::all && i < link.receivers; ++i) {
      connectors_ += fmt::format("input< multicast > {};\n", name);
    }
    connectors_ += "}\n";
  }
  return fmt::format("{} {}{};\n", stmt.kind == StmtKind::offer ? "output" : "input", entry->second,
                     listed(values));
}

}  // namespace trawl::xlia
