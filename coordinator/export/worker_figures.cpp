#include "coordinator/export/worker_figures.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

double rate(const WorkerFigures& worker, double seconds) {
  return seconds > 0 ? static_cast<double>(worker.expanded) / seconds : 0;
}

double solver_seconds(const WorkerFigures& worker) {
  return static_cast<double>(worker.solver_microseconds) / 1e6;
}

}  // namespace

double last_start_seconds(const Checkpoint& checkpoint) {
  return checkpoint.seconds - checkpoint.earlier_seconds;
}

std::string worker_lines(const std::vector<WorkerFigures>& workers, double seconds) {
  std::string text;
  for (std::size_t i = 0; i < workers.size(); ++i) {
    const WorkerFigures& worker = workers[i];
    text += fmt::format("  worker {:<5} {} expanded ({}/s), {} stolen, {} sent, {} of nodes, {} in Z3\n", i,
                        grouped(worker.expanded), rounded(rate(worker, seconds)), grouped(worker.stolen),
                        size_text(worker.bytes_sent), size_text(worker.memory_bytes),
                        duration_text(solver_seconds(worker)));
  }
  return text;
}

Json workers_json(const std::vector<WorkerFigures>& workers, double seconds) {
  Json list = Json::array();
  for (const WorkerFigures& worker : workers) {
    list.push_back({{"expanded", worker.expanded},
                    {"per_second", rate(worker, seconds)},
                    {"stolen", worker.stolen},
                    {"bytes_sent", worker.bytes_sent},
                    {"memory_bytes", worker.memory_bytes},
                    {"solver_seconds", solver_seconds(worker)}});
  }
  return list;
}

}  // namespace trawl
