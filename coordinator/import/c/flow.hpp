#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/model/ids.hpp"
#include "coordinator/import/c/syntax.hpp"

namespace trawl::c {

/// The variables of one thread of control.
enum class ContextId : std::uint32_t {};
/// The automatic variables of one function in one context, at one depth of recursion.
enum class FrameId : std::uint32_t {};

/// The control flow of a function with all that it calls. Every node can be reached from the entry.
struct Flow {
  static constexpr std::uint32_t entry = 0;
  /// The function has returned, or its thread has ended.
  static constexpr std::uint32_t exit = 1;
  /// The program has ended, as by `exit` or `abort`.
  static constexpr std::uint32_t ended = 2;
  /// An assumption was false.
  static constexpr std::uint32_t discarded = 3;

  /// A statement, one way out of a condition, or a piece of those.
  struct Edge {
    std::uint32_t to = 0;
    /// Tested first; `none` is true. The guards at one node leave no values out.
    ExprId guard = none<ExprId>;
    /// It fails while the statement must wait.
    StmtId effect = none<StmtId>;
    /// The statement as written.
    std::string label;
    /// Bookkeeping, or a piece that a trace need not show.
    bool quiet = false;
    Position position;
    /// Other threads or a property can tell when it runs, or it can block. It holds one such access.
    bool shared = false;
    /// It may have to wait for another thread.
    bool waits = false;
    /// `Replacement::foreign`, with the way out of a condition that this edge stands for.
    std::optional<std::uint32_t> foreign;
    bool truth = true;
    FrameId frame = none<FrameId>;
    /// It enters (1) or leaves (-1) an atomic section.
    int nesting = 0;
    /// It leads to `ended` or `discarded` inside an atomic section, whose half-done work no thread may see.
    bool ends_in_section = false;
    /// Variables that have no value after it. The finished `effect` sees to that.
    std::vector<VarId> forgets;
  };

  struct Node {
    std::vector<Edge> edges;
    /// The C label that stands here, and its function.
    std::string label;
    FunctionId function = none<FunctionId>;
    /// No other thread may move while one is here.
    bool atomic = false;
  };

  std::vector<Node> nodes = std::vector<Node>(discarded + 1);
};

}  // namespace trawl::c
