#pragma once

#include <filesystem>
#include <set>

#include "coordinator/campaign/campaign_file.hpp"
#include "coordinator/import/harness/importer.hpp"
#include "coordinator/run/recorded_model.hpp"
#include "coordinator/run/request.hpp"

namespace trawl::campaign {

/// One property on one variant of a model: one line of the report.
struct Check {
  /// Unique: the property's name, and the variant if there are several.
  std::string name;
  std::string feature;
  std::string description;
  /// The formula, or the name of a property that the model states.
  std::string statement;
  /// As in the campaign's file; empty for a property that is not written there.
  Fields fields;
  Request request;
  /// A place in `Checklist::variants`.
  std::size_t variant = 0;
  /// Changes with whatever could change the verdict.
  std::string fingerprint;

  [[nodiscard]] bool is_invariant() const { return !request.import.invariants.empty(); }
};

/// A campaign with its models read, its sweeps multiplied out and every formula checked.
struct Checklist {
  std::string title;
  Limits limits;
  std::vector<std::string> models;
  std::vector<RecordedSources> variants;
  std::vector<Check> checks;
  /// The campaign's file as it was read; the path is empty if there is only a model.
  SourceFile file;
  std::vector<std::string> warnings;
  /// Files that would be included if they existed.
  std::set<std::filesystem::path> absent;
  /// For the lookup tables of C: what some variant lacks, and what none uses.
  std::vector<harness::TableChange> entries_to_add;
  std::vector<harness::TableChange> entries_to_delete;

  /// Some file is no longer as it was read.
  [[nodiscard]] bool stale() const;
};

/// `given.path` is a campaign or a model; its macros and folders apply to every model. Files that join a
/// model to a driver are kept in `folder`. `text` stands in for the campaign's. Throws InputError.
Checklist load_checklist(const ImportOptions& given, const std::filesystem::path& folder,
                         std::optional<std::string> text = {});

/// Sixteen hexadecimal digits that are the same on every machine.
std::string digest(const std::vector<std::string>& texts);

}  // namespace trawl::campaign
