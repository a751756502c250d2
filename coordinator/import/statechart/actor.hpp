#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "coordinator/import/statechart/dispatch.hpp"

namespace trawl::statechart {

/// One running chart: its steps, each of which takes one event to completion.
class Actor {
 public:
  Actor(Emitter& out, Data& data, Timers& timers, Post& post, Places& places, std::size_t chart);

  Expressions& expressions() { return expressions_; }
  /// Lowers the chart's code. Comes before all that follows.
  void prepare();

  StmtId initial_values();
  StmtId start();
  /// It must deal with a completion event or a deferred event before any other.
  ExprId busy();
  /// A step that needs neither time nor the environment.
  StmtId own_step();
  /// A step on an event from the environment, which may have at most `most_deferred` of them deferred.
  StmtId input_step(std::int64_t most_deferred);
  /// A step on a message whose parameters are in hand.
  StmtId take(const Message& message);
  /// Checks the invariants of states, and queues an event for each change trigger that has become true.
  StmtId watch_changes();
  /// Returns whether the steps check for overlapping guards.
  bool conclude();

 private:
  std::optional<ExprId> observation(const Expression& call);
  [[nodiscard]] std::vector<const Route*> triggered(const Message& message) const;
  StmtId handle(const Message& message, Dispatch::Endings endings);
  StmtId stores(const std::vector<const Route*>& routes, const Message& message);
  StmtId check_parameters(const std::vector<const Route*>& routes, const std::set<std::string>& given);
  StmtId check_parameters(const std::vector<const Route*>& routes, const Message& message);
  StmtId defer(const Message& message);
  StmtId after_firing();
  void add_settling();
  void add_deferral();

  // inputs.cpp
  [[nodiscard]] std::set<Message> named_messages(const Trigger& trigger);
  [[nodiscard]] bool comes_from_a_chart(const Message& message) const;
  void find_inputs();
  void add_script();
  StmtId input(const Message& message, std::int64_t most_deferred);

  Emitter& out_;
  Data& data_;
  Timers& timers_;
  Post& post_;
  Places& places_;
  std::size_t index_;
  const Chart& chart_;
  Expressions expressions_;
  Actions actions_;
  std::vector<Route> routes_;
  Moves moves_;
  Dispatch dispatch_;

  /// By the name of a signal trigger; under "" those with any other.
  std::map<std::string, std::set<const Route*>> by_signal_;
  std::vector<VertexId> deferrers_;
  /// The parameters that an edge reads, and those that any event may have to give.
  std::map<EdgeId, std::set<std::string>> edge_parameters_;
  std::set<std::string> common_parameters_;
  std::set<Message> inputs_;
  RoutineId settle_ = none<RoutineId>;
  std::optional<Queue> deferred_;
  /// The deferred events before this place have been offered since the last transition fired.
  VarId offered_ = none<VarId>;
  std::map<std::string, VarId> last_truths_;
};

}  // namespace trawl::statechart
