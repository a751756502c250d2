#include "coordinator/cli/terminal_watcher.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>

#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

constexpr double quiet_seconds = 0.3;
constexpr double stalled_seconds = 5;
constexpr double stalled_log_seconds = 60;

// A signal handler can reach nothing but static storage.
std::atomic<bool> stop_requested = false;
std::atomic<bool> interrupted_before = false;

void request_stop(int signal) {
  stop_requested = true;
  if (signal == SIGINT && interrupted_before.exchange(true)) _exit(128 + SIGINT);
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string awaited_text(const Progress& progress) {
  if (progress.awaited.empty() || progress.awaited_seconds < stalled_seconds) return "";
  const std::size_t others = progress.awaited.size() - 1;
  return fmt::format("waiting {} for worker {}{}", duration_text(progress.awaited_seconds),
                     progress.awaited[0], others > 0 ? fmt::format(" and {} more", others) : "");
}

}  // namespace

TerminalWatcher::TerminalWatcher() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void TerminalWatcher::begin(const std::string& property) {
  property_ = property.empty() ? "" : property + ": ";
  sampled_ = {};
  rate_ = stalled_told_at_ = 0;
  struct sigaction action {};
  action.sa_handler = request_stop;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
}

void TerminalWatcher::show(const Progress& progress) {
  const std::string awaited = awaited_text(progress);
  if (!on_terminal_) {
    if (awaited.empty() || progress.seconds < stalled_told_at_ + stalled_log_seconds) return;
    stalled_told_at_ = progress.seconds;
    return tell(fmt::format("{}{}: {}", property_, progress.activity, awaited));
  }
  const double elapsed = progress.seconds - sampled_.seconds;
  if (sampled_.activity != progress.activity || elapsed < 0 || progress.states < sampled_.states) {
    sampled_ = progress;
  } else if (elapsed >= (rate_ == 0 ? quiet_seconds / 2 : 1)) {
    rate_ = static_cast<double>(progress.states - sampled_.states) / elapsed;
    sampled_ = progress;
  }
  if (progress.seconds < quiet_seconds) return;

  std::uint64_t memory = 0;
  for (const WorkerFigures& worker : progress.workers) memory += worker.memory_bytes;
  const std::string line =
      fmt::format("{}{} {}{}{} | {} states, {}/s, frontier {}, {}", property_,
                  stop_requested ? "stopping" : progress.activity, duration_text(progress.seconds),
                  awaited.empty() ? "" : ", ", awaited, grouped(progress.states), rounded(rate_),
                  rounded(static_cast<double>(progress.frontier)), size_text(memory));
  fmt::print(stderr, "\r{}\x1b[K", line.substr(0, terminal_columns() - 1));
  line_shown_ = true;
}

void TerminalWatcher::tell(const std::string& message) {
  clear_line();
  fmt::print(stderr, "{}\n", message);
}

bool TerminalWatcher::wants_stop() { return stop_requested; }

void TerminalWatcher::clear_line() {
  if (line_shown_) std::fputs("\r\x1b[K", stderr);
  line_shown_ = false;
}

}  // namespace trawl
