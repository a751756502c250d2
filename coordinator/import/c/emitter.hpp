#pragma once

#include "common/model/builder.hpp"
#include "coordinator/import/c/flow.hpp"

namespace trawl::c {

/// Writes a Flow in the order of the source. Effects gather until something ends the edge.
class Emitter {
 public:
  /// Where the next effect goes.
  struct Cursor {
    std::uint32_t node = Flow::entry;
    std::vector<StmtId> effects;
    Flow::Edge edge;
  };

  explicit Emitter(Builder& builder) : build_(builder) {}

  Flow& flow() { return flow_; }
  /// Hands the flow over, and starts another.
  Flow take();

  std::uint32_t node();
  /// The edges from now on belong to this statement.
  void describe(std::string label, Position position, FrameId frame);
  [[nodiscard]] const Flow::Edge& description() const { return description_; }
  /// The edge that is being written.
  Flow::Edge& edge() { return cursor_.edge; }

  void emit(StmtId effect);
  /// A shared access comes next, so it needs an edge that has none yet.
  void touch();
  /// Ends the edge. Unless `quiet`, traces show it even if it has no effect.
  void finish(bool quiet = false);
  /// Ends the edge at `target`. What follows is unreachable until `resume`.
  void jump(std::uint32_t target, bool quiet = true);
  /// Goes on at `target`, which the code so far falls into.
  void enter(std::uint32_t target);
  /// Goes on at `target`, after a jump or a fork.
  void resume(std::uint32_t target) { cursor_ = {target}; }

  /// Ends the edge, and returns the node at which to add ways out with `add_way`.
  std::uint32_t junction();
  Flow::Edge& add_way(std::uint32_t from, std::uint32_t to, ExprId guard, bool quiet);
  /// Two ways out. With no `condition`, either can be taken.
  void fork(ExprId condition, std::uint32_t yes, std::uint32_t no, bool quiet);

  /// Sets the code so far aside and goes on at a new node, for code that only some paths run.
  Cursor suspend();
  /// Goes back to what was set aside, and returns where the code since then has got to.
  Cursor restore(Cursor earlier);
  [[nodiscard]] const Cursor& cursor() const { return cursor_; }

 private:
  [[nodiscard]] bool idle() const;

  Builder& build_;
  Flow flow_;
  Cursor cursor_;
  Flow::Edge description_;
};

}  // namespace trawl::c
