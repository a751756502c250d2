#include "partition/mailbox.hpp"

namespace trawl {

void Mailbox::put(WordBuffer message) {
  {
    const std::lock_guard lock(mutex_);
    messages_.push_back(std::move(message));
    filled_.store(true, std::memory_order_release);
  }
  arrival_.notify_one();
}

std::optional<WordBuffer> Mailbox::take() {
  if (empty()) return std::nullopt;
  const std::lock_guard lock(mutex_);
  WordBuffer message = std::move(messages_.front());
  messages_.pop_front();
  filled_.store(!messages_.empty(), std::memory_order_release);
  return message;
}

void Mailbox::sleep(std::chrono::microseconds most) {
  std::unique_lock lock(mutex_);
  arrival_.wait_for(lock, most, [this] { return !messages_.empty(); });
}

}  // namespace trawl
