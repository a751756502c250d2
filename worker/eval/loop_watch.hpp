#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "worker/eval/store.hpp"

namespace trawl {

/// Decides when a path through the loops of one step must be given up.
///
/// A path that comes back to a call with the same context is found as in Brent's cycle detection: one copy of
/// the context is kept, and renewed at doubling distances. That says nothing of the other paths through the
/// same loop, which may be exponentially many. So once a step is known to be endless, each context is
/// followed only once.
class LoopWatch {
 public:
  enum class Verdict : std::uint8_t {
    go_on,
    endless,
    can_be_endless,  ///< Endless if the unknowns of each round are those of the round before.
    repeated,        ///< Another path has been here with the same context.
    merged,          ///< Likewise, in a step that is not endless: see Crossings.
    too_many_splits,
    too_long,
  };

  /// A call on a path. Two with equal `place` go to one routine, and the first has not returned in between.
  struct Call {
    std::pair<const void*, std::uint64_t> place;
    std::uint32_t count = 0;  ///< Of the calls on the path, with this one.
    bool probing = false;     ///< Inside the attempt of a `probe`.
    bool crowded = false;     ///< The step holds too much memory.
    std::size_t forks = 0;    ///< The alternatives that the path has left untried.
  };

  explicit LoopWatch(const Store& store) : store_(store) {}

  void begin_step();
  Verdict enter(const Call& call);
  [[nodiscard]] bool is_exhausted() const { return exhausted_; }
  /// For a path that was seen to return by other means.
  Verdict note_endless() {
    endless_ = true;
    return Verdict::endless;
  }

 private:
  Verdict compare_with_kept(const Call& call);
  bool has_kept_cells();
  [[nodiscard]] bool can_have_kept_cells() const;
  bool splits_too_often(const Call& call);
  Verdict follow_once(const Call& call);

  const Store& store_;

  Call kept_;
  std::vector<Value> kept_cells_;
  std::size_t kept_path_ = 0;
  std::uint32_t kept_symbols_ = 0;
  std::uint32_t distance_ = 0;
  std::size_t differing_cell_ = 0;

  std::uint64_t splits_ = 0;
  std::uint32_t split_rounds_ = 0;
  std::size_t first_guard_ = 0;
  bool unbounded_ = false;

  bool endless_ = false;
  bool exhausted_ = false;
  std::unordered_set<std::uint64_t> followed_;
};

}  // namespace trawl
