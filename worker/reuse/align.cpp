#include <algorithm>
#include <set>

#include "worker/reuse/carry_over.hpp"
#include "worker/reuse/same_nodes.hpp"

namespace trawl {
namespace {

constexpr std::uint32_t unpaired = UINT32_MAX;
/// Shared blocks can pair up in very many ways. Past this, the rest counts as changed.
constexpr std::size_t most_pairs = 2'000'000;

/// Pairs `from` with `to`, unless it has another partner.
bool pair_up(std::vector<std::uint32_t>& partners, std::uint32_t from, std::uint32_t to) {
  if (partners[from] == unpaired) partners[from] = to;
  return partners[from] == to;
}

bool is_identity(const std::vector<std::uint32_t>& partners, std::size_t count) {
  for (std::uint32_t i = 0; i < partners.size(); ++i) {
    if (partners[i] != unpaired && partners[i] != i) return false;
  }
  return partners.size() == count;
}

/// Walks both programs side by side, as one run of the evaluator would, and marks where they part.
class Lockstep {
 public:
  Lockstep(const Translated& earlier, const Translated& now)
      : old_(earlier),
        new_(now),
        result_{.stale = std::vector<Word>(earlier.program.region_words()),
                .transitions = std::vector(earlier.model.transitions.size(), unpaired),
                .sites = std::vector(earlier.model.sites.size(), unpaired)},
        scratch_(earlier.model.variables.size(), unpaired),
        scratch_back_(now.model.variables.size(), unpaired) {}

  [[nodiscard]] const CarryOver& result() const { return result_; }
  [[nodiscard]] bool parted() const { return parted_; }
  [[nodiscard]] bool is_stale(std::uint16_t region) const {
    return (result_.stale[region / 64] >> region % 64 & 1) != 0;
  }

  void mark(std::uint16_t region) {
    result_.stale[region / 64] |= Word{1} << region % 64;
    parted_ = true;
  }

  void walk(StmtId earlier, StmtId now) {
    for (open_ = {{old_.program.block(earlier), new_.program.block(now)}}; !open_.empty();) {
      const auto [old_block, new_block] = open_.back();
      open_.pop_back();
      if (seen_.size() >= most_pairs) {
        mark(old_block->region);
      } else if (seen_.emplace(old_block, new_block).second) {
        walk_block(old_block, new_block);
      }
    }
  }

  bool same_site(SiteId a, SiteId b) {
    if (a == none<SiteId> || b == none<SiteId>) return a == b;
    return pair_up(result_.sites, index_of(a), index_of(b));
  }

  bool same(ExprId earlier, ExprId now) {
    std::set<std::pair<ExprId, ExprId>> parts;
    for (std::vector<std::pair<ExprId, ExprId>> open{{earlier, now}}; !open.empty();) {
      const auto [a, b] = open.back();
      open.pop_back();
      if ((a == none<ExprId>) != (b == none<ExprId>)) return false;
      if (a == none<ExprId> || equal_.contains({a, b}) || !parts.emplace(a, b).second) continue;
      const Expr& x = old_.model.exprs[a];
      const Expr& y = new_.model.exprs[b];
      if (!same_operator(x, y)) return false;
      for (std::size_t i = 0; i < x.operands.size(); ++i) open.emplace_back(x.operands[i], y.operands[i]);
    }
    equal_.merge(parts);
    return true;
  }

 private:
  using Blocks = std::pair<const Instruction*, const Instruction*>;

  void walk_block(const Instruction* old_block, const Instruction* now) {
    for (const Instruction& at : old_.program.rest_of_block(old_block)) {
      if (!same(at, *now)) return mark(at.region);
      follow(at, *now++);
    }
  }

  void follow(const Instruction& a, const Instruction& b) {
    if (a.action == Opcode::select) {
      for (const Instruction* side : {&a, &b}) {
        for (const std::int64_t key : side->stmt->keys) open_.emplace_back(arm(a, key), arm(b, key));
      }
      open_.emplace_back(a.targets[a.count - 1], b.targets[b.count - 1]);
      return;
    }
    for (std::uint32_t i = 0; i < a.count; ++i) {
      if (i >= b.count) {
        mark(a.targets[i]->region);
      } else if (a.action != Opcode::run && a.targets[i]->action == Opcode::leave &&
                 b.targets[i]->action != Opcode::leave) {
        mark(a.region);  // All of a model shares one empty block.
      } else {
        open_.emplace_back(a.targets[i], b.targets[i]);
      }
    }
  }

  static const Instruction* arm(const Instruction& select, std::int64_t key) {
    const auto& keys = select.stmt->keys;
    const auto found = std::ranges::lower_bound(keys, key);
    return select.targets[found != keys.end() && *found == key ? found - keys.begin() : keys.size()];
  }

