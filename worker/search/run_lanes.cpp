#include "worker/search/run_lanes.hpp"

#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <deque>
#include <latch>

#include "common/deep_stack.hpp"
#include "common/errors.hpp"

namespace trawl {
namespace {

constexpr std::chrono::milliseconds longest_sleep{20};

/// A thread that TBB cannot start ends the process.
void require_room_for_stacks(int count) {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  if (count * deep_stack_bytes < address_space.rlim_cur / 2) return;
  throw Failure("the stacks of " + std::to_string(count) +
                " threads need over half of what 'ulimit -v' allows; raise that, or lower --threads");
}

void await_dismissal(Transport& transport, Address self) {
  struct : Recipient {
    bool dismissed = false;
    void on_poll(const Poll& poll) override { dismissed = poll.phase == Phase::exit; }
  } listener;
  while (!listener.dismissed) {
    transport.wait(self, longest_sleep);
    if (const auto message = transport.receive(self)) listener.deliver(message->words());
  }
}

void run_lane(const Workshop& workshop, Address self) {
  Transport& transport = workshop.transport;
  Status failure;
  try {
    Lane lane(workshop, self);
    while (!lane.finished()) {
      if (!lane.work() && !lane.finished()) transport.wait(self, longest_sleep);
    }
    return;
  } catch (const std::bad_alloc&) {
    failure.error = "out of memory; resume with a lower --memory";
  } catch (const std::exception& error) {
    failure.error = error.what();
  }
  transport.send(transport.topology().coordinator(), encode(self, failure));
  await_dismissal(transport, self);
}

}  // namespace

void run_lanes(const Workshop& workshop, const std::function<void()>& meanwhile) {
  const auto& first_lane = workshop.transport.topology().first_lane;
  const Address first = first_lane[workshop.transport.worker()];
  const auto count = static_cast<int>(first_lane[workshop.transport.worker() + 1] - first);
  require_room_for_stacks(count);
#ifdef __SANITIZE_THREAD__
  // The sanitizer cannot see how TBB hands over a task, and would take all that a lane reads for a race.
  std::deque<DeepThread> lanes;
  for (int i = 0; i < count; ++i)
    lanes.emplace_back([&workshop, self = first + i] { run_lane(workshop, self); });
  meanwhile();
#else
  // Lanes wait for each other, so each needs a thread even where there are fewer cores.
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, count + 1);
  const tbb::global_control stacks(tbb::global_control::thread_stack_size, deep_stack_bytes);
  tbb::task_arena arena(count, 0);
  const auto running = std::make_shared<std::latch>(count);
  for (int i = 0; i < count; ++i) {
    arena.enqueue([&workshop, running, self = first + i] {
      run_lane(workshop, self);
      running->count_down();
    });
  }
  try {
    meanwhile();
  } catch (...) {
    running->wait();
    throw;
  }
  running->wait();
#endif
}

}  // namespace trawl
