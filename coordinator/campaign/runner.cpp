#include "coordinator/campaign/runner.hpp"

#include <fmt/core.h>

#include <thread>

#include "common/errors.hpp"
#include "coordinator/campaign/reports.hpp"
#include "coordinator/export/output_file.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/trace_record.hpp"

namespace trawl::campaign {
namespace {

namespace fs = std::filesystem;

bool is_whole_trace(const fs::path& path) {
  try {
    read_trace(path);
    return true;
  } catch (const InputError&) {
    return false;
  }
}
constexpr double look_seconds = 0.25;

/// Named by where the campaign lies as seen from the store, so that a project can move with its store.
fs::path folder_for(const ImportOptions& given, const std::string& store) {
  const std::string place = fs::weakly_canonical(fs::absolute(given.path))
                                .lexically_proximate(fs::weakly_canonical(fs::absolute(store)));
  const std::string key = digest({place, digest(given.defines), digest(given.more_paths), given.part});
  return fs::path(store) / "campaigns" / (fs::path(given.path).stem().string() + '-' + key.substr(0, 8));
}

}  // namespace

Runner::Runner(ImportOptions given, Resources resources, RunWatcher& watcher)
    : given_(std::move(given)), resources_(std::move(resources)), watcher_(watcher) {
  board_.folder = folder_for(given_, resources_.store);
  board_.list = std::make_shared<Checklist>(load_checklist(given_, board_.folder));
  make_folder(board_.folder);
  lock_ = lock_file(board_.folder / "campaign.lock", Sharing::exclusive, std::chrono::milliseconds(500));
  if (!lock_)
    throw InputError(given_.path + ": error: another trawl is running this campaign in " + resources_.store);
  board_.ledger = read_ledger(board_.folder / ledger_file);
  load();
}

void Runner::load() {
  for (const std::string& warning : board_.list->warnings) watcher_.tell(warning);
  for (const Check& check : board_.list->checks) {
    const Standing& standing = board_.ledger[check.name];
    const bool traceless = standing.verdict == Verdict::violated && !is_whole_trace(board_.trace_path(check));
    if (standing.fingerprint == check.fingerprint && !traceless) continue;
    const std::string former_run = standing.run.empty() ? standing.former_run : standing.run;
    start_again(check);
    board_.ledger[check.name].former_run = former_run;
  }
  publish();
}

void Runner::start_again(const Check& check) {
  Standing& standing = board_.ledger[check.name];
  appendable_ = 0;
  standing = {.fingerprint = check.fingerprint,
              .suspect = fs::exists(board_.trace_path(check)),
              .history = standing.history};
}

bool Runner::reload_if_stale() {
  if (board_.error.empty() && !board_.list->stale()) return false;
  try {
    board_.list = std::make_shared<Checklist>(load_checklist(given_, board_.folder));
  } catch (const InputError& error) {
    if (!watching_) throw;
    if (std::exchange(board_.error, error.what()) != error.what()) tell(board_.error);
    publish();
    return false;
  }
  board_.error.clear();
  load();
  const auto affected =
      std::ranges::count_if(board_.list->checks, [&](const Check& check) { return board_[check].open(); });
  tell(fmt::format("the files have changed: {} open", counted(affected, "check")));
  return true;
}

bool Runner::obey() {
  if (!ordered_.exchange(false)) return false;
  std::unique_lock lock(mutex_);
  const auto orders = std::exchange(orders_, {});
  lock.unlock();
  for (const auto& [order, name] : orders) {
    if (name.empty()) board_.paused = order == Order::stop;
    for (const Check& check : board_.list->checks) {
      if (order == Order::again && (name.empty() || name == check.name)) start_again(check);
      if (order != Order::stop && (name.empty() || name == check.name)) board_.held.erase(check.name);
      if (order == Order::stop && name == check.name) board_.held.insert(name);
    }
  }
  publish();
  return true;
}

bool Runner::step() {
  if (board_.paused || !board_.error.empty() || out_of_time()) return false;
  const std::optional<Task> task = next_task(board_, effort_);
  if (!task) return false;
  board_.task = task;
  board_.task_states = 0;
  task_void_ = false;
  publish(*task);
  if (appendable_ <= 0) {
    write_ledger(board_.folder / ledger_file, board_.ledger);
    appendable_ = 4 * std::ssize(board_.ledger);
  }
  appendable_ -= std::ssize(task->checks);

  Session session{.resources = resources_, .watcher = this};
  if (session.resources.budget.memory == 0) session.resources.budget.memory = board_.list->limits.memory;
  const Ledger before = board_.standings_in(*task);
  const Stopwatch stopwatch;
  perform(*task, board_, session, clock_);
  effort_[task->kind] += stopwatch.seconds();
  append_to_ledger(board_.folder / ledger_file, board_.standings_in(*task));
  announce(*task, before);
  board_.task.reset();
  board_.seconds = clock_.seconds();
  publish(*task);
  return true;
}

void Runner::announce(const Task& task, const Ledger& before) {
  for (const Check* check : task.checks) {
    if (board_[*check].verdict != Verdict::violated || before.at(check->name).verdict == Verdict::violated)
      continue;
    tell(fmt::format("{:>7}  violated  {}: {}", duration_text(clock_.seconds()), one_line(check->name),
                     standing_text(board_, *check)));
  }
}

void Runner::run() {
  obey();
  do reload_if_stale();
  while (!watcher_.wants_stop() && step());
}

void Runner::watch(const std::function<void(const Board&)>& rested) {
  watching_ = true;
  for (bool worked = true; !watcher_.wants_stop();) {
    const std::string error_before = board_.error;
    const bool edited = reload_if_stale();
    worked = worked || board_.error != error_before;
    if (obey() || edited) {
      clock_ = {};
      effort_.clear();
      worked = true;
    }
    if (step()) continue;
    if (std::exchange(worked, false)) rested(board_);
    std::this_thread::sleep_for(std::chrono::duration<double>(look_seconds));
  }
}

bool Runner::out_of_time() const {
  const double seconds =
      resources_.budget.seconds > 0 ? resources_.budget.seconds : board_.list->limits.seconds;
  return seconds > 0 && clock_.seconds() >= seconds;
}

bool Runner::wants_stop() {
  if (since_look_.seconds() >= look_seconds) {
    task_void_ = task_void_ || board_.list->stale();
    since_look_ = {};
  }
  return task_void_ || ordered_ || out_of_time() || watcher_.wants_stop();
}

void Runner::begin(const std::string& /*property*/) {
  const Task& task = *board_.task;
  const std::string subject =
      task.checks.size() > 1 ? counted(task.checks.size(), "invariant") : one_line(task.checks[0]->name, 40);
  watcher_.begin(fmt::format("[{} open] {}, {}", board_.count(Verdict::unknown), subject, task.activity()));
}

// Every search imports the model again, and would repeat its warnings.
void Runner::tell(const std::string& message) {
  if (std::ranges::count(board_.list->warnings, message) == 0) watcher_.tell(message);
}

void Runner::show(const Progress& progress) {
  watcher_.show(progress);
  const std::lock_guard lock(mutex_);
  published_.task_states = progress.states;
  published_.seconds = clock_.seconds();
}

void Runner::publish() {
  const std::lock_guard lock(mutex_);
  published_ = board_;
}

void Runner::publish(const Task& task) {
  const std::lock_guard lock(mutex_);
  for (const Check* check : task.checks) published_.ledger[check->name] = board_[*check];
  published_.task = board_.task;
  published_.task_states = board_.task_states;
  published_.seconds = board_.seconds;
}

Board Runner::board() const {
  const std::lock_guard lock(mutex_);
  return published_;
}

void Runner::order(Order order, const std::string& name) {
  const std::lock_guard lock(mutex_);
  orders_.emplace_back(order, name);
  ordered_ = true;
}

void Runner::edit(const std::string& name, const Fields& fields) const {
  const Board now = board();
  if (now.list->file.path.empty())
    throw InputError("this is a model; only a campaign file can take new properties");
  const std::string& path = given_.path;
  const std::optional<std::string> old_text = file_contents(path);
  const std::string text = with_property(old_text.value_or(""), name, fields);
  load_checklist(given_, now.folder, text);
  if (file_contents(path) != old_text) throw InputError("the file has just changed on disk; save again");
  rewrite_file(path, text);
}

}  // namespace trawl::campaign
