#include "common/model/walk.hpp"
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

  /// The number of the alternative, which is what its digits read.
  [[nodiscard]] VarId divider() const override {
    if (digits_.empty()) return none<VarId>;
    const Model& model = context_.job.model;
    const ExprId digit = model.predicates[PredicateId(digits_[0])].condition;
    for (const ExprId id : reachable_expressions(model, {digit})) {
      if (model.exprs[id].op == Op::load) return model.exprs[id].variable;
    }
    return none<VarId>;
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
