#include "worker/native/continuations.hpp"

#include <algorithm>

#include "common/model/walk.hpp"

namespace trawl::native {

Continuations::Continuations(const Model& model, std::uint32_t most_rests)
    : model_(model), most_rests_(most_rests), total_(model.stmts.size(), true) {
  rests_.add({.end = end_of_step});
  rests_.add({.end = end_of_probe});

  // Everything is total until shown otherwise, which is right for loops too: one that never ends is unusual.
  std::vector<StmtId> doubtful = reachable_statements(model, {model.step});
  std::vector<std::vector<StmtId>> users(model.stmts.size());
  for (const StmtId id : doubtful) {
    for_each_part(model, model.stmts[id], [&](StmtId part) { users[index_of(part)].push_back(id); });
  }
  while (!doubtful.empty()) {
    const StmtId id = doubtful.back();
    doubtful.pop_back();
    if (!total_[index_of(id)] || derive_total(model.stmts[id])) continue;
    total_[index_of(id)] = false;
    doubtful.insert(doubtful.end(), users[index_of(id)].begin(), users[index_of(id)].end());
  }
}

bool Continuations::derive_total(const Stmt& stmt) const {
  const auto total = [&](StmtId id) { return total_[index_of(id)]; };
  switch (stmt.kind) {
    case StmtKind::assume: return false;
    case StmtKind::choice:
    case StmtKind::or_else:
    case StmtKind::prefer: return std::ranges::any_of(stmt.children, total);
    case StmtKind::probe: return total(stmt.children[1]) && total(stmt.children[2]);
    default: {
      bool all = true;
      for_each_part(model_, stmt, [&](StmtId part) { all = all && total(part); });
      return all;
    }
  }
}

RestId Continuations::before(StmtId id, RestId next) {
  const Stmt& stmt = model_.stmts[id];
  switch (stmt.kind) {
    case StmtKind::sequence:
    case StmtKind::append:
    case StmtKind::take:
      for (auto child = stmt.children.rbegin(); child != stmt.children.rend(); ++child)
        next = before(*child, next);
      return next;
    case StmtKind::observe:
    case StmtKind::pass_accepting: return next;
    case StmtKind::stop: return rests_[next].end;
    case StmtKind::fire:
      if (rests_[next].end == end_of_probe) return next;
      break;
    default: break;
  }
  const auto [entry, added] = known_.try_emplace(std::uint64_t{index_of(id)} << 32 | index_of(next));
  if (added) {
    if (rests_.size() > most_rests_) throw TooManyRests{};
    entry->second = rests_.add({id, next, rests_[next].end, total_[index_of(id)] && rests_[next].total});
  }
  return entry->second;
}

}  // namespace trawl::native
