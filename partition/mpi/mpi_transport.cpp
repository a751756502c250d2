#include "partition/mpi/mpi_transport.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "partition/mpi/exchange.hpp"
#include "partition/mpi/job.hpp"
#include "partition/mpi/requests.hpp"
#include "partition/mpi/survey.hpp"

namespace trawl::mpi {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Open MPI moves messages only while it is called, and a thread that did nothing else would need a core.
/// So whichever lane looks for mail drives it, unless another is doing so.
class LaneDrivenTransport : public RankTransport {
 public:
  explicit LaneDrivenTransport(Survey survey)
      : survey_(std::move(survey)),
        mailboxes_(topology().first_lane[worker_ + 1] - topology().first_lane[worker_] + 1) {}

  [[nodiscard]] const Topology& topology() const final { return survey_.topology; }
  [[nodiscard]] std::uint32_t worker() const final { return worker_; }
  [[nodiscard]] std::string name() const final { return survey_.transport; }

  void send(Address to, WordBuffer message) final {
    const std::uint32_t rank = topology().worker_of(to);
    if (rank == worker_) return mailboxes_[mailbox_index(to, rank)].put(std::move(message));
    count_of(message.size());  // Too large a message fails here, not in the thread that posts it.
    {
      const std::lock_guard lock(outbox_mutex_);
      outbox_.push_back({rank, mailbox_index(to, rank), std::move(message)});
    }
    drive();
  }

  std::optional<WordBuffer> receive(Address self) final {
    Mailbox& mailbox = mailboxes_[mailbox_index(self, worker_)];
    if (mailbox.empty() && undriven_for() > 20us) drive();
    return mailbox.take();
  }

  void wait(Address self, std::chrono::microseconds most) final {
    Mailbox& mailbox = mailboxes_[mailbox_index(self, worker_)];
    const auto start = Clock::now();
    for (drive(); mailbox.empty(); drive()) {
      const auto idle = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start);
      if (idle >= most) return;
      if (self == topology().coordinator()) {
        mailbox.sleep(most - idle);  // Each time it woke to poll, it would take the core from a lane.
      } else if (idle < spin_time) {
        std::this_thread::yield();
      } else {
        mailbox.sleep(std::min(most - idle, back_off(idle)));
      }
    }
  }

  bool close(std::chrono::seconds patience) final {
    stand_in_.request_stop();
    stand_in_.join();
    const auto deadline = Clock::now() + patience;
    const auto drive_until = [&](const auto& done) {
      bool in_time = true;
      poll_until([&] {
        drive();
        return done() || !(in_time = Clock::now() < deadline);
      });
      return in_time;
    };
    // No rank sends any more once it takes part in the sum, so a sum of zero is final.
    do {
      drive();
      own_balance_ = exchange_.balance();
      MPI_Request sum = MPI_REQUEST_NULL;
      MPI_Iallreduce(&own_balance_, &in_flight_, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD, &sum);
      if (!drive_until([&] { return is_complete(sum); }) || Clock::now() > deadline) return false;
    } while (in_flight_ != 0);
    return drive_until([&] { return exchange_.idle(); });
  }

 private:
  struct Letter {
    std::uint32_t rank;
    std::uint32_t mailbox;
    WordBuffer message;
  };

  /// The coordinator's mailbox comes after those of worker 0's lanes.
  [[nodiscard]] std::uint32_t mailbox_index(Address address, std::uint32_t rank) const {
    const auto& first_lane = topology().first_lane;
    return address == topology().coordinator() ? first_lane[1] : address - first_lane[rank];
  }

  [[nodiscard]] Clock::duration undriven_for() const {
    return Clock::now() - last_driven_.load(std::memory_order_relaxed);
  }

  void drive() {
    const std::unique_lock driving(mpi_mutex_, std::try_to_lock);
    if (!driving) return;
    {
      const std::lock_guard lock(outbox_mutex_);
      posting_.swap(outbox_);
    }
    for (Letter& letter : posting_) exchange_.send(letter.rank, letter.mailbox, std::move(letter.message));
    posting_.clear();
    exchange_.advance();
    last_driven_.store(Clock::now(), std::memory_order_relaxed);
  }

  /// Drives while no lane does: when all are in the solver or at the disk, or have ended.
  void stand_in(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    while (!stop.stop_requested()) {
      const bool needed = undriven_for() >= 1ms;
      if (needed) drive();
      alarm.wait_for(lock, stop, needed ? 2ms : 20ms, [] { return false; });
    }
  }

  Survey survey_;
  std::uint32_t worker_ = rank();
  std::vector<Mailbox> mailboxes_;
  std::atomic<Clock::time_point> last_driven_ = Clock::now();

  std::mutex outbox_mutex_;
  std::vector<Letter> outbox_;

  std::mutex mpi_mutex_;  ///< Guards the next two.
  std::vector<Letter> posting_;
  Exchange exchange_{mailboxes_};

  // The buffers of the closing sum, which MPI still holds if that is given up.
  std::int64_t own_balance_ = 0;
  std::int64_t in_flight_ = 0;

  std::jthread stand_in_{[this](const std::stop_token& stop) { stand_in(stop); }};
};

}  // namespace

std::unique_ptr<RankTransport> connect_ranks(std::uint32_t threads) {
  return std::make_unique<LaneDrivenTransport>(survey_ranks(threads));
}

}  // namespace trawl::mpi
