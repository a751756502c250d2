#pragma once

#include <memory>

#include "coordinator/testing/generation/suite.hpp"
#include "coordinator/testing/generation/timed_run.hpp"

namespace trawl::testing {

/// What a tester knows while it waits for one event of a test, or after the last. The formulas are over the
/// delays and values of this stage and of those before it.
struct Expectation {
  /// The next event of the test; `none` after the last.
  PortId port = none<PortId>;
  /// A path that holds when the stage is reached. The other formulas mean nothing where it does not.
  std::vector<Value> known;
  /// Where that event leaves the rest of the test's path possible.
  Value on_course;
  /// For each output that the model may give here: where it may.
  std::map<PortId, Value> allowed;
  /// Where the model may say nothing for the stage's delay; in an untimed model, for good.
  Value silent;
  /// If not, the model may do more than `allowed` and `silent` say, so nothing can be said to fail.
  bool complete = true;
};

/// Works out what a model allows along a test, whatever the system's choices of timing and values. It follows
/// every state that the model may be in, so hidden steps and non-determinism need no special care.
class Oracle {
 public:
  enum class Inputs : std::uint8_t {
    open,     ///< A tester is to choose their values and delays, within `on_course`.
    planned,  ///< They are the test's own. Their delays stay symbols, since no tester keeps time exactly.
  };

  explicit Oracle(const Suite& suite);

  /// One for each event, and one more. Their values last until the next call.
  std::vector<Expectation> expect(const Test& test, Inputs inputs);

  TimedRun& run() { return run_; }
  /// The time since the event before; 0 if no time passes in the model.
  [[nodiscard]] Value delay(std::size_t stage) const;
  [[nodiscard]] std::vector<Value> values(std::size_t stage, PortId port) const;
  /// Whether the symbol is a delay or a value of a stage from `first` on.
  [[nodiscard]] bool is_from(Value symbol, std::size_t first) const;
  [[nodiscard]] bool is_delay(Value symbol) const;
  /// "d3" for a delay. For a value: the first letter of its sort, the stage and the field, as in "i3_1".
  [[nodiscard]] std::string name_of(Value symbol) const;
  /// The constant that a log spells so.
  Value constant(const std::string& spelling, const Field& field);

 private:
  TimedRun run_;
  /// Symbols below this stand for the cells of states. Then each stage has `stage_width_`.
  std::uint32_t first_observed_;
  std::uint32_t stage_width_ = 1;
};

}  // namespace trawl::testing
