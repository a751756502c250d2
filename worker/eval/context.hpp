#pragma once

#include <cstdint>
#include <vector>

#include "common/model/ids.hpp"
#include "common/term/value.hpp"

namespace trawl {

/// The values of a model's variables, and what is known of the unknowns in them.
struct Context {
  /// Numbered by CellMap.
  std::vector<Value> cells;
  /// Formulas that all hold, in the order in which they were assumed.
  std::vector<Value> path;
  /// The number that the next unknown takes.
  std::uint32_t symbols = 0;
};

/// One thing that happened on the way to an outcome.
struct LogEntry {
  enum class Kind : std::uint8_t {
    fired,    ///< The transition `id`.
    write,    ///< Cell `index` of the variable `id` took `values[0]`. Scratch variables are logged too.
    unknown,  ///< Likewise, and `values[0]` is a new symbol.
    event,    ///< The event `id`, with `values`.
    finding,  ///< The site `id`. It is reported where `values[0]` holds together with the outcome's path.
  };
  Kind kind = Kind::fired;
  std::uint32_t id = 0;
  std::uint32_t index = 0;
  std::vector<Value> values;
};

struct Outcome {
  /// Its path starts with that of the context that was run.
  Context context;
  std::vector<LogEntry> log;
  /// A fault ended it: its last finding. It is no node.
  bool faulted = false;
};

/// What running a statement gave.
struct Outcomes {
  /// In the order of a search. Those that did not fault are its children.
  std::vector<Outcome> list;
  /// A routine that a path would go round for ever, if any; a search reports `endless_step`.
  RoutineId endless = none<RoutineId>;
  /// Some paths were given up at a limit, so `list` may lack outcomes.
  bool cut = false;
};

}  // namespace trawl
