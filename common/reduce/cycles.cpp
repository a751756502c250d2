#include "common/reduce/cycles.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "common/model/graph.hpp"

namespace trawl {
namespace {

constexpr std::size_t max_cycle_search = 1000;
constexpr int max_loop_nesting = 4;
constexpr std::uint32_t max_merged_outcomes = 32;
constexpr std::uint32_t max_merged_steps = 64;

/// Which of the `kept` moves can follow which.
Graph succession(const std::vector<Independent>& moves, const std::vector<bool>& kept) {
  std::map<std::pair<MachineId, std::uint32_t>, std::uint32_t> numbers;
  for (std::uint32_t i = 0; i < moves.size(); ++i) {
    if (kept[i]) numbers[{moves[i].footprint.machine, moves[i].footprint.location}] = i;
  }
  Graph graph(moves.size());
  for (const auto& [place, number] : numbers) {
    for (const std::uint32_t target : moves[number].footprint.targets) {
      if (const auto next = numbers.find({place.first, target}); next != numbers.end())
        graph[number].push_back(next->second);
    }
  }
  return graph;
}

/// Marks moves until every cycle of `graph` has one. It spares those that are most often of use, and among
/// equals it takes the heads of loops.
std::vector<bool> cuts(const std::vector<Independent>& moves, const Graph& graph) {
  const Components components(graph);
  const Graph previous = reversed(graph);
  std::vector<std::uint32_t> order(moves.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) {
    const Footprint& move = moves[i].footprint;
    return std::tuple(moves[i].doubt, move.always_takes, !move.queues.empty(), previous[i].size());
  });
  std::vector<bool> cut(moves.size(), true);
  std::vector<std::uint32_t> seen_by(moves.size(), UINT32_MAX);
  for (const std::uint32_t move : order) {
    bool closes = false;
    std::vector<std::uint32_t> found{move};
    for (std::size_t next = 0; next < found.size() && !closes; ++next) {
      for (const std::uint32_t target : graph[found[next]]) {
        closes |= target == move || found.size() > max_cycle_search;
        if (cut[target] || seen_by[target] == move || components.of[target] != components.of[move]) continue;
        seen_by[target] = move;
        found.push_back(target);
      }
    }
    cut[move] = closes;
  }
  return cut;
}

/// The moves that are on cycles, and what they write.
class Loops {
 public:
  Loops(const Model& model, Slots& slots, const std::vector<Independent>& moves, const Graph& graph)
      : components(graph), members(components.cyclic.size()) {
    for (std::uint32_t i = 0; i < moves.size(); ++i) {
      if (!components.on_cycle(i)) continue;
      members[components.of[i]].push_back(i);
      for (const StmtId store : moves[i].footprint.stores) {
        const std::optional<Drift> drift = drift_of(model, slots, model.stmts[store]);
        const Span written = slots.writes(model.stmts[store]).front();
        for (const Slot slot : written) writes_[slot].push_back({i, drift});
      }
    }
  }

  /// Whether no cycle of states can take `move`, since nothing on it would undo its drift.
  [[nodiscard]] bool drifts_away(const std::vector<Independent>& moves, std::uint32_t move) const {
    const Footprint& own = moves[move].footprint;
    if (!own.drift || !components.on_cycle(move)) return false;
    return std::ranges::all_of(writes_.at(own.drift->slot), [&](const Write& write) {
      const bool elsewhere = components.of[write.move] != components.of[move];
      return write.drift == own.drift || (elsewhere && moves[write.move].footprint.machine == own.machine);
    });
  }

  [[nodiscard]] bool change(const std::vector<Span>& spans) const {
    return std::ranges::any_of(
        spans, [&](Span span) { return writes_.lower_bound(span.first) != writes_.lower_bound(span.last); });
  }

  Components components;
  Graph members;

 private:
  struct Write {
    std::uint32_t move;
    std::optional<Drift> drift;
  };
  std::map<Slot, std::vector<Write>> writes_;
};

/// That `move` takes from lower queues than any to which its loop appends. If all the machines on a cycle of
/// states were so, nobody would refill the lowest queue that is taken from.
ExprId feeds_forward(Builder& builder, Slots& slots, const std::vector<Independent>& moves,
                     const Loops& loops, std::uint32_t move) {
  const ExprId no = builder.boolean(false);
  if (!moves[move].footprint.always_takes) return no;
  std::vector<ExprId> appended;
  for (const std::uint32_t member : loops.members[loops.components.of[move]]) {
    for (const Span span : moves[member].footprint.writes) {
      if (slots.role(span.first) == Role::queue) return no;
    }
    for (const QueueUse& use : moves[member].footprint.queues) {
      if (use.kind == StmtKind::append && std::ranges::count(appended, use.number) == 0)
        appended.push_back(use.number);
    }
  }
  std::vector<ExprId> terms;
  for (const QueueUse& use : moves[move].footprint.queues) {
    if (use.kind != StmtKind::take) continue;
    for (const ExprId number : appended) {
      const std::vector<Span> read = slots.reads({use.number, number});
      const auto is_plain = [&](Span span) {
        return slots.role(span.first) == Role::data || slots.role(span.first) == Role::internal;
      };
      if (loops.change(read) || !std::ranges::all_of(read, is_plain)) return no;
      const ExprId term = builder.binary(Op::less, use.number, number);
      if (std::ranges::count(terms, term) == 0) terms.push_back(term);
    }
  }
  return builder.all(terms);
}

}  // namespace

void prevent_ignoring(Builder& builder, Slots& slots, std::vector<Independent>& moves) {
  std::vector<bool> may_repeat(moves.size(), true);
  for (int nesting = 0; nesting < max_loop_nesting; ++nesting) {
    const Loops loops(builder.model(), slots, moves, succession(moves, may_repeat));
    const std::vector<bool> before = may_repeat;
    for (std::uint32_t i = 0; i < moves.size(); ++i) {
      if (loops.drifts_away(moves, i)) may_repeat[i] = false;
    }
    if (may_repeat == before) break;
  }
  const Graph graph = succession(moves, may_repeat);
  const Loops loops(builder.model(), slots, moves, graph);
  const std::vector<bool> cut = cuts(moves, graph);
  for (std::uint32_t i = 0; i < moves.size(); ++i) {
    if (cut[i])
      moves[i].condition = builder.all({feeds_forward(builder, slots, moves, loops, i), moves[i].condition});
  }
  std::erase_if(moves, [&](const Independent& move) { return builder.constant_value(move.condition) == 0; });
}

std::vector<bool> mergeable(const std::vector<Independent>& moves) {
  std::vector<bool> merged = cuts(moves, succession(moves, std::vector<bool>(moves.size(), true)));
  merged.flip();
  const Graph graph = succession(moves, merged);
  const Components components(graph);
  std::vector<std::uint32_t> last_first(moves.size());
  for (std::uint32_t i = 0; i < moves.size(); ++i) last_first[components.of[i]] = i;
  std::vector<std::uint32_t> outcomes(moves.size(), 1);
  std::vector<std::uint32_t> steps(moves.size());
  for (const std::uint32_t i : last_first) {
    for (const std::uint32_t next : graph[i]) {
      if (!merged[next]) continue;
      outcomes[i] = std::max(outcomes[i], outcomes[next]);
      steps[i] = std::max(steps[i], steps[next]);
    }
    outcomes[i] *= moves[i].footprint.outcomes;
    if (outcomes[i] > max_merged_outcomes || ++steps[i] > max_merged_steps) merged[i] = false;
  }
  return merged;
}

}  // namespace trawl
