#include "coordinator/import/protocol/dispatch.hpp"

#include <algorithm>
#include <set>

namespace trawl::protocol {
namespace {

constexpr std::size_t few_moves = 4;
/// A move that is possible at more values is tried at all of them, which keeps the model's size linear.
constexpr std::size_t few_keys = 4;

class Dispatcher {
 public:
  explicit Dispatcher(Builder& builder) : build_(builder) {}

  StmtId among(const std::vector<StmtId>& moves) {
    if (moves.size() <= few_moves || known_.size() > max_depth) return build_.choice(moves);
    std::vector<StmtId> options;
    std::map<ExprId, std::map<std::int64_t, std::vector<StmtId>>> groups;
    for (const StmtId move : moves) {
      const std::optional<Need> need = need_of(move);
      if (!need || need->keys.size() > few_keys) {
        options.push_back(move);
        continue;
      }
      for (const std::int64_t key : need->keys) groups[need->value][key].push_back(move);
    }
    for (const auto& [value, group] : groups) {
      std::map<std::int64_t, StmtId> cases;
      for (const auto& [key, possible] : group) {
        known_[value] = key;
        cases[key] = among(possible);
      }
      known_.erase(value);
      options.push_back(build_.select(value, cases, build_.fail()));
    }
    return build_.choice(options);
  }

 private:
  static constexpr std::size_t max_depth = 3;

  /// A statement has no outcome unless `value` is one of `keys`.
  struct Need {
    ExprId value = none<ExprId>;
    std::set<std::int64_t> keys;
  };

  [[nodiscard]] std::optional<Need> need_of(StmtId id) const {
    if (build_.is_fail(id)) return Need{};
    const Stmt& stmt = build_.model().stmts[id];
    switch (stmt.kind) {
      case StmtKind::sequence: return stmt.children.empty() ? std::nullopt : need_of(stmt.children[0]);
      case StmtKind::choice: return need_of_any(stmt.children);
      case StmtKind::select: break;
      default: return std::nullopt;
    }
    if (const auto known = known_.find(stmt.exprs[0]); known != known_.end())
      return need_of(stmt.children[std::ranges::find(stmt.keys, known->second) - stmt.keys.begin()]);
    if (!build_.is_fail(stmt.children.back())) return std::nullopt;
    return Need{stmt.exprs[0], {stmt.keys.begin(), stmt.keys.end()}};
  }

  [[nodiscard]] std::optional<Need> need_of_any(const std::vector<StmtId>& options) const {
    Need all;
    for (const StmtId option : options) {
      std::optional<Need> need = need_of(option);
      if (need && need->keys.empty()) continue;
      if (!need || (!all.keys.empty() && all.value != need->value)) return std::nullopt;
      all.value = need->value;
      all.keys.merge(need->keys);
    }
    return all;
  }

  Builder& build_;
  std::map<ExprId, std::int64_t> known_;
};

}  // namespace

StmtId dispatch(Builder& builder, const std::vector<StmtId>& moves) {
  return Dispatcher(builder).among(moves);
}

}  // namespace trawl::protocol
