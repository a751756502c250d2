#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/model/model.hpp"
#include "common/node/merge.hpp"
#include "common/term/terms.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {

enum class Answer : std::uint8_t { no, yes, unknown };

/// Constants for symbols, by their numbers. A symbol that is left out is 0, false or the empty text.
using Valuation = std::map<std::uint32_t, Value>;

/// The values that `cells` take as their symbols range over the solutions of `path`.
struct ValueSet {
  std::span<const Value> cells;
  std::span<const Value> path;
};

/// Decides formulas for one thread. It is cheap to make: Z3 starts with the first question that needs it.
///
/// A path is a list of formulas that all hold; none is a constant or a conjunction. Unless a method says
/// otherwise, its path was not found unsatisfiable before. A symbol has no bounds but those in the path.
/// `terms` may be reset between any two calls. The caller counts the `unknown` answers that leave a run open.
class Solver {
 public:
  Solver(const Model& model, Terms& terms);
  ~Solver();

  /// Whether `path` and `guard`, which is any formula, can hold together.
  Answer satisfiable(std::span<const Value> path, Value guard);

  /// A solution of `formulas`, which are any formulas. Empty if there is none, or none was found.
  std::optional<Valuation> solve(std::span<const Value> formulas);

  /// Rewrites the state cells of a context (numbered by CellMap) and its path to a simpler form with the same
  /// set of values. Symbols that no cell holds are eliminated exactly, or else kept; groups of formulas with
  /// no link to a cell are dropped. It may bring in new symbols, which the caller renames anyway. The result
  /// depends on the arguments alone, never on earlier calls.
  ///
  /// With `Merge::none` it does only what makes later questions cheaper. Otherwise it seeks one form for
  /// equal sets: clocks become a zone, which is widened by values that no guard can tell from those in it. A
  /// constant cell stays as it is, unless it is a clock's.
  void project(std::span<Value> cells, std::vector<Value>& path, Merge merge);

  /// Whether each row of values in `inner` is also in `outer`. Both hold all the state cells, as `project`
  /// left them, and they share no symbol.
  Answer includes(ValueSet outer, ValueSet inner);

  /// Whether some solution of `path` and `guard` satisfies none of `conditions`, whatever the values of the
  /// symbols numbered `first_fresh` and up. Those occur in `conditions` only.
  Answer avoidable(std::span<const Value> path, Value guard, std::span<const Value> conditions,
                   std::uint32_t first_fresh);

  /// Adds the totals so far to `counters`, under names that start with "solver.".
  void count(Counters& counters) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace trawl
