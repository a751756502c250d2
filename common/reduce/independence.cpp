#include "common/reduce/independence.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "common/model/walk.hpp"
#include "common/reduce/futures.hpp"

namespace trawl {
namespace {

using Mask = Futures::Mask;
constexpr std::size_t mask_bits = 64;

/// A test of one machine's location.
struct Watch {
  StmtId stmt = none<StmtId>;
  /// Empty if any change of location may matter.
  std::vector<std::int64_t> locations;
  /// False if arriving at one of them can only enable something, so that only leaving matters.
  bool sees_arrival = true;

  [[nodiscard]] bool sees(const Footprint& move) const {
    const auto watched = [&](std::uint32_t location) {
      return std::ranges::binary_search(locations, location);
    };
    return locations.empty() || watched(move.location) ||
           (sees_arrival && std::ranges::any_of(move.targets, watched));
  }
};

/// Adds the tests of locations in `roots` to `watches`, by machine.
void find_watches(const Model& model, Slots& slots, StmtId stmt, const std::vector<ExprId>& roots,
                  std::vector<std::vector<Watch>>& watches) {
  const auto watched = [&](ExprId id) {
    const bool loads = id != none<ExprId> && model.exprs[id].op == Op::load;
    return loads ? slots.machine_of(model.exprs[id].variable) : none<MachineId>;
  };
  for (const ExprId root : roots) {
    if (watched(root) != none<MachineId>) watches[index_of(watched(root))].push_back({stmt});
  }
  for (const ExprId id : slots.parts(roots)) {
    const Expr& expr = model.exprs[id];
    for (std::size_t side = 0; side < expr.operands.size(); ++side) {
      const MachineId machine = watched(expr.operands[side]);
      if (machine == none<MachineId>) continue;
      Watch& watch = watches[index_of(machine)].emplace_back(Watch{stmt});
      if (expr.op != Op::equal && expr.op != Op::not_equal) continue;
      const Expr& other = model.exprs[expr.operands[1 - side]];
      if (other.op == Op::constant) watch.locations = {other.value};
    }
  }
}

/// `id` without faults: it has the same value wherever it has one. `none` if that cannot be done cheaply.
ExprId defused(Builder& builder, ExprId id) {
  if (!builder.bounds().may_fault(id)) return id;
  Expr expr = builder.model().exprs[id];
  for (ExprId& operand : expr.operands) {
    if (operand == none<ExprId>) continue;
    operand = defused(builder, operand);
    if (operand == none<ExprId>) return operand;
  }
  if (expr.op == Op::load && !builder.bounds().within(expr.variable, expr.operands[0])) {
    const ExprId cells = builder.constant(builder.model().variables[expr.variable].cells());
    ExprId index = expr.operands[0];
    if (builder.bounds().range(index).low < 0) index = builder.wrap(index, 32, false);
    expr.operands[0] = builder.binary(Op::remainder, index, cells);
  }
  const ExprId result = builder.rebuild(expr);
  return builder.bounds().may_fault(result) ? none<ExprId> : result;
}

/// Operations on queues that are alike to another machine.
struct QueueGroup {
  QueueUse use;
  /// Something tests whether they can run, so enabling them is no harmless matter.
  bool tested = false;
  std::vector<StmtId> wrappers;
};

/// Who touches what, in the moves of all machines.
struct Accesses {
  struct Access {
    StmtId stmt;
    bool writes;
    bool in_queue;
  };
  std::vector<std::vector<Access>> by_slot;
  std::vector<std::vector<Watch>> watches;
  std::vector<QueueGroup> queues;

