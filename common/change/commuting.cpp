#include "common/change/commuting.hpp"

#include <algorithm>
#include <map>

namespace trawl {
namespace {

constexpr std::size_t most_accesses = 16;

}  // namespace

Commuting::Commuting(const Model& model) {
  std::vector<Footprint> reads;
  for (const Expr& expr : model.exprs) {
    Footprint own{std::in_place};
    if (expr.op == Op::load) own->push_back({expr.variable, -1, false});
    if (expr.site != none<SiteId>) own.reset();
    for (const ExprId operand : expr.operands) {
      if (operand != none<ExprId>) add(own, reads[index_of(operand)]);
    }
    reads.push_back(std::move(own));
  }
  for (const Stmt& stmt : model.stmts) {
    Footprint own{std::in_place};
    if (stmt.kind == StmtKind::assign) {
      const Expr index = stmt.exprs.size() > 1 ? model.exprs[stmt.exprs[1]] : Expr();
      const bool is_known = index.op == Op::constant && index.value >= 0 &&
                            index.value < model.variables[VarId{stmt.id}].cells();
      own->push_back({VarId{stmt.id}, is_known ? index.value : -1, true});
      if (!is_known && stmt.site != none<SiteId>) own.reset();
    } else if (stmt.kind != StmtKind::sequence && stmt.kind != StmtKind::branch &&
               stmt.kind != StmtKind::assume) {
      own.reset();
    }
    for (const ExprId expr : stmt.exprs) add(own, reads[index_of(expr)]);
    for (const StmtId child : stmt.children) add(own, footprints_[index_of(child)]);
    footprints_.push_back(std::move(own));
  }
}

void Commuting::add(Footprint& footprint, const Footprint& more) {
  if (!more) footprint.reset();
  if (!footprint || !more) return;
  footprint->insert(footprint->end(), more->begin(), more->end());
  std::ranges::sort(*footprint);
  footprint->erase(std::unique(footprint->begin(), footprint->end()), footprint->end());
  if (footprint->size() > most_accesses) footprint.reset();
}

std::vector<std::uint32_t> Commuting::layers(const std::vector<StmtId>& items) const {
  // The highest layers that touch a variable.
  struct Uses {
    std::uint32_t load = 0;
    std::uint32_t store = 0;
    std::map<std::int64_t, std::uint32_t> by_cell;
  };
  std::map<VarId, Uses> uses;
  std::uint32_t floor = 0;
  std::uint32_t top = 0;
  std::vector<std::uint32_t> result;
  for (const StmtId id : items) {
    const Footprint& footprint = footprints_[index_of(id)];
    if (!footprint) {
      result.push_back(floor = ++top);
      continue;
    }
    std::uint32_t below = floor;
    for (const Access& access : *footprint) {
      Uses& used = uses[access.variable];
      const std::uint32_t stored =
          access.cell < 0 ? used.store : std::max(used.by_cell[access.cell], used.by_cell[-1]);
      below = std::max({below, stored, access.stores ? used.load : 0});
    }
    const std::uint32_t layer = result.emplace_back(below + 1);
    top = std::max(top, layer);
    for (const Access& access : *footprint) {
      Uses& used = uses[access.variable];
      std::uint32_t& highest = access.stores ? used.store : used.load;
      highest = std::max(highest, layer);
      if (access.stores) used.by_cell[access.cell] = layer;
    }
  }
  return result;
}

}  // namespace trawl
