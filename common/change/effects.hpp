#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/model/model.hpp"

namespace trawl {

/// What a transition does to the state, by whole variables.
struct Effects {
  /// Read before it has surely stored them.
  std::set<VarId> uses;
  std::set<VarId> stores;
  /// Stored on every path.
  std::set<VarId> overwrites;
  /// Where it hands over and takes messages: the name of a link, the number of a queue, or "" for any.
  std::set<std::string> sends;
  std::set<std::string> receives;
};

/// By transition. Scratch variables are left out.
std::vector<Effects> transition_effects(const Model& model);

}  // namespace trawl
