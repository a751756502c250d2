#include "coordinator/run/inventory.hpp"

#include <fmt/core.h>

#include "coordinator/export/words.hpp"
#include "coordinator/run/stored_run.hpp"

namespace trawl {

std::uint64_t RunEntry::states() const {
  std::uint64_t sum = 0;
  for (const auto& [number, checkpoint, progress] : searches) {
    sum += progress ? progress->states : checkpoint ? checkpoint->results.states : 0;
  }
  return sum;
}

RunEntry describe_run(const RunFolder& run) {
  RunEntry entry{.name = run.name(), .bytes = run.bytes()};
  const bool running = run.in_use();
  try {
    const Request request = StoredRun::record_of(run).request;
    entry.command = request.command;
    entry.model = request.import.path;
    for (const std::uint32_t number : run.searches()) {
      SearchEntry& search = entry.searches.emplace_back(number, run.search(number).latest());
      if (running && (!search.checkpoint || search.checkpoint->resumable()))
        search.progress = run.search(number).progress();
    }
    entry.state = StoredRun::was_repeated(run)  ? RunState::repeated
                  : StoredRun::is_finished(run) ? RunState::finished
                                                : RunState::stopped;
    entry.verdict = StoredRun::verdict_of(run);
  } catch (const std::runtime_error& error) {
    entry.damage = error.what();
  }
  if (running) entry.state = RunState::running;
  return entry;
}

std::uint64_t store_bytes(const std::string& store) {
  std::uint64_t bytes = 0;
  for (const RunFolder& run : RunFolder::list(store)) bytes += run.bytes();
  return bytes;
}

std::string size_notice(const std::string& store, std::uint64_t bytes) {
  constexpr std::uint64_t large = std::uint64_t{1} << 30;
  if (bytes < large) return "";
  return fmt::format("note: the store {} holds {}; `trawl clean{}` removes its finished runs", store,
                     size_text(bytes), store == default_store ? "" : " --store " + shell_word(store));
}

}  // namespace trawl
