#pragma once

#include <cstdint>
#include <span>

#include "common/node/node.hpp"

namespace trawl {

/// One entry of a step file: a header word, the node that it is about, and a body.
///
///   step     the regions that it ran; the counts of transitions and of sites; their ids; the children
///   covers   the count of nodes that do not cover it, and their hashes; then the nodes that do
struct StepEntry {
  enum class Kind : std::uint8_t { step, covers };

  static Word header(Kind kind, std::size_t words) { return Word{words} << 8 | static_cast<Word>(kind); }
  static Word counts(std::size_t transitions, std::size_t sites) { return Word{transitions} << 32 | sites; }

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(*start & 0xFF); }
  [[nodiscard]] const Word* node() const { return start + 1; }
  [[nodiscard]] std::size_t size() const { return *start >> 8; }
  [[nodiscard]] const Word* end() const { return start + size(); }

  const Word* start;
};

/// The body of a step, taken apart.
struct StoredStep {
  StoredStep(StepEntry entry, NodeFormat format, std::size_t region_words)
      : regions(entry.node() + format.size(entry.node()), region_words),
        transitions(regions.data() + region_words + 1, regions.data()[region_words] >> 32),
        sites(transitions.data() + transitions.size(), regions.data()[region_words] & UINT32_MAX),
        children(sites.data() + sites.size(), entry.end()) {}

  std::span<const Word> regions;
  std::span<const Word> transitions;
  std::span<const Word> sites;
  std::span<const Word> children;
};

}  // namespace trawl
