#pragma once

#include <memory>

#include "common/node/merge.hpp"
#include "common/node/word_buffer.hpp"
#include "worker/eval/analysis.hpp"
#include "worker/eval/store.hpp"

namespace trawl {

/// Turns contexts into nodes and back. Scratch cells are neither read nor written.
class NodeCodec {
 public:
  virtual ~NodeCodec() = default;

  virtual void pack(const Context& context, WordBuffer& out) = 0;

  /// The same, for a store whose trail starts at `parent`.
  virtual void pack_child(const Store& store, const Word* /*parent*/, WordBuffer& out) { pack(store, out); }

  /// `context` has its cells already.
  virtual void unpack(const Word* node, Context& context) = 0;

  /// As `pack` and `unpack`, but nothing is simplified.
  virtual void write(const Context& context, WordBuffer& out) { pack(context, out); }
  virtual void read(const Word* node, Context& context) { unpack(node, context); }

  /// As `Stepper::covers`. It may reset the terms.
  virtual bool covers(const Word* cover, const Word* node) = 0;
};

/// Null unless the model is concrete.
std::unique_ptr<NodeCodec> make_concrete_codec(const Model& model, const CellMap& map, Terms& terms);

std::unique_ptr<NodeCodec> make_symbolic_codec(const Model& model, const CellMap& map,
                                               const Analysis& analysis, Terms& terms, Solver& solver,
                                               Merge merge);

}  // namespace trawl
