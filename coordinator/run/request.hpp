#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/analysis/route.hpp"
#include "common/search/job.hpp"
#include "coordinator/import/import.hpp"
#include "coordinator/run/launch.hpp"

namespace trawl {

/// Reports list a count for every depth up to the bound.
inline constexpr std::uint64_t max_depth_bound = 10'000'000;

/// What the user asked of a run, option by option. It is recorded, and a resumed run keeps it.
struct Request {
  /// "check" or "explore".
  std::string command;
  /// Its predicates are left empty: they are the conditions below.
  ImportOptions import;
  /// Empty: the command's default.
  std::vector<std::string> properties;
  bool fair = false;
  bool keep_going = false;
  bool shortest = false;

  std::string reduce = "all";
  std::string merge = "subsume";
  std::string merge_scope = "all";
  /// Empty: weighted if something is preferred, else breadth-first.
  std::string order;
  std::uint64_t seed = 0;
  std::uint64_t max_depth = unlimited;
  std::uint64_t max_steps = unlimited;
  std::uint64_t max_nodes = unlimited;
  std::uint64_t max_width = unlimited;

  /// Bitstate rounds that replace the exhaustive search, counted from 1; zero: none. After more than one
  /// round, a model that they showed to be small is searched exhaustively.
  std::uint32_t first_round = 0;
  std::uint32_t last_round = 0;
  /// Bitstate searches without end.
  bool swarm = false;

  std::vector<std::string> observe;
  std::string reach;
  std::vector<std::string> avoid;
  std::vector<std::string> prefer;
  bool until_covered = false;
  /// "model", "instance", or empty for the language's custom.
  std::string coverage_scope;
  /// Those that a program has added to `filter_makers`.
  std::vector<std::string> filters;
  /// For Hit-or-Jump, whose milestones are made from the route.
  Route route;
  JumpOptions jump;

  /// Take what carries over from the run `reuse_run`, or from the latest in the store if that is empty.
  bool reuse = false;
  std::string reuse_run;
  /// The file of an older version: what has nothing to do with the changes is explored by one path only.
  std::string changed_since;

  [[nodiscard]] bool checks() const { return command == "check"; }
  [[nodiscard]] bool prunes() const { return swarm || first_round != 0; }
  bool operator==(const Request&) const = default;
};

/// What one start of a run may use. `budget.seconds` is for all of its searches together.
struct Resources {
  std::string store = ".trawl";
  Placement placement;
  Budget budget;
};

}  // namespace trawl
