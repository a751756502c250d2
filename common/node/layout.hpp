#pragma once

#include <cstdint>
#include <cstring>
#include <optional>

#include "common/model/model.hpp"
#include "common/node/node.hpp"

namespace trawl {

/// Where one variable lies in a packed node. No cell crosses a word.
struct Field {
  std::uint32_t offset = 0;  ///< In bits, of cell 0.
  std::uint8_t bits = 0;     ///< Of each cell; a power of two in arrays. Zero if the value is always 0.
  bool is_signed = false;

  [[nodiscard]] std::int64_t get(const Word* node, std::uint32_t cell) const {
    if (bits == 0) return 0;
    const std::uint32_t at = offset + cell * bits;
    const Word raised = node[at / 64] << (64 - bits - at % 64);
    return is_signed ? static_cast<std::int64_t>(raised) >> (64 - bits)
                     : static_cast<std::int64_t>(raised >> (64 - bits));
  }
  void set(Word* node, std::uint32_t cell, std::int64_t value) const {
    if (bits == 0) return;
    const std::uint32_t at = offset + cell * bits;
    const Word mask = ~Word{0} >> (64 - bits) << at % 64;
    node[at / 64] = (node[at / 64] & ~mask) | (static_cast<Word>(value) << at % 64 & mask);
  }
};

/// The packing of a concrete model's nodes. It follows from the variables alone and is part of the stored
/// format. Unused bits are zero. Scratch variables lie after the node, in words that only a step has.
struct Layout {
  Table<VarId, Field> fields;
  std::uint32_t node_words = 0;
  std::uint32_t scratch_words = 0;

  /// Empty unless the model is concrete: bounded integers and booleans only, and no unknowns.
  static std::optional<Layout> of(const Model& model);
};

NodeFormat node_format(const Model& model);

}  // namespace trawl
