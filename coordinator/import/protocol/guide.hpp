#pragma once

#include "coordinator/import/protocol/architecture.hpp"
#include "coordinator/import/protocol/follower.hpp"

namespace trawl::protocol {

/// Confines a closed component to a part of its full environment: one alternative of the shrunk one, or what
/// the user assumes. It never blocks an event, since priorities in the component would then enable steps that
/// the full environment does not have. It marks the outcome as strayed, and the search drops that.
class Guide {
 public:
  /// The first steps of the model choose among the alternatives, unless `only` names one.
  Guide(Builder& builder, const Shrunk& shrunk, std::optional<std::uint64_t> only);
  /// It leaves alone the methods that `component.assumptions` do not mention. Throws InputError.
  Guide(Builder& builder, const Component& component);

  /// Notes `action`, which is as the frame has it. Its variant is a place in `written_arguments`.
  StmtId follow(const Action& action);
  [[nodiscard]] ExprId strayed() const { return build_->load(strayed_); }

  /// The lists of arguments that the assumptions give for a request. The first is empty.
  const std::vector<std::vector<Literal>>& written_arguments(const Action& action);

  /// Makes the model choose its alternative, a digit a step, before it starts. Each digit is a few more nodes
  /// on the frontier, which workers steal and checkpoints keep like any others.
  void choose_first();

 private:
  explicit Guide(Builder& builder);
  TermPtr with_variants(const TermPtr& term);

  Builder* build_;
  VarId strayed_;
  VarId number_ = none<VarId>;
  std::uint64_t count_ = 0;
  std::optional<Follower> follower_;
  /// Empty if it follows every method.
  std::optional<std::set<std::string>> methods_;
  std::map<Action, std::vector<std::vector<Literal>>> arguments_;
};

}  // namespace trawl::protocol