  Accesses(const Builder& builder, Slots& slots, const std::vector<StmtId>& statements,
           const std::vector<bool>& dead_stores)
      : by_slot(slots.size()), watches(builder.model().machines.size()) {
    const Model& model = builder.model();
    const std::vector<bool> tested = tested_statements(model, statements);
    const std::vector<bool> bare = bare_statements(model, statements);
    std::map<std::tuple<StmtKind, ExprId, bool>, std::size_t> groups;
    for (const StmtId id : statements) {
      const Stmt& stmt = model.stmts[id];
      const MachineId switched = slots.switched_on(stmt);
      if (switched != none<MachineId>) {
        const bool only_enables = stmt.kind == StmtKind::select && builder.is_fail(stmt.children.back());
        watches[index_of(switched)].push_back({id, stmt.keys, !only_enables || tested[index_of(id)]});
      } else if (stmt.kind != StmtKind::observe) {
        find_watches(model, slots, id, stmt.exprs, watches);
      }
      const bool wrapper = stmt.kind == StmtKind::append || stmt.kind == StmtKind::take;
      const auto note = [&](Span span, bool writes) {
        for (const Slot slot : span) {
          by_slot[slot].push_back(
              {id, writes, slots.role(slot) == Role::queue && (wrapper || !bare[index_of(id)])});
        }
      };
      for (const Span span : slots.reads(stmt)) note(span, false);
      if (!dead_stores[index_of(id)]) {
        for (const Span span : slots.writes(stmt)) note(span, true);
      }
      if (!wrapper) continue;
      const auto [entry, added] =
          groups.try_emplace({stmt.kind, stmt.exprs[0], tested[index_of(id)]}, queues.size());
      if (added) queues.push_back({{stmt.kind, stmt.exprs[0]}, tested[index_of(id)]});
      queues[entry->second].wrappers.push_back(id);
    }
  }

  /// Those whose failure lets something else happen.
  static std::vector<bool> tested_statements(const Model& model, const std::vector<StmtId>& statements) {
    std::vector<StmtId> attempts;
    for (const StmtId id : statements) {
      const Stmt& stmt = model.stmts[id];
      if (stmt.kind == StmtKind::or_else || stmt.kind == StmtKind::prefer || stmt.kind == StmtKind::probe) {
        attempts.push_back(stmt.children[0]);
      }
    }
    std::vector<bool> tested(model.stmts.size());
    for (const StmtId id : reachable_statements(model, attempts)) tested[index_of(id)] = true;
    return tested;
  }

  /// Those that can run outside any `append` and `take`.
  static std::vector<bool> bare_statements(const Model& model, const std::vector<StmtId>& statements) {
    Graph graph(model.stmts.size());
    for (const StmtId id : statements) {
      if (model.stmts[id].kind == StmtKind::append || model.stmts[id].kind == StmtKind::take) continue;
      for_each_part(model, model.stmts[id],
                    [&](StmtId part) { graph[index_of(id)].push_back(index_of(part)); });
    }
    std::vector<std::uint32_t> roots;
    for (const Machine& machine : model.machines) {
      for (const Location& location : machine.locations) {
        if (location.moves != none<StmtId>) roots.push_back(index_of(location.moves));
      }
    }
    return reachable(graph, roots);
  }
};

class Finder {
 public:
  Finder(Builder& builder, Slots& slots, const std::vector<ExprId>& visible,
         const std::vector<bool>& dead_stores)
      : builder_(&builder),
        slots_(&slots),
        dead_stores_(&dead_stores),
        futures_(builder, slots),
        accesses_(builder, slots, futures_.statements(), dead_stores),
        visible_slots_(slots.size()),
        visible_watches_(builder.model().machines.size()) {
    for (const Span span : slots.reads(visible)) {
      for (const Slot slot : span) visible_slots_[slot] = true;
    }
    find_watches(builder.model(), slots, none<StmtId>, visible, visible_watches_);
  }

  std::vector<Independent> of(MachineId machine) {
    const Model& model = builder_->model();
    rival_accesses_.clear();
    std::vector<Independent> found;
    for (std::uint32_t location = 1; location < model.machines[machine].locations.size(); ++location) {
      std::optional<Footprint> footprint = footprint_of(*builder_, *slots_, *dead_stores_, machine, location);
      if (footprint && !is_visible(*footprint)) found.push_back({std::move(*footprint)});
    }
    for (std::size_t first = 0; first < found.size(); first += mask_bits) {
      compare_cells(machine, std::span(found).subspan(first, std::min(mask_bits, found.size() - first)));
    }
    const auto never = [&](const Independent& move) { return builder_->constant_value(move.condition) == 0; };
    std::erase_if(found, never);
    compare_queues(machine, found);
    std::erase_if(found, never);
    return found;
  }

