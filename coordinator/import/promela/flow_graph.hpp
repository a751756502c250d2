#pragma once

#include <map>

#include "coordinator/import/promela/program.hpp"

namespace trawl::promela {

enum class VertexId : std::uint32_t {};

/// Labels whose names start with `end`, `accept` or `progress`.
struct Marks {
  bool end = false;
  bool accept = false;
  bool progress = false;

  static Marks of(std::string_view label);
  [[nodiscard]] bool any() const { return end || accept || progress; }
  void add(Marks other) { *this = {end || other.end, accept || other.accept, progress || other.progress}; }
};

struct Vertex {
  enum class Kind : std::uint8_t {
    action,  ///< A simple statement; with no statement, a skip that keeps a label off a jump.
    jump,    ///< `goto` or `break`; `next` is where it leads.
    link,    ///< Where options join, or where a loop is left.
    choice,  ///< `if`, `do`, or braces with one option.
    d_step,  ///< Like braces; `next` is its exit.
    exit,    ///< The end of a d_step.
    unless,  ///< Stands for its only option, the body.
    end,
  };
  Kind kind = Kind::action;
  StatementId statement = none<StatementId>;
  VertexId next = none<VertexId>;
  std::vector<VertexId> options;
  bool in_atomic = false;
  /// The process keeps its turn after this vertex.
  bool goes_on = false;
  /// The d_step around it.
  VertexId d_step = none<VertexId>;
  /// The innermost `unless` that can interrupt it, as a row of `FlowGraph::escapes`.
  std::uint32_t escape = UINT32_MAX;
  /// The number that Spin gives it, for `pc_value`.
  std::uint32_t number = 0;
  Marks marks;
  Position position;
};

/// The control flow of a body, vertex for vertex as in Spin. State counts depend on each detail of it: for
/// instance a link is passed freely, unless an atomic sequence ends there.
struct FlowGraph {
  struct Escape {
    VertexId entry = none<VertexId>;
    std::uint32_t outer = UINT32_MAX;
  };
  Table<VertexId, Vertex> vertices;
  std::vector<Escape> escapes;
  std::map<LabelId, VertexId> labels;
  VertexId entry = none<VertexId>;
};

FlowGraph flow_graph(const Program& program, const Process& process, const Sources& sources);

}  // namespace trawl::promela
