#include "coordinator/import/c/finish_flow.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "coordinator/import/c/memory.hpp"

namespace trawl::c {
namespace {

constexpr int max_nesting = 6;

/// For each node, where a run from it first does something.
std::vector<std::uint32_t> shortcuts(const Flow& flow, const Builder& builder) {
  const auto passes = [&](std::uint32_t id) {
    const Flow::Node& node = flow.nodes[id];
    if (id <= Flow::discarded || node.edges.size() != 1 || !node.label.empty()) return false;
    const Flow::Edge& edge = node.edges[0];
    return edge.quiet && edge.guard == none<ExprId> && builder.is_skip(edge.effect) && !edge.shared &&
           edge.nesting == 0 && edge.forgets.empty() && !edge.foreign;
  };
  constexpr std::uint32_t open = UINT32_MAX;
  std::vector<std::uint32_t> target(flow.nodes.size(), open);
  for (std::uint32_t first = 0; first < target.size(); ++first) {
    std::vector<std::uint32_t> path;
    std::uint32_t at = first;
    for (; target[at] == open; at = flow.nodes[at].edges[0].to) {
      target[at] = at;
      if (!passes(at)) break;
      path.push_back(at);
    }
    for (const std::uint32_t passed : path) target[passed] = target[at];
  }
  return target;
}

/// The locals that an edge reads before it writes them, and those that it writes.
class Usage {
 public:
  Usage(const Model& model, const Locals& locals, const Flow::Edge& edge) : model_(model), locals_(locals) {
    if (edge.guard != none<ExprId>) visit(edge.guard);
    visit(edge.effect);
  }
  std::set<VarId> reads;
  std::set<VarId> writes;

 private:
  void visit(ExprId root) {
    for (std::vector<ExprId> open{root}; !open.empty();) {
      const Expr& expr = model_.exprs[open.back()];
      open.pop_back();
      if (expr.op == Op::load && locals_.contains(expr.variable) && !writes.contains(expr.variable)) {
        reads.insert(expr.variable);
      }
      for (const ExprId operand : expr.operands) {
        if (operand != none<ExprId> && seen_.insert(operand).second) open.push_back(operand);
      }
    }
  }
  // The lowering writes a local on all paths of an edge or on none.
  void visit(StmtId id) {
    const Stmt& stmt = model_.stmts[id];
    for (const ExprId expr : stmt.exprs) visit(expr);
    const bool stores = stmt.kind == StmtKind::assign || stmt.kind == StmtKind::fresh;
    if (stores && locals_.contains(VarId{stmt.id})) writes.insert(VarId{stmt.id});
    for (const StmtId child : stmt.children) visit(child);
  }

  const Model& model_;
  const Locals& locals_;
  std::set<ExprId> seen_;
};

class Liveness {
 public:
  Liveness(Flow& flow, Builder& builder, const Locals& locals)
      : build_(builder),
        incoming_(flow.nodes.size()),
        outgoing_(flow.nodes.size()),
        live_(flow.nodes.size(), none<VarId>) {
    for (std::uint32_t from = 0; from < flow.nodes.size(); ++from) {
      for (Flow::Edge& edge : flow.nodes[from].edges) {
        const std::size_t number = arcs_.size();
        Usage usage(builder.model(), locals, edge);
        for (const VarId id : usage.reads) uses_[id].readers.push_back(number);
        for (const VarId id : usage.writes) uses_[id].writers.push_back(number);
        for (const VarId id : edge.forgets) uses_[id].forgetters.push_back(number);
        usage.writes.insert(edge.forgets.begin(), edge.forgets.end());
        incoming_[edge.to].push_back(number);
        outgoing_[from].push_back(number);
        arcs_.push_back({from, &edge, std::move(usage.writes)});
        hosted_ |= edge.foreign.has_value();
      }
    }
  }

