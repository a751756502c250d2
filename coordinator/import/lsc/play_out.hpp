#pragma once

#include "coordinator/import/lsc/flights.hpp"
#include "coordinator/import/lsc/watch.hpp"

namespace trawl::lsc {

/// Charts that run by themselves. Its user puts these statements together into the model's step.
class PlayOut {
 public:
  /// What an `Event` of the model stands for. Its values are a link number unless it is an input, then the
  /// instance sets, then the arguments.
  struct Meaning {
    std::size_t message;
    Phase phase;
    bool input;
  };

  /// `halved` are the messages of which an input may be a send or a receive alone. Throws InputError.
  PlayOut(Builder& builder, const Charts& charts, Setup setup, const std::set<std::size_t>& halved = {});

  Watch& watch() { return watch_; }
  [[nodiscard]] const std::map<EventId, Meaning>& meanings() const { return meanings_; }

  /// Performs the input that is in the registers. With `Phase::both`, it is sent and received at once.
  StmtId input(std::size_t message, Phase phase, bool hot, Position position);
  /// An outcome for each event that the main charts can make next.
  StmtId step();
  /// A violation if a cut is hot, or a hot message is in flight.
  StmtId demand_rest();
  /// Whether a hot message is in flight that no cut may tell of.
  ExprId owes();

 private:
  StmtId announce(std::size_t message, Phase phase, bool input);
  StmtId fly(std::size_t message, Phase phase, bool hot, StmtId missing);
  StmtId lose(Position position, const std::string& message);

  Builder& b_;
  const Charts& charts_;
  Watch watch_;
  std::map<std::size_t, Flights> flights_;
  std::map<EventId, Meaning> meanings_;
  std::map<std::tuple<std::size_t, Phase, bool>, StmtId> announced_;
  EnumId zone_names_;
};

}  // namespace trawl::lsc
