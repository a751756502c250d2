#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/model/ids.hpp"
#include "common/node/word_buffer.hpp"
#include "common/search/results.hpp"

namespace trawl {

/// A node to expand. `label` is the caller's; it comes back with everything that the node gives.
struct Parent {
  const Word* node;
  Word label;
};

/// A site reported by the step from the node labelled `label`.
struct Finding {
  SiteId site;
  Word label;
};

/// The site of a step that can go round one loop for ever. It is no row of `Model::sites`.
inline constexpr SiteId endless_step{UINT32_MAX - 1};

/// What expanding nodes gives. Steppers only append.
struct Expansion {
  /// For each child, its parent's label and then the node. In the order of the parents, then of outcomes.
  WordBuffer children;
  std::uint64_t child_count = 0;
  std::vector<Finding> findings;

  void clear() {
    children.clear();
    child_count = 0;
    findings.clear();
  }
};

/// Runs a model on packed nodes, for one thread. The evaluator and the native tier give the same words.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Appends the nodes at depth 0, with `label`.
  virtual void initial(Word label, Expansion& out) = 0;

  /// Appends the children and findings of each parent, its deadlock included.
  virtual void expand(std::span<const Parent> parents, Expansion& out) = 0;

  /// Whether some of the node's values satisfy the predicate. A fault in the predicate counts as false.
  virtual bool satisfies(PredicateId predicate, const Word* node) = 0;

  /// Whether every valuation of `node` is surely one of `cover`. Both are symbolic and have equal keys.
  virtual bool covers(const Word* cover, const Word* node) = 0;

  /// One byte for each transition: not zero once it has been part of an outcome. The caller may clear it.
  virtual std::span<std::uint8_t> fired() = 0;

  /// Adds the totals so far to `counters`.
  virtual void count(Counters& counters) const = 0;
};

}  // namespace trawl
