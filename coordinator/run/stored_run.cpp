#include "coordinator/run/stored_run.hpp"

#include <fmt/core.h>

#include <iterator>
#include <sstream>

#include "common/errors.hpp"

namespace trawl {
namespace {

constexpr const char* record_file = "request.json";
/// Holds a hash of the record, so that most runs need not be read to see that they differ.
constexpr const char* finished_file = "finished";
/// Holds the name of the run that has the nodes now.
constexpr const char* repeated_file = "repeated";
constexpr const char* verdict_file = "verdict";

std::string room_file(std::uint32_t search) { return fmt::format("room-{}", search); }

void drop_nodes(RunFolder& older, const std::string& newer) {
  older.take();
  older.write(repeated_file, newer, Durability::cached);
  for (const std::uint32_t number : older.searches()) {
    const SearchFolder search = older.search(number);
    for (const auto& entry : std::filesystem::directory_iterator(search.path())) {
      if (entry.is_directory()) remove_path(entry.path());
    }
  }
}

}  // namespace

StoredRun StoredRun::create(const std::string& store, const std::string& label, RunRecord record) {
  try {
    RunFolder folder = RunFolder::create(store, label);
    folder.write(record_file, record_json(record));
    return {std::move(folder), std::move(record)};
  } catch (const Failure& failure) {
    throw Failure(
        fmt::format("{}\nEvery run is stored; --store DIR names another folder for that.", failure.what()));
  }
}

StoredRun StoredRun::open(const std::string& store, const std::string& name) {
  RunFolder folder = RunFolder::open(store, name);
  folder.take();
  if (const auto newer = folder.read(repeated_file)) {
    throw InputError(fmt::format("error: run {} is finished, and its nodes went when run {} repeated it",
                                 folder.name(), *newer));
  }
  RunRecord record = record_of(folder);
  return {std::move(folder), std::move(record)};
}

RunRecord StoredRun::record_of(const RunFolder& folder) {
  const auto text = folder.read(record_file);
  if (!text)
    throw InputError(fmt::format("error: run {} ended before it began; start it anew", folder.name()));
  return parse_record(*text, folder.path() / record_file);
}

bool StoredRun::is_finished(const RunFolder& folder) { return folder.read(finished_file).has_value(); }

bool StoredRun::was_repeated(const RunFolder& folder) { return folder.read(repeated_file).has_value(); }

std::string StoredRun::verdict_of(const RunFolder& folder) { return folder.read(verdict_file).value_or(""); }

std::vector<std::uint32_t> StoredRun::room(std::uint32_t search, bool same_model) const {
  for (std::uint32_t after = search + 1; after > (same_model ? 0 : search); --after) {
    if (const auto text = folder_.read(room_file(after - 1))) {
      std::istringstream keys(*text);
      return {std::istream_iterator<std::uint32_t>(keys), {}};
    }
  }
  return record_.request.import.outgrown;
}

void StoredRun::set_room(std::uint32_t search, const std::vector<std::uint32_t>& keys) const {
  std::string text;
  for (const std::uint32_t key : keys) text += fmt::format("{}\n", key);
  folder_.write(room_file(search), text);
}

void StoredRun::finish(std::string_view verdict) const {
  if (is_finished(folder_)) return;
  if (!verdict.empty()) folder_.write(verdict_file, verdict, Durability::cached);
  const std::string record = record_json(record_);
  const std::string hash = std::to_string(std::hash<std::string>{}(record));
  folder_.write(finished_file, hash, Durability::cached);
  if (record_.request.reuse) return;  // The run that it started from stays whole.
  for (RunFolder& other : RunFolder::list(folder_.path().parent_path())) {
    if (other.path() == folder_.path()) return;
    try {
      if (other.read(finished_file) != hash || other.read(repeated_file) || other.in_use()) continue;
      if (other.read(record_file) == record) drop_nodes(other, folder_.name());
    } catch (const std::runtime_error&) {
      // It is another user's, or was taken just now. That is no reason to withhold this run's report.
    }
  }
}

}  // namespace trawl