  bool same(const Instruction& a, const Instruction& b) {
    if (a.action != b.action || a.last != b.last || a.looping != b.looping) return false;
    if (a.stmt == nullptr || b.stmt == nullptr) return a.count == b.count;
    if (a.action == Opcode::run) return a.id == b.id;
    if (a.action == Opcode::enter) return true;
    const Stmt& x = *a.stmt;
    const Stmt& y = *b.stmt;
    return x.kind == y.kind && same_subject(x, y) && (a.count == b.count || a.action == Opcode::select) &&
           std::ranges::equal(x.exprs, y.exprs, [&](ExprId e, ExprId f) { return same(e, f); }) &&
           same_site(x.site, y.site);
  }

  bool same_subject(const Stmt& x, const Stmt& y) {
    switch (x.kind) {
      case StmtKind::fire: return pair_up(result_.transitions, x.id, y.id);
      case StmtKind::assign: return same(VarId{x.id}, VarId{y.id});
      case StmtKind::fresh: return same_range(VarId{x.id}, VarId{y.id}) && same(VarId{x.id}, VarId{y.id});
      case StmtKind::select: {
        // On an unknown, even a key that is not taken leaves a guard.
        const Expr& value = old_.model.exprs[x.exprs[0]];
        return x.keys == y.keys ||
               (value.op == Op::load && old_.model.variables[value.variable].role == Role::control);
      }
      // What it binds is numbered after the variables.
      case StmtKind::prefer:
        return x.id == y.id && (x.id == 0 || old_.model.variables.size() == new_.model.variables.size());
      case StmtKind::offer:
      case StmtKind::accept: {
        const Link& a = old_.model.links[LinkId{x.id}];
        const Link& b = new_.model.links[LinkId{y.id}];
        return x.id == y.id && a.kind == b.kind && a.receivers == b.receivers &&
               std::ranges::equal(x.keys, y.keys, [&](auto e, auto f) { return same(VarId(e), VarId(f)); });
      }
      default: return x.id == y.id;
    }
  }

  bool same_operator(const Expr& x, const Expr& y) {
    if (x.op != y.op || x.sort != y.sort || !same_site(x.site, y.site)) return false;
    if (x.op == Op::literal) return old_.model.literals[x.value] == new_.model.literals[y.value];
    const bool binds = x.op == Op::exists || x.op == Op::forall;
    if (binds && (x.variable != y.variable || !same_range(x.variable, y.variable))) return false;
    return x.value == y.value && (x.variable == none<VarId> || same(x.variable, y.variable));
  }

  [[nodiscard]] bool same_range(VarId a, VarId b) const {
    return old_.model.variables[a].range == new_.model.variables[b].range;
  }

  // Scratch variables all start as zero, so any pairing will do if it is one to one.
  bool same(VarId a, VarId b) {
    const Variable& x = old_.model.variables[a];
    const Variable& y = new_.model.variables[b];
    if (x.role != y.role || x.sort != y.sort || x.cells() != y.cells()) return false;
    if (x.role != Role::scratch) return old_.map.first[a] == new_.map.first[b];
    return pair_up(scratch_, index_of(a), index_of(b)) && pair_up(scratch_back_, index_of(b), index_of(a));
  }

  const Translated& old_;
  const Translated& new_;
  CarryOver result_;
  bool parted_ = false;
  std::vector<std::uint32_t> scratch_;
  std::vector<std::uint32_t> scratch_back_;
  std::set<std::pair<ExprId, ExprId>> equal_;
  std::set<Blocks> seen_;
  std::vector<Blocks> open_;
};

/// Whether all but the step is the same too. It spoils the marks of `lockstep`.
bool same_search(const Job& earlier, const Job& job, Lockstep& lockstep) {
  const Model& a = earlier.model;
  const Model& b = job.model;
  lockstep.walk(a.init, b.init);
  const auto same_predicate = [&](const Predicate& x, const Predicate& y) {
    return lockstep.same(x.condition, y.condition);
  };
  const auto same_kind = [](const Site& x, const Site& y) { return x.kind == y.kind && x.key == y.key; };
  return !lockstep.parted() && earlier.options == job.options && a.recurrence == b.recurrence &&
         std::ranges::equal(a.predicates, b.predicates, same_predicate) &&
         std::ranges::equal(a.sites, b.sites, same_kind) &&
         is_identity(lockstep.result().sites, b.sites.size()) &&
         is_identity(lockstep.result().transitions, b.transitions.size());
}

}  // namespace

Alignment align(const Job& earlier, const Job& job) {
  const Translated before(earlier);
  const Translated now(job);
  if (std::string obstacle = difference_in_nodes(before, now); !obstacle.empty())
    return {std::move(obstacle)};
  Lockstep lockstep(before, now);
  if (!lockstep.same_site(earlier.model.deadlock, job.model.deadlock))
    return {"only one of the searches looks for deadlocks"};
  lockstep.walk(earlier.model.step, job.model.step);
  if (!lockstep.same(earlier.model.valid_end, job.model.valid_end)) lockstep.mark(deadlock_region);
  if (lockstep.is_stale(before.program.block(earlier.model.step)->region))
    return {"the edit touches every step"};
  Alignment alignment{.steps = lockstep.result()};
  alignment.identical = same_search(earlier, job, lockstep);
  return alignment;
}

}  // namespace trawl
