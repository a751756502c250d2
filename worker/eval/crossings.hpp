#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "worker/eval/loop_watch.hpp"

namespace trawl {

/// Where the paths of one concrete step cross. A loop with a choice in it has exponentially many paths but
/// often few contexts, and all that follows a context needs to be run only once.
class Crossings {
 public:
  enum class Visit : std::uint8_t {
    first,
    again,   ///< Another path has been here, and all that follows is done.
    circle,  ///< This path has been here.
  };

  explicit Crossings(const Store& store) : store_(store) {}

  void begin_step();

  /// Once it has been given one call of a step, it must be given all later ones. What follows a call that
  /// `can_merge` depends on its place and context alone.
  Visit visit(const LoopWatch::Call& call, bool can_merge);

 private:
  /// Two independent hashes, since a clash would lose states.
  using Digest = std::pair<std::uint64_t, std::uint64_t>;
  struct FirstHalf {
    std::size_t operator()(const Digest& digest) const noexcept { return digest.first; }
  };
  struct Passed {
    std::uint32_t count;
    bool* on_path;
  };

  [[nodiscard]] Digest digest(const LoopWatch::Call& call) const;

  const Store& store_;
  std::unordered_map<Digest, bool, FirstHalf> seen_;
  std::vector<Passed> path_;
  std::uint32_t last_count_ = 0;
  std::size_t last_forks_ = 0;
};

}  // namespace trawl
