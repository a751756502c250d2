#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "coordinator/campaign/tasks.hpp"
#include "storage/files.hpp"

namespace trawl::campaign {

/// Takes a campaign through its tasks, on the thread that calls `run`. Any thread may look at it and steer
/// it.
class Runner final : private RunWatcher {
 public:
  enum class Order : std::uint8_t { start, stop, again };

  /// Takes the campaign's folder in the store and reads everything. Throws InputError.
  Runner(ImportOptions given, Resources resources, RunWatcher& watcher);

  /// Ends when nothing is left to do, the time is up, or the watcher says so.
  void run();
  /// Runs again after each edit or order, with its time anew, until the watcher says to stop. Calls `rested`
  /// whenever it has come to rest.
  void watch(const std::function<void(const Board&)>& rested);

  [[nodiscard]] Board board() const;
  /// For the check of that name, or for all if it is empty.
  void order(Order order, const std::string& name);
  /// Saves an edit as `with_property` makes it, if the campaign is then valid. Throws InputError.
  void edit(const std::string& name, const Fields& fields) const;

 private:
  void begin(const std::string& property) override;
  void show(const Progress& progress) override;
  void tell(const std::string& message) override;
  bool wants_stop() override;

  void load();
  /// These say whether there may be new work.
  bool reload_if_stale();
  bool obey();
  void start_again(const Check& check);
  bool step();
  void announce(const Task& task, const Ledger& before);
  void publish();
  /// Like `publish`, where no standings have changed but those of `task`.
  void publish(const Task& task);
  [[nodiscard]] bool out_of_time() const;

  ImportOptions given_;
  Resources resources_;
  RunWatcher& watcher_;
  Descriptor lock_;
  Board board_;
  Effort effort_;
  Stopwatch clock_;
  Stopwatch since_look_;
  bool watching_ = false;
  bool task_void_ = false;
  /// How many standings may still be appended to the ledger's file before it is written whole.
  std::ptrdiff_t appendable_ = 0;

  mutable std::mutex mutex_;
  Board published_;
  std::vector<std::pair<Order, std::string>> orders_;
  std::atomic<bool> ordered_ = false;
};

}  // namespace trawl::campaign
