#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/import/import.hpp"
#include "worker/search/swarm.hpp"

namespace trawl::campaign {

/// A property's keys and their values, as text.
using Fields = std::map<std::string, std::string>;

/// The keys of a `[[property]]`, in the order in which they are written.
inline const std::vector<std::string> property_keys{"name",      "feature", "description", "model", "check",
                                                    "invariant", "ltl",     "pattern",     "p",     "q",
                                                    "after",     "before",  "until",       "fair"};

struct Limits {
  /// Zero: the command's own.
  double seconds = 0;
  std::uint64_t memory = 0;
  std::uint32_t rounds = default_rounds;
  /// For each violation.
  double shorten_seconds = 20;
};

struct ModelEntry {
  std::string name;
  /// Paths start from the working folder.
  ImportOptions import;
  std::vector<std::string> drivers;
  std::map<std::string, std::vector<std::string>> sweep;
  Position position;
};

struct PropertyEntry {
  /// Without `model` if that is a list.
  Fields fields;
  std::vector<std::string> models;
  Position position;
  std::map<std::string, Position> positions;

  [[nodiscard]] std::string operator[](const std::string& key) const {
    return fields.contains(key) ? fields.at(key) : "";
  }
};

/// A campaign as it is written. Positions are in `sources`.
struct CampaignFile {
  Sources sources;
  std::string title;
  Limits limits;
  std::vector<ModelEntry> models;
  std::vector<PropertyEntry> properties;
};

/// Empty if `text` is TOML that describes no campaign, as an architecture is. Throws InputError.
std::optional<CampaignFile> parse_campaign(const std::string& path, const std::string& text);

/// `text` with the property called `name` changed, or with a new one if `name` is empty. A key with an empty
/// value is taken out; one that `fields` lacks stays. Nothing else changes. Throws InputError.
std::string with_property(std::string text, const std::string& name, const Fields& fields);

}  // namespace trawl::campaign
