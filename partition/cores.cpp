#include "partition/cores.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

namespace trawl {
namespace {

/// In cores. A container sees its own control group at the root.
double container_quota() {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::ceil(quota / period) : HUGE_VAL;
}

}  // namespace

cpu_set_t allowed_cores() {
  cpu_set_t cores{};
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) {  // The machine has more than a set can hold.
    for (unsigned core = 0; core < std::thread::hardware_concurrency(); ++core) CPU_SET(core, &cores);
  }
  return cores;
}

std::uint32_t share_of_cores(const cpu_set_t& own, std::span<const cpu_set_t> machine) {
  double share = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    const auto has_core = [core](const cpu_set_t& cores) { return CPU_ISSET(core, &cores); };
    if (has_core(own)) share += 1.0 / std::count_if(machine.begin(), machine.end(), has_core);
  }
  share = std::min(share, container_quota() / machine.size());
  constexpr double rounding_error = 1e-6;
  return std::max(1U, static_cast<std::uint32_t>(share + rounding_error));
}

}  // namespace trawl