 private:
  /// When no other machine can run a group, and when none can change the number of its queue.
  struct Rival {
    const QueueGroup* group;
    ExprId out_of_reach;
    ExprId number_stays;
  };

  [[nodiscard]] bool is_visible(const Footprint& move) const {
    const auto seen = [&](Span span) {
      return std::count(visible_slots_.begin() + span.first, visible_slots_.begin() + span.last, true) > 0;
    };
    return move.passes_accepting || std::ranges::any_of(move.writes, seen) ||
           std::ranges::any_of(move.queues,
                               [&](const QueueUse& use) { return std::ranges::any_of(use.cells, seen); }) ||
           std::ranges::any_of(visible_watches_[index_of(move.machine)],
                               [&](const Watch& watch) { return watch.sees(move); });
  }

  /// Everything but one wrapper against another.
  void compare_cells(MachineId machine, std::span<Independent> moves) {
    struct Touches {
      Mask reads = 0;
      Mask writes = 0;
      Mask queues = 0;
    };
    std::map<Slot, Touches> touches;
    const auto note = [&](const std::vector<Span>& spans, Mask Touches::*how, std::size_t bit) {
      for (const Span span : spans) {
        for (const Slot slot : span) touches[slot].*how |= Mask{1} << bit;
      }
    };
    for (std::size_t bit = 0; bit < moves.size(); ++bit) {
      const Footprint& move = moves[bit].footprint;
      note(move.reads, &Touches::reads, bit);
      note({slots_->span(builder_->model().machines[machine].control)}, &Touches::reads, bit);
      note(move.writes, &Touches::writes, bit);
      for (const QueueUse& use : move.queues) note(use.cells, &Touches::queues, bit);
    }
    std::vector<Futures::Source> sources;
    for (const auto& [slot, mine] : touches) {
      std::vector<Accesses::Access>& others =
          rival_accesses_.try_emplace(slot, accesses_.by_slot[slot]).first->second;
      std::erase_if(others,
                    [&](Accesses::Access other) { return futures_.known_out_of_reach(machine, other.stmt); });
      for (const Accesses::Access& other : others) {
        const Mask clashes =
            mine.writes | (other.writes ? mine.reads : 0) | (other.in_queue ? 0 : mine.queues);
        if (clashes != 0) sources.push_back({other.stmt, clashes});
      }
    }
    for (const Watch& watch : accesses_.watches[index_of(machine)]) {
      Mask seen = 0;
      for (std::size_t bit = 0; bit < moves.size(); ++bit)
        seen |= Mask{watch.sees(moves[bit].footprint)} << bit;
      if (seen != 0) sources.push_back({watch.stmt, seen});
    }
    for (std::size_t bit = 0; const Futures::Answer& answer : futures_.ask(machine, sources, moves.size())) {
      moves[bit].condition = answer.out_of_reach;
      moves[bit++].doubt = answer.doubt;
    }
  }

  bool reads_scratch(ExprId id) {
    return std::ranges::any_of(slots_->reads({id}),
                               [&](Span span) { return slots_->role(span.first) == Role::scratch; });
  }

  bool may_be_equal(ExprId a, ExprId b) {
    const Range first = builder_->bounds().range(a);
    const Range second = builder_->bounds().range(b);
    return first.low <= second.high && second.low <= first.high;
  }

  std::vector<Rival> rivals_among(MachineId machine, const std::vector<const QueueGroup*>& groups) {
    std::vector<Rival> rivals;
    for (std::size_t first = 0; first < groups.size(); first += mask_bits / 2) {
      const std::size_t count = std::min(mask_bits / 2, groups.size() - first);
      std::vector<Futures::Source> sources;
      for (std::size_t i = 0; i < count; ++i) {
        for (const StmtId wrapper : groups[first + i]->wrappers)
          sources.push_back({wrapper, Mask{1} << 2 * i});
        for (const Span span : slots_->reads({groups[first + i]->use.number})) {
          for (const Slot slot : span) {
            for (const Accesses::Access& access : accesses_.by_slot[slot]) {
              if (access.writes) sources.push_back({access.stmt, Mask{2} << 2 * i});
            }
          }
        }
      }
      const std::vector<Futures::Answer> answers = futures_.ask(machine, sources, 2 * count);
      for (std::size_t i = 0; i < count; ++i) {
        if (builder_->constant_value(answers[2 * i].out_of_reach) == 1) continue;
        rivals.push_back({groups[first + i], answers[2 * i].out_of_reach, answers[2 * i + 1].out_of_reach});
      }
    }
    return rivals;
  }

