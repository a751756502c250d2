#pragma once

#include <optional>

#include "common/model/model.hpp"

namespace trawl {

/// What `trawl info` says of a model.
struct ModelSummary {
  std::string name;
  std::string language;
  std::vector<std::string> files;
  /// As the importer counted what the author drew.
  std::map<std::string, std::uint64_t> counts;
  std::vector<std::string> machines;
  std::vector<std::string> variables;
  std::vector<std::string> properties;
  /// Empty for a symbolic model.
  std::optional<std::uint64_t> state_bytes;
};

ModelSummary summarise(const Model& model);
std::string summary_text(const ModelSummary& summary);
std::string summary_json(const ModelSummary& summary);

}  // namespace trawl
