#include "coordinator/run/workers/rank.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "common/wire/search_codec.hpp"
#include "coordinator/run/take_part.hpp"
#include "coordinator/run/workers/errand.hpp"
#include "coordinator/run/workers/orders.hpp"
#include "coordinator/run/workers/reports.hpp"
#include "partition/mpi/job.hpp"
#include "partition/mpi/mpi_transport.hpp"
#include "storage/sealed_file.hpp"
#include "storage/search_folder.hpp"

namespace trawl {
namespace {

using namespace std::chrono_literals;
using Kind = RankReport::Kind;

constexpr int failed = 4;

/// How long the lanes of other ranks may take to end: one may be deep in the solver, or freeing much memory.
constexpr std::chrono::seconds patience_at_the_end = 10min;
constexpr std::chrono::seconds patience_after_failure = 30s;

/// Exits without `mpi::leave`, upon which mpirun or Slurm ends the other ranks.
[[noreturn]] void take_job_down(std::string_view cause) {
  fmt::print(stderr, "trawl: worker {}: {}\n", mpi::rank(), cause);
  _exit(failed);
}

void close(mpi::RankTransport& transport) {
  if (!transport.close(patience_at_the_end)) take_job_down("the other workers did not end their search");
}

Descriptor enlist(const Start& start) {
  make_folder(start.folder);  // A host with a disk of its own has none yet.
  return SearchFolder(start.folder).enlist_worker();
}

/// An order is an encoded Start and then the number of threads. An empty one ends the job.
std::unique_ptr<mpi::RankTransport> order_search(WordBuffer start, std::uint32_t threads) {
  start.push(threads);
  mpi::broadcast(std::move(start));
  return mpi::connect_ranks(threads);
}

void follow_orders() {
  for (WordBuffer order; !(order = mpi::broadcast({})).empty();) {
    if (follow_errand(order.words())) continue;
    const auto transport = mpi::connect_ranks(order.words().back());
    const Start start = decode_start(order.words().first(order.size() - 1));
    const Descriptor enlisted = enlist(start);
    Watcher nobody;
    take_part(start, *transport, nobody);
    close(*transport);
  }
  mpi::leave();
}

void dismiss_ranks() {
  mpi::broadcast({});
  mpi::leave();
}

/// Beats for as long as the process lives, whatever its lanes do. It ends the process the moment that nobody
/// reads the beats: mpirun has died then, and the search may be taken up by others.
void start_heartbeat() {
  std::thread([rank = mpi::announced_rank()] {
    pollfd reader{STDERR_FILENO, 0, 0};
    do {
      send_report(Kind::alive, rank);
    } while (poll(&reader, 1, heartbeat_interval.count()) <= 0);
    _exit(failed);
  }).detach();
}

/// Stands in for the launcher's watcher on rank 0.
class Relay : public Watcher {
 public:
  explicit Relay(const std::string& folder) : stop_(std::filesystem::path(folder) / stop_file) {}

  void tell(const std::string& message) override { send_report(Kind::note, message); }
  bool wants_stop() override { return access(stop_.c_str(), F_OK) == 0; }

 private:
  std::filesystem::path stop_;
};

void lead_for_launcher(const std::string& folder, std::uint32_t threads) {
  auto words = read_sealed(std::filesystem::path(folder) / start_file);
  if (!words) throw Failure(fmt::format("the first worker's host does not share the folder {}", folder));
  const Start start = decode_start(words->words());
  const Descriptor enlisted = enlist(start);
  const auto transport = order_search(std::move(*words), threads);
  Relay relay(folder);
  take_part(start, *transport, relay);
  close(*transport);
  send_report(Kind::done);
  dismiss_ranks();
}

/// Slurm and `killall` signal every process. Only the one that runs the command answers, by a checkpoint.
void ignore_requests_to_stop() {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2}) std::signal(signal, SIG_IGN);
}

}  // namespace

int serve_launcher(const std::string& folder, std::uint32_t threads) {
  ignore_requests_to_stop();
  start_heartbeat();
  try {
    mpi::join();
    if (mpi::rank() == 0) {
      lead_for_launcher(folder, threads);
    } else {
      follow_orders();
    }
    return 0;
  } catch (const InputError& error) {
    send_report(Kind::refusal, error.what());
  } catch (const std::exception& error) {
    send_report(Kind::failure, error.what());
  }
  _exit(failed);
}

int serve_job(int argc, char** argv, int (*command)(int, char**)) {
  try {
    mpi::join();
    if (mpi::rank() != 0) {
      ignore_requests_to_stop();
      follow_orders();
      return 0;
    }
    const int status = command(argc, argv);
    dismiss_ranks();
    return status;
  } catch (const std::exception& error) {
    take_job_down(error.what());
  }
}

Checkpoint lead_ranks(const Start& start, std::uint32_t threads, Watcher& watcher) {
  const auto transport = order_search(encode(start), threads);
  try {
    Checkpoint last = take_part(start, *transport, watcher).value();
    close(*transport);
    return last;
  } catch (const std::exception& error) {
    if (!transport->close(patience_after_failure)) take_job_down(error.what());
    throw;
  }
}

}  // namespace trawl
