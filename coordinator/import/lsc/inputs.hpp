#pragma once

#include "coordinator/import/lsc/charts.hpp"

namespace trawl::lsc {

/// A message that the user gives to play-out.
struct Input {
  std::size_t message = 0;
  /// `both` is the whole message.
  Phase phase = Phase::both;
  bool hot = true;
  /// One for each of `Message::dimensions`.
  std::vector<Instances> sets;
  /// A `local` is one of `Inputs::unknowns`.
  std::vector<Expression> arguments;
  /// The time since the event before; unknown if there is none.
  std::optional<Expression> delay;
  Position position;
};

struct Inputs {
  std::vector<Input> list;
  std::vector<Local> unknowns;
  /// Time that passes before the next input to be read.
  std::optional<Expression> delay;
};

/// "phone[1..3] -> chan[1..3]: dial(5)", with a set for each of the message's dimensions.
std::string message_text(const Charts& charts, std::size_t message, const std::vector<Instances>& sets,
                         const std::vector<std::string>& arguments);

/// Appends those of a file, such as `+2, cold send phone[1..3] -> chan: dial(X)`. Throws InputError.
void parse_inputs(const Sources& sources, FileId file, const Charts& charts, Inputs& inputs);

}  // namespace trawl::lsc
