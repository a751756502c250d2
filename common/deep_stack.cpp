#include "common/deep_stack.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <system_error>

#include "common/errors.hpp"

namespace trawl {
namespace {

constexpr std::size_t plain_stack_bytes = std::size_t{8} << 20;

struct StackSize {
  explicit StackSize(std::size_t bytes) {
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes);
  }
  ~StackSize() { pthread_attr_destroy(&attributes); }
  StackSize(const StackSize&) = delete;
  StackSize& operator=(const StackSize&) = delete;

  pthread_attr_t attributes{};
};

}  // namespace

// Linux keeps at least 128 MiB free below the stack, so a limit that is raised after the start still counts.
void deepen_main_stack() {
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::clamp<rlim_t>(deep_stack_bytes, stack.rlim_cur, stack.rlim_max);
  setrlimit(RLIMIT_STACK, &stack);
  // Other threads would take their size from the limit, which workers inherit.
  const StackSize size(plain_stack_bytes);
  pthread_setattr_default_np(&size.attributes);
}

DeepThread::DeepThread(std::function<void()> work) : work_(std::move(work)), result_(work_.get_future()) {
  const auto run = [](void* self) -> void* {
    static_cast<DeepThread*>(self)->work_();
    return nullptr;
  };
  const StackSize size(deep_stack_bytes);
  if (const int error = pthread_create(&thread_, &size.attributes, run, this))
    throw Failure("cannot start a thread: " + std::generic_category().message(error));
}

std::chrono::seconds DeepThread::processor_time() const {
  clockid_t clock{};
  timespec time{};
  if (pthread_getcpuclockid(thread_, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec);
}

}  // namespace trawl
