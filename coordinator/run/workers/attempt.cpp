#include "coordinator/run/workers/attempt.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <map>

#include "common/errors.hpp"
#include "coordinator/run/workers/mpirun.hpp"
#include "coordinator/run/workers/orders.hpp"
#include "coordinator/run/workers/reports.hpp"
#include "partition/mpi/job.hpp"

namespace trawl {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// A worker whose heart has not beaten for this long is taken for dead.
Seconds silence_limit() {
  const char* setting = std::getenv("TRAWL_HANG_SECONDS");
  const Seconds chosen(setting != nullptr ? std::strtod(setting, nullptr) : 0);
  return chosen > 0s ? std::max<Seconds>(chosen, 4 * heartbeat_interval) : 15s;
}

/// Logging in to many hosts is slow.
constexpr Seconds start_limit = 60s;
/// For a worker that is alive but does not answer the coordinator; a solver or a disk may rightly take long.
constexpr Seconds answer_limit = 30min;
/// For mpirun to exit once the search has ended.
constexpr Seconds exit_limit = 5s;
constexpr std::size_t most_output = 2000;

class Attempt {
 public:
  Attempt(const SearchFolder& folder, const Placement& placement, Watcher& watcher)
      : folder_(&folder), watcher_(&watcher), mpirun_(mpirun_command(placement, folder.path(), scratch_)) {
    for (std::uint32_t rank = 0; rank < std::max(placement.workers, 1U); ++rank) {
      deadlines_[std::to_string(rank)] = start_limit + silence_limit_;
    }
  }

  std::optional<std::string> run() {
    while (!mpirun_.status()) {
      forward_stop();
      hear(mpirun_.read_lines(50ms));
      keep_time();
      if (done_at_) {
        if (watched_ > *done_at_ + exit_limit) break;
        continue;
      }
      show_progress();
      if (auto hang = find_hang()) return hang;
    }
    while (hear(mpirun_.read_lines(0ms))) continue;
    return done_at_ ? std::nullopt : std::optional(explain_exit(*mpirun_.status()));
  }

 private:
  void forward_stop() {
    if (stop_sent_ || !watcher_->wants_stop()) return;
    replace_file(folder_->path() / stop_file, {}, Durability::cached);
    stop_sent_ = true;
  }

  bool hear(const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
      if (const auto report = parse_report(line)) {
        handle(*report);
      } else if (output_.size() < most_output && line.find_first_not_of("- ") != std::string::npos) {
        output_ += "\n  " + line;
      }
    }
    return !lines.empty();
  }

  void handle(const RankReport& report) {
    switch (report.kind) {
      case RankReport::Kind::alive:
        started_ = true;
        // A line that another cut in two names no rank.
        if (!report.text.empty() && report.text.find_first_not_of("0123456789") == std::string::npos) {
          deadlines_[report.text] = watched_ + silence_limit_;
        }
        break;
      case RankReport::Kind::note: watcher_->tell(report.text); break;
      case RankReport::Kind::refusal: throw InputError(report.text);
      case RankReport::Kind::failure: throw Failure(report.text);
      case RankReport::Kind::done: done_at_ = watched_; break;
    }
  }

  /// Time during which this process was suspended is not held against the workers.
  void keep_time() {
    const auto now = Clock::now();
    watched_ += std::min<Seconds>(now - std::exchange(last_look_, now), heartbeat_interval);
  }

  void show_progress() {
    if (watched_ < next_show_) return;
    next_show_ = watched_ + 100ms;
    std::optional<Progress> progress = folder_->progress();
    // What is there at first was left by an earlier start.
    if (!progress || progress->seconds == progress_.seconds) return;
    progress_ = std::move(*progress);
    overdue_ = !progress_.awaited.empty() && Seconds(progress_.awaited_seconds) > answer_limit;
    watcher_->show(progress_);
  }

  [[nodiscard]] std::optional<std::string> find_hang() const {
    for (const auto& [rank, deadline] : deadlines_) {
      if (watched_ > deadline) return fmt::format("worker {} shows no sign of life", rank);
    }
    if (!overdue_) return std::nullopt;
    return fmt::format("worker {} has not answered for {:.0f} s", progress_.awaited.front(),
                       progress_.awaited_seconds);
  }

  [[nodiscard]] std::string explain_exit(int status) const {
    if (WIFSIGNALED(status)) return fmt::format("mpirun was killed by signal {}", WTERMSIG(status));
    // How the launcher passes on a rank's signal: Hydra adds nothing to its number, and says that it is one.
    const int signal_base = !mpi::is_open_mpi() && output_.find("(signal ") != std::string::npos ? 0 : 128;
    const int code = WEXITSTATUS(status);
    if (code > signal_base && code <= signal_base + SIGRTMAX) {
      return fmt::format("a worker was killed by signal {}", code - signal_base);
    }
    if (!started_) throw Failure("the workers could not be started:" + output_);
    return fmt::format("the workers ended early, with status {}{}", code, output_);
  }

  const SearchFolder* folder_;
  Watcher* watcher_;
  Progress progress_ = folder_->progress().value_or(Progress{});
  MpiScratch scratch_;
  ChildProcess mpirun_;

  Seconds silence_limit_ = silence_limit();
  Clock::time_point last_look_ = Clock::now();
  Seconds watched_{};
  Seconds next_show_{};
  std::map<std::string, Seconds> deadlines_;  ///< For each rank's next beat.
  std::optional<Seconds> done_at_;
  std::string output_;
  bool started_ = false;
  bool stop_sent_ = false;
  bool overdue_ = false;
};

}  // namespace

std::optional<std::string> attempt_search(const SearchFolder& folder, const Placement& placement,
                                          Watcher& watcher) {
  return Attempt(folder, placement, watcher).run();
}

}  // namespace trawl
