#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace trawl {

/// Calls `interrupt` from a thread of its own, again and again, while some work is past its time.
class Watchdog {
 public:
  explicit Watchdog(std::function<void()> interrupt);
  ~Watchdog();

  void start(std::chrono::milliseconds allowed);
  /// Whether the work was interrupted. No further interrupt comes after this.
  bool stop();

 private:
  using Clock = std::chrono::steady_clock;
  void watch();

  std::function<void()> interrupt_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Clock::time_point> deadline_;
  bool interrupted_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace trawl
