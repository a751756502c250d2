#include "worker/solver/watchdog.hpp"

#include <utility>

namespace trawl {
namespace {

constexpr std::chrono::milliseconds repeat_after{20};

}  // namespace

Watchdog::Watchdog(std::function<void()> interrupt)
    : interrupt_(std::move(interrupt)), thread_([this] { watch(); }) {}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Watchdog::start(std::chrono::milliseconds allowed) {
  {
    const std::lock_guard lock(mutex_);
    deadline_ = Clock::now() + allowed;
  }
  changed_.notify_one();
}

bool Watchdog::stop() {
  const std::lock_guard lock(mutex_);
  deadline_.reset();
  return std::exchange(interrupted_, false);
}

void Watchdog::watch() {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    if (!deadline_) {
      changed_.wait(lock);
    } else if (const Clock::time_point deadline = *deadline_; Clock::now() < deadline) {
      changed_.wait_until(lock, deadline);
    } else {
      interrupt_();
      interrupted_ = true;
      deadline_ = Clock::now() + repeat_after;
    }
  }
}

}  // namespace trawl
