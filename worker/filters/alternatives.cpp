#include "common/node/records.hpp"
#include "worker/filters/built_in.hpp"
#include "worker/search/plan.hpp"

namespace trawl {
namespace {

/// Keeps account of the alternatives that a model chooses in its first steps.
class AlternativesFilter final : public Filter {
 public:
  AlternativesFilter(FilterContext& context, const std::vector<std::int64_t>& arguments)
      : context_(context),
        begun_(PredicateId(arguments.at(0))),
        digits_(arguments.begin() + 1, arguments.end()) {}

  void admitted(std::span<const Word> records, bool again) override {
    if (again) return;
    std::uint64_t count = 0;
    for (const Word* record : Records(context_.format, records)) count += satisfies(begun_, record);
    if (count > 0) context_.results.counters["alternatives.begun"] += count;
  }

  void inspect(Expansion& expansion) override {
    for (const auto& [site, label] : expansion.findings) {
      if (outgrows(context_.job.model, site) || listed_ == max_listed_alternatives) continue;
      std::uint64_t number = 0;
      for (std::size_t bit = 0; bit < digits_.size(); ++bit) {
        number |= std::uint64_t{satisfies(PredicateId(digits_[bit]), record_of(label))} << bit;
      }
      listed_ += context_.results.counters["alternatives.violated." + std::to_string(number)]++ == 0;
    }
  }

 private:
  bool satisfies(PredicateId predicate, const Word* record) {
    return context_.stepper.satisfies(predicate, record + context_.format.header_words);
  }

  FilterContext& context_;
  PredicateId begun_;
  std::vector<std::int64_t> digits_;
  std::size_t listed_ = 0;
};

}  // namespace

std::unique_ptr<Filter> make_alternatives_filter(FilterContext& context,
                                                 const std::vector<std::int64_t>& arguments) {
  return std::make_unique<AlternativesFilter>(context, arguments);
}

}  // namespace trawl
