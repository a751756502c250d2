#include "coordinator/run/timeline.hpp"

#include <fmt/core.h>

#include <fstream>

namespace trawl {

void Timeline::show(const Progress& progress) {
  next_.show(progress);
  const double seconds = progress.seconds + (start_.from ? start_.from->seconds : 0);
  if (seconds < due_) return;
  due_ = seconds * 1.02;
  std::uint64_t memory = 0;
  for (const WorkerFigures& worker : progress.workers) memory += worker.memory_bytes;
  // A failed write loses a point of a plot, which is no reason to end a search.
  std::ofstream(start_.folder + "/timeline", std::ios::app)
      << fmt::format("{:.3f} {} {} {}\n", seconds, progress.states, progress.frontier, memory);
}

std::vector<Sample> Timeline::read(const std::string& folder) {
  std::vector<Sample> samples;
  std::ifstream file(folder + "/timeline");
  for (Sample sample; file >> sample.seconds >> sample.states >> sample.frontier >> sample.memory_bytes;) {
    // A killed start went further than the checkpoint from which the next one began.
    while (!samples.empty() && samples.back().seconds >= sample.seconds) samples.pop_back();
    samples.push_back(sample);
  }
  return samples;
}

}  // namespace trawl