  void settle(const Locals& locals, bool spends) {
    for (const auto& [id, uses] : uses_) {
      const Scalar scalar = locals.at(id);
      const bool is_pointer = scalar.kind == Scalar::Kind::pointer;
      const bool spent = is_pointer && spends && !hosted_;
      if (uses.forgetters.empty() && !spent) continue;
      const std::vector<std::uint32_t> nodes = mark_live(id, uses.readers);
      for (const std::size_t arc : uses.forgetters) {
        if (live_[arcs_[arc].edge->to] != id) continue;
        append(arc, scalar.kind <= Scalar::Kind::boolean ? unknown(build_, id, none<ExprId>, scalar)
                                                         : set(id, is_pointer ? address::uninitialised : 0));
      }
      if (!spent) continue;
      std::set<std::size_t> holding(uses.writers.begin(), uses.writers.end());
      for (const std::uint32_t node : nodes) holding.insert(outgoing_[node].begin(), outgoing_[node].end());
      for (const std::size_t arc : holding) {
        const std::uint32_t to = arcs_[arc].edge->to;
        if (live_[to] != id && to > Flow::discarded) append(arc, set(id, address::spent));
      }
    }
  }

 private:
  struct Arc {
    std::uint32_t from;
    Flow::Edge* edge;
    std::set<VarId> kills;
  };
  struct Uses {
    std::vector<std::size_t> readers;
    std::vector<std::size_t> writers;
    std::vector<std::size_t> forgetters;
  };

  StmtId set(VarId id, std::int64_t value) { return build_.assign(id, build_.constant(value)); }
  void append(std::size_t arc, StmtId effect) {
    arcs_[arc].edge->effect = build_.sequence({arcs_[arc].edge->effect, effect});
  }

  std::vector<std::uint32_t> mark_live(VarId id, const std::vector<std::size_t>& readers) {
    std::vector<std::uint32_t> nodes;
    const auto mark = [&](std::uint32_t node) {
      if (std::exchange(live_[node], id) != id) nodes.push_back(node);
    };
    for (const std::size_t arc : readers) mark(arcs_[arc].from);
    for (std::size_t next = 0; next < nodes.size();) {
      for (const std::size_t number : incoming_[nodes[next++]]) {
        // A host's statement may be what gives it its value.
        if (!arcs_[number].kills.contains(id) && !arcs_[number].edge->foreign) mark(arcs_[number].from);
      }
    }
    return nodes;
  }

  Builder& build_;
  std::vector<Arc> arcs_;
  std::vector<std::vector<std::size_t>> incoming_;
  std::vector<std::vector<std::size_t>> outgoing_;
  std::map<VarId, Uses> uses_;
  /// For each node, the latest variable that was found live there.
  std::vector<VarId> live_;
  bool hosted_ = false;
};

}  // namespace

Flow unfolded(const Flow& flow, const Builder& builder, StmtId too_deep) {
  const std::vector<std::uint32_t> shortcut = shortcuts(flow, builder);
  Flow result;
  std::vector<std::pair<std::uint32_t, int>> origins{
      {Flow::entry, 0}, {Flow::exit, 0}, {Flow::ended, 0}, {Flow::discarded, 0}};
  std::map<std::pair<std::uint32_t, int>, std::uint32_t> numbers;
  for (std::uint32_t id = 0; id < origins.size(); ++id) {
    const auto [origin, depth] = origins[id];
    Flow::Node node = flow.nodes[origin];
    node.atomic = depth > 0;
    for (Flow::Edge& edge : node.edges) {
      const int next = std::max(depth + edge.nesting, 0);
      edge.to = shortcut[edge.to];
      if (next > max_nesting) {
        edge.effect = too_deep;
        edge.to = Flow::exit;
      }
      edge.ends_in_section = next > 0 && (edge.to == Flow::ended || edge.to == Flow::discarded);
      if (edge.to <= Flow::discarded) continue;
      const auto [entry, added] = numbers.try_emplace({edge.to, next}, origins.size());
      if (added) origins.push_back(entry->first);
      edge.to = entry->second;
    }
    result.nodes.resize(origins.size());
    result.nodes[id] = std::move(node);
  }
  return result;
}

void settle_locals(Flow& flow, Builder& builder, const Locals& locals, bool spends) {
  Liveness(flow, builder, locals).settle(locals, spends);
}

}  // namespace trawl::c
