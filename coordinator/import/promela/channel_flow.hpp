#pragma once

#include <map>

#include "coordinator/import/promela/program.hpp"

namespace trawl::promela {

/// Which channels each `chan` value can name. A channel is known by the leaf that creates it.
class ChannelFlow {
 public:
  using Origins = std::set<LeafId>;

  explicit ChannelFlow(const Program& program);

  [[nodiscard]] Origins origins(ExpressionId value) const;

  /// Whether it is a send or a receive, as `kind` says, that may be half of a rendezvous.
  [[nodiscard]] bool may_meet(StatementId id, Statement::Kind kind) const;

 private:
  void follow(const Statement& statement);
  void store(ExpressionId target, const Origins& origins);
  void grow(Origins& set, const Origins& more);

  const Program* program_;
  Origins all_;
  std::map<LeafId, Origins> variables_;
  std::map<std::pair<LeafId, std::size_t>, Origins> fields_;
  bool grew_ = false;
};

}  // namespace trawl::promela
