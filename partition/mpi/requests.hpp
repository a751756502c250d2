#pragma once

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <thread>

#include "common/errors.hpp"

namespace trawl::mpi {

/// How long to sleep before polling again, after `idle` without news. Waiting thus adds at most a quarter.
inline std::chrono::microseconds back_off(std::chrono::steady_clock::duration idle) {
  using std::chrono::microseconds;
  return std::clamp(std::chrono::duration_cast<microseconds>(idle / 4), microseconds(20), microseconds(2000));
}

/// Calls `done` until it is true, asleep in between. MPI's own waits spin, and would starve other ranks.
template <class Done>
void poll_until(const Done& done) {
  const auto start = std::chrono::steady_clock::now();
  while (!done()) std::this_thread::sleep_for(back_off(std::chrono::steady_clock::now() - start));
}

inline bool is_complete(MPI_Request& request) {
  int complete = 0;
  MPI_Test(&request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

inline int count_of(std::size_t words) {
  if (words > INT_MAX) throw Failure("a message between workers is larger than MPI's limit of 16 GiB");
  return static_cast<int>(words);
}

}  // namespace trawl::mpi
