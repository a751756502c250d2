#include "worker/search/sample.hpp"

#include <algorithm>
#include <random>
#include <set>
#include <unordered_set>

#include "common/node/layout.hpp"
#include "common/node/records.hpp"
#include "partition/ownership.hpp"
#include "worker/search/make_stepper.hpp"
#include "worker/search/plan.hpp"

namespace trawl {

std::vector<std::uint32_t> sample_outgrowth(const Model& model, bool native) {
  constexpr std::size_t most_steps = 3000;
  constexpr std::size_t most_words = 1 << 19;
  if (std::ranges::count(model.sites, SiteKind::outgrown, &Site::kind) == 0) return {};
  const RecordFormat format{node_format(model)};
  if (format.node.symbolic()) return {};

  const auto stepper = StepperFactory(model, Merge::equal, native).make();
  std::minstd_rand random;
  std::unordered_set<Word> seen;
  std::vector<std::vector<Word>> open;
  std::set<std::uint32_t> keys;
  Expansion step;
  stepper->initial(0, step);
  for (std::size_t steps = 0, words = 0; steps < most_steps && words < most_words; ++steps) {
    for (const Finding& finding : step.findings) {
      // Such a step takes long to find, and the search will report it.
      if (finding.site == endless_step) return {keys.begin(), keys.end()};
      if (outgrows(model, finding.site)) keys.insert(model.sites[finding.site].key);
    }
    for (const Word* record : Records(format, step.children.words())) {
      const auto node = format.node.words(record + 1);
      if (seen.insert(hash_words(node)).second) open.emplace_back(node.begin(), node.end());
    }
    if (open.empty()) break;
    words += step.children.size();
    // Mostly one of the newest, to get deep, and now and then any.
    const std::size_t among = steps % 64 == 0 ? open.size() : std::min<std::size_t>(open.size(), 3);
    std::swap(open[open.size() - 1 - random() % among], open.back());
    const Parent parent{open.back().data(), 0};
    step.clear();
    stepper->expand({&parent, 1}, step);
    open.pop_back();
  }
  return {keys.begin(), keys.end()};
}

}  // namespace trawl
