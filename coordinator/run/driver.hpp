#pragma once

#include <functional>

#include "coordinator/run/report.hpp"
#include "coordinator/run/watcher.hpp"
#include "storage/run_folder.hpp"

namespace trawl {

/// Whoever waits for all the searches of a run.
class RunWatcher : public Watcher {
 public:
  /// The search for `property` is about to start.
  virtual void begin(const std::string& /*property*/) {}
};

/// One start of a run: what it may use, and what its report is to hold.
struct Session {
  Resources resources;
  RunWatcher* watcher = nullptr;
  /// Coverage from `check` too, and of states as well as transitions.
  bool coverage = false;
  /// Fill `Discovery::narration`.
  bool narrate = false;
  /// Told of a new run before it searches.
  std::function<void(const RunFolder&)> created;
};

/// Records a new run in the store, and searches for each of its properties. Throws InputError or Failure.
RunReport start_run(Request request, const Session& session);

/// Goes on with the run of that name or folder, or with the latest in the store if `name` is empty.
RunReport resume_run(const std::string& name, const Session& session);

}  // namespace trawl
