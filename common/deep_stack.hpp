#pragma once

#include <pthread.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <future>

namespace trawl {

/// Parsers, passes and solvers recurse as deeply as their input nests. Each thread that runs them has this
/// much stack, whatever `ulimit -s` says, and the limits on nesting fit in it several times.
inline constexpr std::size_t deep_stack_bytes = std::size_t{64} << 20;

/// Lets the stack of the main thread grow that far, or to the hard limit if that is lower.
void deepen_main_stack();

/// A thread with a deep stack. The destructor waits for it.
class DeepThread {
 public:
  /// Throws Failure.
  explicit DeepThread(std::function<void()> work);
  ~DeepThread() { pthread_join(thread_, nullptr); }
  DeepThread(const DeepThread&) = delete;
  DeepThread& operator=(const DeepThread&) = delete;

  [[nodiscard]] bool ends_within(std::chrono::milliseconds patience) const {
    return result_.wait_for(patience) == std::future_status::ready;
  }
  /// The processor time that it has used; zero once it has ended.
  [[nodiscard]] std::chrono::seconds processor_time() const;
  /// Waits for the work, and throws what that threw.
  void finish() { result_.get(); }

 private:
  std::packaged_task<void()> work_;
  std::future<void> result_;
  pthread_t thread_{};
};

}  // namespace trawl
