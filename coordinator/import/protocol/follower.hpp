#pragma once

#include "common/model/builder.hpp"
#include "coordinator/import/protocol/environment.hpp"
#include "coordinator/import/protocol/shape.hpp"

namespace trawl::protocol {

/// A machine of a model that keeps track of a protocol. Operands that exclude each other share variables.
class Follower {
 public:
  /// Follows every trace of `shape`, deterministically. Its events are transitions of the model.
  Follower(Builder& builder, const std::string& name, const ShapePtr& shape);
  /// Follows the alternative of `shrunk` whose number is `number`, and fires no transitions.
  Follower(Builder& builder, const std::string& name, const Shrunk& shrunk, ExprId number);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] MachineId machine() const { return machine_; }
  [[nodiscard]] const Actions& alphabet() const { return root_.term->alphabet; }

  /// For `Model::init`.
  StmtId start() { return machine_ == none<MachineId> ? build_->skip() : build_->go(machine_, 1); }
  /// Takes `action`, or fails if it cannot come next.
  StmtId advance(const Action& action) { return advance(action, machine_ != none<MachineId>); }
  /// Likewise, and fires no transition.
  StmtId advance_quietly(const Action& action) { return advance(action, false); }
  /// Right after advancing by `action`: reports a site at the event of the text that was taken.
  StmtId report(const Action& action, SiteKind kind, const std::string& message);
  /// Clears its variables.
  StmtId reset() { return reset(root_); }

  /// The trace so far is complete.
  [[nodiscard]] ExprId is_final() const { return root_.final; }
  /// A response can be emitted before any further request is accepted.
  ExprId owes_response() { return owes_response(root_, false); }

 private:
  struct Node {
    TermPtr term;
    /// Absent above the alternatives of a shrunk environment.
    ShapePtr shape;
    std::vector<Node> parts;
    /// Its variables are `slots_[slot]` up to `slots_[end]`. Those of a part that is not active are zero.
    std::uint32_t slot = 0;
    std::uint32_t end = 0;
    /// For a `+` that the number of an alternative decides: which part it takes, counted from 1.
    ExprId picked = none<ExprId>;
    ExprId final = none<ExprId>;
    /// For each action, the parts that have it, or the automaton's states that do, in order.
    std::map<Action, std::vector<std::uint32_t>> holders;

    [[nodiscard]] bool is_automaton() const { return parts.empty(); }
  };

  // follower.cpp: the variables, and conditions on them.
  Node node_for(const ShapePtr& shape);
  Node node_for(const Shrunk& shrunk, ExprId number);
  void lay_out();
  void place(Node& node, std::uint32_t slot, std::vector<std::int64_t>& highest);
  void note_finals(Node& node);
  ExprId value(const Node& node, std::uint32_t offset, bool at_start);
  ExprId equals(ExprId value, std::size_t number) {
    return build_->binary(Op::equal, value, build_->constant(number));
  }
  ExprId in_states(const Node& node, const std::vector<bool>& marked, bool at_start);
  ExprId can_finish(const Node& node, bool coasting, bool at_start);
  ExprId owes_response(const Node& node, bool at_start);

  // follower_steps.cpp
  StmtId advance(const Action& action, bool fires);
  StmtId advance(const Node& node, const Action& action, bool fires);
  StmtId advance_automaton(const Node& node, const Action& action, bool fires);
  StmtId advance_sequence(const Node& node, const Action& action, bool fires);
  StmtId advance_alternative(const Node& node, const Action& action, bool fires);
  StmtId advance_repeat(const Node& node, const Action& action, bool fires);
  StmtId take_event(const Action& action, Position position, bool fires);
  StmtId set(std::uint32_t slot, std::size_t value) {
    return build_->assign(slots_[slot], build_->constant(value));
  }
  StmtId reset(const Node& node);

  Builder* build_;
  std::string name_;
  MachineId machine_ = none<MachineId>;
  std::map<const Term*, ShapePtr> shapes_;
  Node root_;
  std::vector<VarId> slots_;

  struct Occurrence {
    std::uint32_t number;
    TransitionId transition = none<TransitionId>;
  };
  std::map<Action, std::map<Position, Occurrence>> occurrences_;
  /// Scratch: which occurrence of the action was taken.
  VarId taken_ = none<VarId>;
  std::map<std::pair<Action, bool>, StmtId> advances_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, StmtId> resets_;
};

}  // namespace trawl::protocol
