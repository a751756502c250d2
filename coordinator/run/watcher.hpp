#pragma once

#include "common/search/checkpoint.hpp"

namespace trawl {

/// Whoever waits for a search.
class Watcher {
 public:
  virtual ~Watcher() = default;

  /// Called a few times a second.
  virtual void show(const Progress& /*progress*/) {}
  /// Something the user should know, such as a relaunch.
  virtual void tell(const std::string& /*message*/) {}
  /// Asked often. True makes the search checkpoint and stop.
  virtual bool wants_stop() { return false; }
};

}  // namespace trawl
