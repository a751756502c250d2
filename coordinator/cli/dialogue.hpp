#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace trawl {

class Simulator;

/// Lets the user pick the steps of a simulation, by commands on standard input.
class Dialogue {
 public:
  /// Goes on until the user quits. Called again with a model that has more room, it first repeats the
  /// commands so far in silence.
  void hold(Simulator& simulator, std::FILE* out);

 private:
  std::vector<std::string> commands_;
};

}  // namespace trawl
