#include "coordinator/import/c/clang/supervision.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>

#include "common/deep_stack.hpp"
#include "common/source/limits.hpp"
#include "coordinator/import/c/clang/libclang.hpp"

namespace trawl::c {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds max_time = 20s;
constexpr long max_gibibytes = 2;

/// Also safe in a signal handler.
[[noreturn]] void refuse(const std::string& message) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(2);
}

long peak_kibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

/// While it lives, an overflow of this thread's stack is a refusal. Other faults stay Clang's to handle.
class OverflowGuard {
 public:
  explicit OverflowGuard(std::string message) : message_(std::move(message)) {
    clang_handler();
    const stack_t spare{.ss_sp = spare_.data(), .ss_size = spare_.size()};
    sigaltstack(&spare, &earlier_spare_);
    current = this;
  }
  ~OverflowGuard() {
    current = nullptr;
    sigaltstack(&earlier_spare_, nullptr);
  }
  OverflowGuard(const OverflowGuard&) = delete;
  OverflowGuard& operator=(const OverflowGuard&) = delete;

 private:
  /// The first call puts `on_fault` in its place.
  static const struct sigaction& clang_handler() {
    static const struct sigaction earlier = [] {
      CLANG(disposeIndex)(CLANG(createIndex)(0, 0));  // The first index installs Clang's handlers.
      struct sigaction own {};
      own.sa_sigaction = on_fault;
      own.sa_flags = SA_SIGINFO | SA_ONSTACK;
      struct sigaction replaced {};
      sigaction(SIGSEGV, &own, &replaced);
      return replaced;
    }();
    return earlier;
  }

  static void on_fault(int number, siginfo_t* fault, void* /*context*/) {
    const auto address = reinterpret_cast<std::uintptr_t>(fault->si_addr);
    if (current != nullptr && current->top_ - address < deep_stack_bytes + (1 << 20))
      refuse(current->message_);
    sigaction(number, &clang_handler(), nullptr);
    raise(number);
  }

  static inline thread_local const OverflowGuard* current = nullptr;
  std::string message_;
  /// Near enough to the top of the thread's stack.
  std::uintptr_t top_ = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  std::vector<char> spare_ = std::vector<char>(std::size_t{1} << 18);
  stack_t earlier_spare_{};
};

}  // namespace

void supervise_clang(const std::string& path, const std::function<void()>& work) {
  const auto refusal = [&](const std::string& cause) { return path + ": error: " + cause + '\n'; };
  const std::string too_much = refusal(
      "Clang needs more than " + std::to_string(max_time.count()) + " s or " + std::to_string(max_gibibytes) +
      " GiB to read it; look for a macro, a type, an array or an #include that is far too large");
  const long peak_before = peak_kibibytes();
  DeepThread thread([&] {
    const OverflowGuard guard(refusal("statements or expressions are nested more than " +
                                      std::to_string(max_expanded_nesting) + " deep"));
    work();
  });
  while (!thread.ends_within(50ms)) {
    const std::chrono::seconds used = thread.processor_time();
    // Memory is the whole process's. It is not Clang's doing unless Clang has had time to fill it.
    if (used >= max_time || (used >= 1s && peak_kibibytes() - peak_before > max_gibibytes << 20))
      refuse(too_much);
  }
  try {
    thread.finish();
  } catch (const std::bad_alloc&) {
    refuse(refusal("Clang runs out of memory as it reads it"));  // It has not cleaned up after itself.
  }
}

}  // namespace trawl::c
