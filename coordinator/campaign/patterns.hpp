#pragma once

#include "coordinator/campaign/campaign_file.hpp"

namespace trawl::campaign {

/// What a property asks, in the terms of `trawl check`.
struct Statement {
  enum class Kind : std::uint8_t { named, invariant, formula };
  Kind kind = Kind::named;
  std::string text;
  /// The keys whose values went into it.
  std::vector<std::string> keys;
};

/// Throws InputError.
Statement statement_of(const PropertyEntry& property, const Sources& sources);

}  // namespace trawl::campaign
