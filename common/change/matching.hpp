#pragma once

#include <vector>

#include "common/change/fingerprints.hpp"

namespace trawl {

/// A model, with prints in which unnamed places are ignored.
struct Version {
  explicit Version(const Model& source) : model(source), prints(source, Fingerprints::Places::ignored) {}

  const Model& model;
  Fingerprints prints;
};

/// Both by transition of the new version.
struct Matching {
  std::vector<TransitionId> former;
  std::vector<bool> edited;
};

/// Pairs the transitions of two versions. Drawn ones are known by their names and sources; statements by
/// their code and their neighbours.
Matching match_transitions(const Version& old_version, const Version& new_version);

}  // namespace trawl
