#pragma once

#include <string>

#include "coordinator/import/import.hpp"

namespace trawl::testing {

/// Imports `text` as the file "m.pml". `sources` may hold files for it to include.
Model import_text(const std::string& text, ImportOptions options = {}, Sources sources = {});

struct Explored {
  std::size_t states = 0;
  /// The initial state counts, as in Spin.
  std::size_t transitions = 0;
  /// The kinds of the sites reached, in alphabetical order, and likewise their messages.
  std::string errors;
  std::string messages;
  int imports = 0;
};

/// The whole unreduced graph, imported again as often as the model needs more room.
Explored explore_text(const std::string& text, ImportOptions options = {}, const Sources& sources = {});

}  // namespace trawl::testing
