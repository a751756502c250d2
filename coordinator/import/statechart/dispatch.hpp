#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "coordinator/import/statechart/moves.hpp"

namespace trawl::statechart {

/// The name of the property that no two guards of one state overlap.
inline constexpr const char* determinism_property = "determinism";

/// Picks the routes of one chart that an event fires, by the rules of priority and conflict, and fires them.
class Dispatch {
 public:
  Dispatch(Emitter& out, Places& places, Expressions& expressions, Moves& moves, std::size_t chart);

  /// What follows, by what became of the event.
  struct Endings {
    StmtId fired;
    StmtId deferred;
    StmtId ignored;
  };
  /// `routes` are those that the event triggers, and `deferring` the states that defer it.
  StmtId event(const std::vector<const Route*>& routes, const std::set<VertexId>& deferring, Endings endings);

  /// Goes on from the pseudostates at which `move` may stop.
  StmtId completed(StmtId move);
  /// The edge's own guard.
  Guard guard(EdgeId edge);
  /// Comes after every other call.
  void conclude();
  [[nodiscard]] bool checks_overlap() const { return checks_overlap_; }

 private:
  using Routes = std::vector<const Route*>;
  using Body = std::function<StmtId(const Route&)>;

  /// The part of the hierarchy that an event concerns.
  struct Concern {
    std::map<VertexId, Routes> routes;
    std::set<VertexId> deferring;
    /// The children that are or hold such states, in document order.
    std::map<VertexId, std::set<VertexId>> children;
  };
  Guard guard(const Route& route);
  StmtId whole(const Route& route);
  StmtId effects(const Leg& leg, bool but_first_firing);
  StmtId among(const Routes& routes, const Body& body, StmtId otherwise);
  StmtId overlap_checks(const Routes& routes);
  StmtId descend(const Concern& concern, VertexId state, const Body& body, StmtId deferred, StmtId otherwise,
                 const std::function<StmtId(VertexId, StmtId)>& regions);
  VarId pick(const Route& route);
  [[nodiscard]] bool conflict(const Route& first, const Route& second) const;
  StmtId leave_stop(VertexId pseudostate);

  // uml_step.cpp
  StmtId regions_in_turn(const Concern& concern, VertexId state, Endings endings, StmtId otherwise);
  StmtId mark(const Concern& concern, VertexId state, VarId deferral, StmtId otherwise);
  [[nodiscard]] Routes routes_within(const Concern& concern, VertexId state) const;
  ExprId any_picked(const Routes& routes);

  // scxml_step.cpp
  struct Selection;
  StmtId microstep(const Concern& concern, const Routes& routes, Endings endings);
  StmtId select_from(Selection& selection, VertexId state);
  StmtId climb(Selection& selection, VertexId state);
  StmtId keep(Selection& selection, const Route& route, std::int64_t turn);

  Emitter& out_;
  Places& places_;
  Expressions& expressions_;
  Moves& moves_;
  std::size_t index_;
  const Chart& chart_;
  std::map<EdgeId, Guard> guards_;
  std::map<const Route*, StmtId> wholes_;
  std::map<const Route*, VarId> picks_;
  std::deque<std::vector<Route>> onward_routes_;
  RoutineId go_on_ = none<RoutineId>;
  bool checks_overlap_ = false;
};

}  // namespace trawl::statechart
