#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "common/search/job.hpp"
#include "coordinator/run/trails.hpp"
#include "partition/protocol.hpp"
#include "partition/quiescence.hpp"

namespace trawl {

/// The folder, within a search's, of the database that `worker` writes in this start.
std::string database_name(const Start& start, std::uint32_t worker);

/// The coordinator of one search. It polls the lanes in waves, starts each phase once the last has gone
/// quiet, and takes checkpoints: pause, wait until no parcel is under way, gather the snapshots, commit. No
/// node passes through it, so its traffic depends on time and not on the size of the search.
///
/// Times are seconds since the start, by the caller's clock.
class Conductor final : private Recipient {
 public:
  Conductor(const Start& start, Transport& transport, std::function<void(const Checkpoint&)> commit);

  /// Reads the answers, and sends the next wave if it is due. Returns when it next has something to do.
  /// Throws Failure if a lane has failed or a commit does; call `dismiss` then.
  double work(double now);
  /// Checkpoint and end.
  void interrupt() { interrupted_ = true; }
  void dismiss();

  /// The last checkpoint, once the search has ended.
  [[nodiscard]] const std::optional<Checkpoint>& result() const { return result_; }
  [[nodiscard]] Progress progress() const;

 private:
  void on_status(Address from, Status&& status) override;
  void on_parcel(Address /*from*/, const Parcel& parcel) override { trails_->take(parcel.words); }
  void send_wave();
  void conclude_wave();
  [[nodiscard]] std::optional<Ending> reason_to_end() const;
  [[nodiscard]] bool covered() const;
  [[nodiscard]] bool analysing() const { return orders_.phase > Phase::search; }
  void next_phase();
  void after_search();
  void analyse_from(std::uint32_t obligation);
  void begin(Phase phase, std::uint32_t argument = 0);
  void pause(Ending ending);
  void gather();
  void commit();
  void finish(Checkpoint checkpoint);
  [[nodiscard]] std::uint64_t total(std::uint64_t Status::*field) const;
  [[nodiscard]] std::vector<WorkerFigures> worker_figures() const;

  const Start& start_;
  const SearchOptions& options_;
  Transport& transport_;
  std::function<void(const Checkpoint&)> commit_;
  Checkpoint base_;

  Poll orders_;
  std::vector<Status> answers_;
  std::vector<bool> awaited_;
  std::uint32_t open_ = 0;
  Quiescence quiescence_;
  std::uint64_t alive_ = unlimited;
  std::uint64_t checkpoints_ = 0;
  Ending ending_ = Ending::running;
  bool interrupted_ = false;
  std::uint32_t obligations_done_ = 0;
  Checkpoint gathered_;
  /// Present between gathering a checkpoint and committing it.
  std::optional<Trails> trails_;
  std::optional<Checkpoint> result_;

  double now_ = 0;
  double wave_sent_ = 0;
  double wave_due_ = 0;
  double orders_given_ = 0;
  double committed_ = 0;
  double checkpoint_cost_ = 0;
};

}  // namespace trawl
