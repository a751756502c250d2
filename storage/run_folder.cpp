#include "storage/run_folder.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "common/errors.hpp"

namespace trawl {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Also marks a folder as a run, so that nothing else in a store is ever listed or removed.
constexpr const char* lock_name = "run.lock";
constexpr std::string_view search_prefix = "search-";

bool is_run(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path / lock_name, ignored);
}

fs::path resolved(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

/// The entries of `folder` that are named `prefix`, a number and anything, by number.
std::vector<std::pair<std::uint32_t, fs::path>> numbered_entries(const fs::path& folder,
                                                                 std::string_view prefix) {
  std::vector<std::pair<std::uint32_t, fs::path>> entries;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder, missing)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    std::uint32_t number = 0;
    if (std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number).ec == std::errc()) {
      entries.emplace_back(number, entry.path());
    }
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

/// Fit for a file name, and for a command line without quotes.
std::string plain(std::string_view label) {
  std::string text(label.substr(0, 48));
  const auto is_odd = [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; };
  std::replace_if(text.begin(), text.end(), is_odd, '_');
  return text.empty() ? "run" : text;
}

}  // namespace

RunFolder::RunFolder(const fs::path& path) : path_(path) {}

RunFolder RunFolder::create(const fs::path& store, std::string_view label) {
  make_folder(store);
  const Descriptor numbering = lock_file(store / "store.lock", Sharing::exclusive, 60s);
  if (!numbering) throw Failure(fmt::format("another process keeps the store {} locked", store.string()));
  const auto earlier = numbered_entries(store, "");
  std::uint32_t number = earlier.empty() ? 1 : earlier.back().first + 1;
  const auto place = [&] { return store / fmt::format("{}-{}", number, plain(label)); };
  while (!make_folder(place())) ++number;
  RunFolder run(resolved(place()));
  run.take();
  return run;
}

RunFolder RunFolder::open(const fs::path& store, const std::string& name) {
  std::vector<RunFolder> runs = list(store);
  if (name.empty()) {
    if (runs.empty()) throw InputError(fmt::format("error: there are no runs in {}", store.string()));
    return std::move(runs.back());
  }
  for (RunFolder& run : runs) {
    const std::string full = run.name();
    if (name == full || name == full.substr(0, full.find('-'))) return std::move(run);
  }
  if (is_run(name)) return RunFolder(resolved(name));
  throw InputError(
      fmt::format("error: there is no run '{}' in {}; `trawl runs` lists them", name, store.string()));
}

std::vector<RunFolder> RunFolder::list(const fs::path& store) {
  std::vector<RunFolder> runs;
  std::error_code unreadable;
  for (const auto& [number, path] : numbered_entries(fs::canonical(store, unreadable), "")) {
    if (is_run(path)) runs.push_back(RunFolder(fs::is_symlink(path, unreadable) ? resolved(path) : path));
  }
  return runs;
}

std::uint64_t RunFolder::bytes() const {
  std::uint64_t total = 0;
  std::error_code vanished;  // The files of a live run come and go.
  for (fs::recursive_directory_iterator entry(path_, vanished), end; entry != end;
       entry.increment(vanished)) {
    // Runs that share a file count a share of it each, so that their sizes add up.
    struct stat file {};
    if (lstat(entry->path().c_str(), &file) == 0 && S_ISREG(file.st_mode) && file.st_nlink > 0)
      total += file.st_size / file.st_nlink;
  }
  return total;
}

void RunFolder::take() {
  if (lock_) return;
  Descriptor lock = lock_file(path_ / lock_name, Sharing::exclusive, 1s);
  if (!lock) throw InputError(fmt::format("error: run {} is in use by another process", name()));
  for (const std::uint32_t number : searches()) search(number).await_workers_gone();
  lock_ = std::move(lock);
}

bool RunFolder::in_use() const { return is_locked(path_ / lock_name); }

void RunFolder::remove() {
  take();
  // The lock file goes last: a removal that is cut short leaves a run that can be removed again.
  for (const std::uint32_t number : searches()) remove_path(search(number).path());
  remove_path(path_);
}

SearchFolder RunFolder::search(std::uint32_t number) const {
  return SearchFolder(path_ / fmt::format("{}{}", search_prefix, number));
}

std::vector<std::uint32_t> RunFolder::searches() const {
  std::vector<std::uint32_t> numbers;
  for (const auto& [number, path] : numbered_entries(path_, search_prefix)) {
    if (path == search(number).path()) numbers.push_back(number);
  }
  return numbers;
}

void RunFolder::write(const std::string& file, std::string_view text, Durability durability) const {
  replace_file(path_ / file, {text}, durability);
}

std::optional<std::string> RunFolder::read(const std::string& file) const {
  return file_contents(path_ / file);
}

}  // namespace trawl
