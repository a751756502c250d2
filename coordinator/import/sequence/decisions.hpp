#pragma once

#include "common/model/builder.hpp"
#include "coordinator/import/sequence/flow.hpp"

namespace trawl::sequence {

/// A variable that traces do not show, from `low` to `high`.
VarId add_counter(Model& model, std::string name, std::int64_t low, std::int64_t high, Position position,
                  Role role = Role::internal);

StmtId increase(Builder& builder, VarId counter, std::int64_t amount);
ExprId has_value(Builder& builder, VarId variable, std::int64_t value);

/// Keeps lifelines to the same options. The first to come to a choice logs its decision for the others.
///
/// A decision is a set of options, as bits, which later lifelines narrow. So a lifeline need not decide
/// between options that are alike to it, which would multiply the states by every choice that it passes.
class Decisions {
 public:
  Decisions(Builder& builder, const Flow& flow);

  /// `lifeline` takes one of `options`, if the others have left one open.
  StmtId take(Index choice, Index lifeline, std::int64_t options);
  /// Whether the others have left `lifeline` nothing but `options`.
  ExprId is_decided(Index choice, Index lifeline, std::int64_t options);
  /// Whether a lifeline is as far ahead as it may be, where the diagram would let it go on.
  ExprId is_cramped();

 private:
  struct Log {
    /// The newest first.
    VarId entries = none<VarId>;
    /// By lifeline: how many entries it has not come to.
    std::map<Index, VarId> unread;
  };
  ExprId cell(const Log& log, ExprId index);
  ExprId oldest_unread(const Log& log, Index lifeline);
  StmtId read(const Log& log, Index lifeline, std::int64_t options);
  StmtId write(const Log& log, std::uint32_t room, Index lifeline, std::int64_t options);

  Builder& b_;
  const Flow& flow_;
  std::vector<Log> logs_;
};

}  // namespace trawl::sequence
