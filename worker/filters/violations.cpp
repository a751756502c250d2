#include "common/node/layout.hpp"
#include "partition/ownership.hpp"
#include "worker/filters/built_in.hpp"
#include "worker/search/plan.hpp"

namespace trawl {
namespace {

/// Keeps a witness for each site that is reported: assertions, run-time errors, deadlocks and claims.
class ViolationFilter final : public Filter {
 public:
  explicit ViolationFilter(FilterContext& context) : context_(context), model_(context.job.model) {
    if (context.format.node.symbolic()) return;
    const auto layout = Layout::of(model_);
    for (const Machine& machine : model_.machines) controls_.push_back(layout->fields[machine.control]);
  }

  void inspect(Expansion& expansion) override {
    for (const auto& [site, label] : expansion.findings) {
      const Word* record = record_of(label);
      Subject subject{Subject::Kind::site, index_of(site)};
      std::uint64_t rank = context_.rank(record);
      if (site == model_.deadlock) {
        if (deadlocks_ >= max_deadlock_variants && !context_.job.options.shortest) continue;
        if (!context_.job.options.stop_at_violation)
          subject.variant = locations(record + context_.format.header_words);
        deadlocks_ += !context_.results.witnesses.contains(subject);
      } else if (NodeId{record[0]} != no_node) {
        ++rank;
      }
      context_.results.offer(subject, {.stored = NodeId{record[0]}, .rank = rank});
      if (outgrows(model_, site)) {
        context_.outgrown = true;
      } else if (context_.job.options.stop_at_violation) {
        context_.best_rank = std::min(context_.best_rank, rank);
      }
    }
  }

 private:
  // Deadlocks count as distinct where the machines stand elsewhere.
  Word locations(const Word* node) const {
    if (context_.format.node.symbolic()) return hash_words(context_.format.node.key(node));
    std::vector<Word> places;
    places.reserve(controls_.size());
    for (const Field& control : controls_) places.push_back(control.get(node, 0));
    return hash_words(places);
  }

  FilterContext& context_;
  const Model& model_;
  std::vector<Field> controls_;
  std::size_t deadlocks_ = 0;
};

}  // namespace

std::unique_ptr<Filter> make_violation_filter(FilterContext& context) {
  return std::make_unique<ViolationFilter>(context);
}

}  // namespace trawl
