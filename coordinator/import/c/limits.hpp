#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/model/builder.hpp"

namespace trawl::c {

/// What C leaves unbounded starts small, and what is costly to model is left out at first. A search that
/// needs more reaches an `outgrown` site. Past the last size the run is cut short, and the verdict is left
/// open.
class Limits {
 public:
  enum class Kind : std::uint8_t {
    cuts,           ///< Something other than a size cuts a run short.
    uninitialised,  ///< Memory is read before it is written.
    punning,        ///< Memory is accessed as another type.
    recursion,
    threads,     ///< Of one function.
    blocks,      ///< Of one call of `malloc`.
    block_size,  ///< Likewise.
  };
  struct Key {
    Kind kind;
    std::uint32_t subject = 0;
  };

  Limits(Builder& builder, std::vector<std::uint32_t> outgrown);

  /// How often it has been outgrown.
  [[nodiscard]] std::uint32_t times(Key key) const;
  /// `first`, doubled each time, up to `most`.
  [[nodiscard]] std::uint64_t size(Key key, std::uint64_t first, std::uint64_t most) const;

  StmtId outgrow(Key key, const std::string& what);
  /// For a run that needs more than `size` of something.
  StmtId exceed(Key key, std::uint64_t size, std::uint64_t most, const std::string& what, Position position);
  /// For a run that meets what cannot be modelled.
  StmtId give_up(const std::string& reason, Position position);

  /// For a run that goes on without something that could have changed it.
  StmtId doubt(const std::string& reason);

  void finish(StmtId halt);

 private:
  StmtId cut(std::string reason, Position position);

  Builder& build_;
  std::vector<std::uint32_t> outgrown_;
  std::vector<std::string> reasons_;
  std::map<std::string, VarId> doubts_;
  VarId cut_ = none<VarId>;
  RoutineId halt_ = none<RoutineId>;
};

}  // namespace trawl::c