  /// That none of `rivals` can run on the queue of `use`: those that always matter, or else the others.
  ExprId undisturbed(const QueueUse& use, const std::vector<Rival>& rivals, bool always) {
    Builder& b = *builder_;
    std::vector<ExprId> terms;
    for (const Rival& rival : rivals) {
      const ExprId number = defused(b, rival.group->use.number);
      if ((rival.group->tested || rival.group->use.kind == use.kind) != always) continue;
      if (!may_be_equal(use.number, rival.group->use.number)) continue;
      if (number == none<ExprId> || reads_scratch(number) || b.constant_value(rival.number_stays) == 0 ||
          number == use.number) {
        terms.push_back(rival.out_of_reach);
        continue;
      }
      if (std::ranges::count(terms, rival.number_stays) == 0) terms.push_back(rival.number_stays);
      terms.push_back(b.any({b.binary(Op::not_equal, use.number, number), rival.out_of_reach}));
    }
    return b.all(terms);
  }

  void compare_queues(MachineId machine, std::vector<Independent>& moves) {
    Builder& b = *builder_;
    std::map<std::tuple<StmtKind, ExprId, ExprId>, ExprId> conditions;
    for (Independent& move : moves) {
      for (QueueUse& use : move.footprint.queues) {
        for (ExprId* expr : {&use.number, &use.ready, &use.guard}) *expr = defused(b, *expr);
        if (use.guard == none<ExprId>) use.guard = b.boolean(true);
        if (use.ready == none<ExprId>) use.ready = b.boolean(false);
        if (use.number == none<ExprId>) move.condition = b.boolean(false);
        if (use.number != none<ExprId>) conditions.try_emplace({use.kind, use.number, use.ready});
      }
    }
    std::vector<const QueueGroup*> groups;
    for (const QueueGroup& group : accesses_.queues) {
      const auto meets = [&](const auto& entry) {
        return may_be_equal(std::get<1>(entry.first), group.use.number);
      };
      if (std::ranges::any_of(conditions, meets)) groups.push_back(&group);
    }
    const std::vector<Rival> rivals = rivals_among(machine, groups);
    for (auto& [key, condition] : conditions) {
      const QueueUse use{std::get<0>(key), std::get<1>(key), std::get<2>(key)};
      const ExprId stays_as_it_is = b.any({use.ready, undisturbed(use, rivals, false)});
      condition = b.all({stays_as_it_is, undisturbed(use, rivals, true)});
    }
    for (Independent& move : moves) {
      if (b.constant_value(move.condition) == 0) continue;
      std::vector<ExprId> terms{move.condition};
      for (const QueueUse& use : move.footprint.queues) {
        const ExprId term = b.any({b.negation(use.guard), conditions.at({use.kind, use.number, use.ready})});
        if (std::ranges::count(terms, term) == 0) terms.push_back(term);
      }
      move.condition = b.all(terms);
    }
  }

  Builder* builder_;
  Slots* slots_;
  const std::vector<bool>* dead_stores_;
  Futures futures_;
  Accesses accesses_;
  /// By slot, for the machine at hand: `accesses_` without those that are known to be its own.
  std::map<Slot, std::vector<Accesses::Access>> rival_accesses_;
  std::vector<bool> visible_slots_;
  std::vector<std::vector<Watch>> visible_watches_;
};

}  // namespace

std::vector<Independent> find_independent(Builder& builder, Slots& slots, const std::vector<ExprId>& visible,
                                          const std::vector<bool>& dead_stores) {
  Finder finder(builder, slots, visible, dead_stores);
  std::vector<Independent> found;
  for (const MachineId machine : builder.model().machines.ids()) {
    if (builder.model().machines[machine].observer) continue;
    for (Independent& move : finder.of(machine)) found.push_back(std::move(move));
  }
  return found;
}

}  // namespace trawl
