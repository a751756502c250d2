#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "worker/reuse/steppers.hpp"
#include "worker/search/archivist.hpp"
#include "worker/search/explorer.hpp"
#include "worker/search/graph/graph.hpp"
#include "worker/search/loader.hpp"
#include "worker/search/make_stepper.hpp"
#include "worker/search/scout.hpp"

namespace trawl {

/// What the lanes of one worker share.
struct Workshop {
  const Start& start;
  Transport& transport;
  const StepperFactory& steppers;
  NodeWriter& store;
  std::size_t bytes_per_lane;
  const OldSteps* old_steps = nullptr;
};

/// One search thread. It follows the coordinator's polls, and shares nothing with other lanes but messages,
/// so threads, MPI workers and simulated workers all run this same code.
class Lane final : private Recipient {
 public:
  Lane(const Workshop& workshop, Address self);

  /// Reads its messages and does a short piece of work. False if there was nothing to do.
  bool work();
  [[nodiscard]] bool finished() const { return orders_.phase == Phase::exit; }

 private:
  void on_poll(const Poll& poll) override;
  void on_parcel(Address from, const Parcel& parcel) override;
  void begin_phase();
  void answer();
  void follow_trail(Address asker, std::span<const Word> question);
  bool advance();
  bool search();
  bool advance_scout();
  void probe_if_due();
  [[nodiscard]] bool halted();

  Workshop workshop_;
  const Job& job_;
  std::unique_ptr<Stepper> stepper_;
  Exchange exchange_;
  Explorer explorer_;
  std::optional<Loader> loader_;
  std::optional<Graph> graph_;
  std::optional<Archivist> archivist_;

  std::unique_ptr<Stepper> probe_stepper_;
  std::unique_ptr<Scout> scout_;
  bool scouting_;
  std::chrono::steady_clock::time_point started_;
  std::chrono::duration<double> probing_{};

  Poll orders_;
  std::uint64_t checkpoint_;
  bool searched_ = false;
  bool idle_ = false;
  bool answer_due_ = false;
  /// Parcels from lanes that heard of the next phase first.
  std::vector<WordBuffer> early_;
};

}  // namespace trawl
