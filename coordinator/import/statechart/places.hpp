#pragma once

#include <map>
#include <string>
#include <vector>

#include "coordinator/import/statechart/emitter.hpp"

namespace trawl::statechart {

/// Where a chart's vertices and edges are in the pivot.
///
/// A vertex with one active child is a machine, and its children are the locations. So is each child of a
/// parallel state: it has one more location, for when it is active and no child of it is. A machine is named
/// by the path to it, which is how `configuration` tells the leaves.
class Places {
 public:
  /// Makes the outermost machine.
  Places(Emitter& out, std::size_t chart);
  /// Makes the others, and the transitions.
  void complete();

  struct Place {
    MachineId machine = none<MachineId>;
    std::uint32_t location = 0;
  };
  /// No machine for the root, and for a pseudostate on the border of a parallel state.
  [[nodiscard]] Place place(VertexId vertex) const { return places_[index_of(vertex)]; }
  [[nodiscard]] TransitionId transition(EdgeId edge) const { return transitions_[index_of(edge)]; }
  /// The location of the active child of `state`.
  ExprId control(VertexId state);
  /// A name for variables that belong to `state`.
  [[nodiscard]] const std::string& path(VertexId state) const { return paths_[index_of(state)]; }

  ExprId active(VertexId vertex);
  /// A simple state is done at once, but not in SCXML; any other when its regions are in final states.
  ExprId done(VertexId state);
  /// The chart is done, or terminated.
  ExprId finished();

  StmtId activate(VertexId vertex);
  StmtId deactivate(VertexId vertex);
  StmtId stop_all();

  /// The states and history states that `name` can mean. It may start with the names of enclosing states.
  [[nodiscard]] std::vector<VertexId> named(const std::string& name) const;

 private:
  void lay_out(VertexId state, const std::string& path);
  void add_machine(VertexId state);
  [[nodiscard]] bool is_region(VertexId vertex) const;

  Emitter& out_;
  const Chart& chart_;
  std::vector<Place> places_;
  std::vector<MachineId> inner_;
  std::vector<std::string> paths_;
  std::vector<TransitionId> transitions_;
  std::multimap<std::string, VertexId> names_;
};

}  // namespace trawl::statechart
