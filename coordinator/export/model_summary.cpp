#include "coordinator/export/model_summary.hpp"

#include <fmt/core.h>

#include "common/node/layout.hpp"
#include "common/reduce/ranges.hpp"
#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

std::string listed(std::vector<std::string> names) {
  constexpr std::size_t shown = 12;
  if (const std::size_t count = names.size(); count > shown + 1) {
    names.resize(shown);
    names.push_back(fmt::format("and {} more", grouped(count - shown)));
  }
  return names.empty() ? "none" : one_line(joined(names, ", "), 1000);
}

}  // namespace

ModelSummary summarise(const Model& model) {
  ModelSummary summary{.name = model.name, .language = model.language, .counts = model.summary};
  for (const SourceFile& file : model.sources.files()) {
    if (!file.path.starts_with('<')) summary.files.push_back(file.path);
  }
  for (const Machine& machine : model.machines) {
    if (!machine.observer) summary.machines.push_back(machine.name);
  }
  for (const Variable& variable : model.variables) {
    if (variable.role == Role::data || variable.role == Role::clock)
      summary.variables.push_back(variable.name);
  }
  summary.properties.emplace_back("safety");
  for (const Property& property : model.properties) summary.properties.push_back(property.name);
  Model narrow = model;
  narrow_ranges(narrow);
  if (const auto format = node_format(narrow); !format.symbolic())
    summary.state_bytes = format.fixed_words * sizeof(Word);
  return summary;
}

std::string summary_text(const ModelSummary& summary) {
  const std::string kind = summary.state_bytes
                               ? fmt::format("concrete, {} a state", counted(*summary.state_bytes, "byte"))
                               : "symbolic";
  std::string text = fmt::format("{} ({}): {}\n", one_line(summary.name), summary.language, kind);
  const auto row = [&](std::string_view key, const std::string& value) {
    text += fmt::format("  {:<12} {}\n", key, value);
  };
  std::vector<std::string> counts;
  counts.reserve(summary.counts.size());
  for (const auto& [key, count] : summary.counts) counts.push_back(fmt::format("{} {}", key, grouped(count)));
  row("files", listed(summary.files));
  if (!counts.empty()) row("as written", joined(counts, ", "));
  row("machines", listed(summary.machines));
  row("variables", listed(summary.variables));
  row("properties", one_line(joined(summary.properties, ", "), SIZE_MAX));
  return text;
}

}  // namespace trawl
