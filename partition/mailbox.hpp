#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "common/node/word_buffer.hpp"

namespace trawl {

/// How long a thread without work yields before it sleeps: about what falling asleep and waking would cost.
inline constexpr std::chrono::microseconds spin_time{40};

/// Messages for one thread, from any. Each has its own cache lines, so that polling it disturbs nobody.
class alignas(64) Mailbox {
 public:
  void put(WordBuffer message);
  [[nodiscard]] bool empty() const { return !filled_.load(std::memory_order_acquire); }
  /// The oldest message.
  std::optional<WordBuffer> take();
  /// Sleeps until there is a message, or for `most`.
  void sleep(std::chrono::microseconds most);

 private:
  std::atomic<bool> filled_ = false;
  std::mutex mutex_;
  std::condition_variable arrival_;
  std::deque<WordBuffer> messages_;
};

}  // namespace trawl
