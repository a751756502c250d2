#pragma once

#include <string>
#include <vector>

#include "common/model/model.hpp"

namespace trawl {

class Simulator;

/// An input with some of its values, or a wait.
struct Cue {
  /// Empty for a wait.
  std::string input;
  std::vector<std::string> values;
  /// In the model's unit of time, as a decimal fraction: "250", "1/2".
  std::string wait;
};

/// Reads "a,b(1,red),+100ms,c". A model's unit of time counts as a millisecond. Throws InputError.
std::vector<Cue> parse_cues(const std::string& text);

struct Performance {
  /// After initialisation, then after each input that was taken.
  std::vector<std::vector<std::string>> configurations;
  /// Why it ended before the last cue, if it did.
  std::string refusal;
};

/// Drives `simulator` by the cues. Steps that take no input run when the model needs them: until it accepts
/// input again, and when a wait lets their time come. `stopwatch` is from `add_stopwatch`. Throws
/// InputError if the model has no such input.
Performance perform(Simulator& simulator, const std::vector<Cue>& cues, VarId stopwatch);

}  // namespace trawl
