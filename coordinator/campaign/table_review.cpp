#include "coordinator/campaign/table_review.hpp"

#include <algorithm>

namespace trawl::campaign {

using harness::TableChange;

void TableReview::add(const ImportOptions& import, Sources sources, const std::vector<std::string>& drivers) {
  Model model{.sources = std::move(sources)};
  Variant& variant = variants_.emplace_back(Variant{harness::extract(import, model)});
  std::erase_if(variant.survey.to_add, [&](const TableChange& change) {
    return change.cause.empty() &&
           (!variant.survey.has_table || std::ranges::count(drivers, change.path) > 0);
  });
  for (const SourceFile& file : model.sources.files()) variant.paths.insert(file.path);
}

void TableReview::conclude(Checklist& list) const {
  std::map<std::string, std::size_t> added;
  std::map<std::string, std::ptrdiff_t> unused;
  for (const auto& [survey, paths] : variants_) {
    list.absent.insert(survey.absent.begin(), survey.absent.end());
    for (const TableChange& change : survey.to_add) {
      const auto [known, is_new] =
          added.try_emplace(change.where() + ' ' + change.text, list.entries_to_add.size());
      if (is_new) list.entries_to_add.push_back(change);
      if (!change.cause.empty()) list.entries_to_add[known->second] = change;
    }
    for (const TableChange& change : survey.to_delete) {
      const auto reads_it = [&](const Variant& variant) { return variant.paths.contains(change.path); };
      if (++unused[change.where()] == std::ranges::count_if(variants_, reads_it))
        list.entries_to_delete.push_back(change);
    }
  }
  std::ranges::stable_partition(list.entries_to_add,
                                [](const TableChange& change) { return !change.cause.empty(); });
}

}  // namespace trawl::campaign
