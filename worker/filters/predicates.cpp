#include <algorithm>

#include "common/node/records.hpp"
#include "worker/filters/built_in.hpp"

namespace trawl {
namespace {

/// A filter whose arguments are predicates.
class PredicateFilter : public Filter {
 public:
  PredicateFilter(FilterContext& context, const std::vector<std::int64_t>& arguments) : context_(context) {
    for (const std::int64_t argument : arguments) predicates_.push_back(PredicateId(argument));
  }

 protected:
  [[nodiscard]] std::int64_t satisfied(const Word* node) const {
    return std::ranges::count_if(predicates_,
                                 [&](PredicateId id) { return context_.stepper.satisfies(id, node); });
  }

  FilterContext& context_;
  std::vector<PredicateId> predicates_;
};

template <bool EndsSearch>
class ObserveFilter final : public PredicateFilter {
 public:
  using PredicateFilter::PredicateFilter;

  void admitted(std::span<const Word> records, bool again) override {
    for (const PredicateId predicate : predicates_) {
      std::uint64_t count = 0;
      Witness best{.rank = unlimited};
      for (const Word* record : Records(context_.format, records)) {
        if (!context_.stepper.satisfies(predicate, record + context_.format.header_words)) continue;
        ++count;
        if (context_.rank(record) < best.rank)
          best = {.stored = NodeId{record[0]}, .rank = context_.rank(record)};
      }
      if (count == 0) continue;
      if (!again) context_.results.counters["observed." + std::to_string(index_of(predicate))] += count;
      if (EndsSearch) context_.best_rank = std::min(context_.best_rank, best.rank);
      context_.results.offer({Subject::Kind::predicate, index_of(predicate)}, std::move(best));
    }
  }
};

class AvoidFilter final : public PredicateFilter {
 public:
  using PredicateFilter::PredicateFilter;

  void select(std::vector<Parent>& parents) override {
    const auto avoided =
        std::erase_if(parents, [&](const Parent& parent) { return satisfied(parent.node) > 0; });
    if (avoided > 0) context_.results.counters["open.avoided nodes"] += avoided;
  }
};

class PreferFilter final : public PredicateFilter {
 public:
  using PredicateFilter::PredicateFilter;

  std::int64_t weight(const Word* node) override { return satisfied(node); }
};

}  // namespace

std::unique_ptr<Filter> make_observe_filter(FilterContext& context,
                                            const std::vector<std::int64_t>& arguments) {
  return std::make_unique<ObserveFilter<false>>(context, arguments);
}

std::unique_ptr<Filter> make_reach_filter(FilterContext& context,
                                          const std::vector<std::int64_t>& arguments) {
  return std::make_unique<ObserveFilter<true>>(context, arguments);
}

std::unique_ptr<Filter> make_avoid_filter(FilterContext& context,
                                          const std::vector<std::int64_t>& arguments) {
  return std::make_unique<AvoidFilter>(context, arguments);
}

std::unique_ptr<Filter> make_prefer_filter(FilterContext& context,
                                           const std::vector<std::int64_t>& arguments) {
  return std::make_unique<PreferFilter>(context, arguments);
}

}  // namespace trawl
