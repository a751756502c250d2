#pragma once

#include <map>
#include <set>
#include <vector>

#include "coordinator/import/statechart/actions.hpp"
#include "coordinator/import/statechart/places.hpp"
#include "coordinator/import/statechart/routes.hpp"

namespace trawl::statechart {

/// Leaving and entering the states of one chart.
class Moves {
 public:
  /// `routes` are all that start at states.
  Moves(Emitter& out, Places& places, Actions& actions, Timers& timers, std::size_t chart,
        const std::vector<Route>& routes);

  StmtId start();
  StmtId leave(const Leg& leg);
  /// Fires the edge, and notes that for properties.
  StmtId fire(EdgeId edge);
  StmtId effect(EdgeId edge) { return actions_.block(chart_.edges[edge].effect); }
  /// A move may stop at a pseudostate, such as a choice, whose guards are to be read then.
  StmtId arrive(const Leg& leg);

  /// The pseudostates at which the moves so far can stop.
  [[nodiscard]] const std::vector<VertexId>& stops() const { return stops_; }
  bool may_stop(StmtId move);

  /// By state: its completion event is pending; its activity is under way.
  [[nodiscard]] const std::map<VertexId, VarId>& completions() const { return completions_; }
  [[nodiscard]] const std::map<VertexId, VarId>& activities() const { return activities_; }
  /// The state is done, and so is its activity.
  ExprId complete(VertexId state);
  StmtId raise_completion(VertexId state);

  struct Alarm {
    const Trigger* trigger;
    Timers::Timer* timer;
    StmtId start;
  };
  /// The timers of time triggers, by the states that they leave.
  [[nodiscard]] const std::multimap<VertexId, Alarm>& alarms() const { return alarms_; }

 private:
  void add_alarms(const Route& route);
  void add_memories(VertexId history, VertexId state);
  [[nodiscard]] VarId memory(VertexId history, VertexId state) const;

  StmtId exit(VertexId state);
  StmtId exit_within(VertexId state);
  StmtId record_histories(VertexId state);
  StmtId entry(VertexId state);
  StmtId enter(VertexId state, StmtId within);
  StmtId enter_within(VertexId state, const std::vector<VertexId>& targets, bool announce);
  StmtId enter_by_default(VertexId state);
  StmtId enter_regions(VertexId state, const std::function<StmtId(VertexId)>& within);
  StmtId pass(VertexId pseudostate);
  StmtId restore(VertexId history, VertexId state);
  StmtId stop_at(VertexId pseudostate);
  StmtId terminate();
  StmtId announcement(VertexId state);

  Emitter& out_;
  Places& places_;
  Actions& actions_;
  Timers& timers_;
  std::size_t index_;
  const Chart& chart_;
  bool scxml_;

  std::map<VertexId, VarId> completions_;
  std::map<VertexId, VarId> activities_;
  std::multimap<VertexId, Alarm> alarms_;
  /// By history state, which is `none` outside SCXML, and by the state whose active child is remembered.
  std::map<std::pair<VertexId, VertexId>, VarId> memories_;
  std::map<VertexId, StmtId> exits_;
  std::map<VertexId, StmtId> defaults_;
  std::map<VertexId, StmtId> restorations_;
  std::map<VertexId, StmtId> announcements_;
  std::set<VertexId> passing_;
  std::vector<VertexId> stops_;
  std::map<StmtId, bool> may_stop_;
};

}  // namespace trawl::statechart
