#include "coordinator/run/memory_budget.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace trawl {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

/// The least limit on this process's control groups and their ancestors, in either version of the interface.
std::uint64_t control_group_limit() {
  std::uint64_t least = UINT64_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (auto group = std::filesystem::path(line.substr(line.rfind(':') + 1)).relative_path();;
         group = group.parent_path()) {
      std::ifstream file(root / group / (unified ? "memory.max" : "memory.limit_in_bytes"));
      if (std::uint64_t limit = 0; file >> limit) least = std::min(least, limit);
      if (group.empty()) break;
    }
  }
  return least;
}

std::uint64_t default_memory(std::uint32_t workers_here) {
  const auto physical = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  // Arenas reserve up to four times what they hold while they grow.
  return std::min<std::uint64_t>(std::min(physical, control_group_limit()) / 5 * 4 / workers_here,
                                 address_space.rlim_cur / 5);
}

}  // namespace

std::size_t lane_memory(std::uint64_t memory, std::uint32_t lanes, std::uint32_t workers_here,
                        bool symbolic) {
  if (memory == 0) memory = default_memory(workers_here);
  // For the program, the model, the buffers of the store and of scratch databases, and parcels under way.
  std::uint64_t overhead = 34 * mebibyte + 12 * mebibyte * lanes + memory / 24;
  // For Z3's code, and each lane's solver with its terms and caches.
  if (symbolic) overhead += 24 * mebibyte + 48 * mebibyte * lanes;
  return std::max((memory - std::min(memory, overhead)) / lanes, mebibyte);
}

}  // namespace trawl
