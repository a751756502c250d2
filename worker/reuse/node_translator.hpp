#pragma once

#include <memory>

#include "common/search/job.hpp"
#include "common/term/value.hpp"
#include "worker/eval/node_codec.hpp"
#include "worker/reuse/renaming.hpp"

namespace trawl {

/// Writes nodes of one version of a model as nodes of another. One thread uses it.
class NodeTranslator {
 public:
  /// Both must outlive it.
  NodeTranslator(const Model& earlier, const Job& job);

  /// Takes the node of this version that the other calls are about.
  void turn_to(const Word* node);
  /// What a cell of it holds, if it is a location.
  [[nodiscard]] std::int64_t location(std::uint32_t cell) const { return parent_.cells[cell].as_small(); }
  /// The node as the earlier version would write it, with 0 in what only that has. Empty if it could not.
  std::span<const Word> earlier_form();
  /// Appends one of its earlier children. Variables that only this version has stay as they are. False, and
  /// nothing is appended, if the child is at a location that this version lacks.
  bool append_child(const Word* child, WordBuffer& out);

 private:
  struct Side {
    Side(const Model& model, Merge merge, Terms& terms, Solver& solver);

    CellMap map;
    std::unique_ptr<NodeCodec> codec;
    Context context;
  };
  struct Pair {
    std::uint32_t old_cell;
    std::uint32_t new_cell;
    /// For a location: the number in each direction.
    std::vector<std::uint32_t> forth;
    std::vector<std::uint32_t> back;
  };

  Terms terms_;
  Solver solver_;
  Side old_;
  Side new_;
  bool concrete_;
  std::vector<Pair> pairs_;
  std::vector<std::uint32_t> added_cells_;
  Context parent_;
  Context reread_;
  WordBuffer earlier_form_;
};

}  // namespace trawl
