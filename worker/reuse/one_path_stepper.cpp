#include <algorithm>
#include <set>

#include "common/node/layout.hpp"
#include "common/node/records.hpp"
#include "worker/eval/evaluating_stepper.hpp"
#include "worker/reuse/forwarding_stepper.hpp"
#include "worker/reuse/steppers.hpp"

namespace trawl {
namespace {

// Findings and deadlocks come from the whole step, so none is made up by what is left out.
class OnePathStepper final : public ForwardingStepper {
 public:
  OnePathStepper(const Job& job, const FilterSpec& groups)
      : ForwardingStepper(make_evaluating_stepper(job.model, job.options.merge)),
        format_{node_format(job.model)},
        groups_(groups.arguments) {}

  void expand(std::span<const Parent> parents, Expansion& out) override {
    for (const Parent& parent : parents) {
      step_.clear();
      static_cast<TracingStepper&>(*inner_).expand_tracing(parent, step_, trace_);
      out.findings.insert(out.findings.end(), step_.findings.begin(), step_.findings.end());
      taken_.clear();
      auto fired = trace_.children.begin();
      for (const Word* child : Records(format_, step_.children.words())) {
        const auto [first, last] = *fired++;
        if (!is_wanted(std::span(trace_.fired).subspan(first, last - first))) continue;
        out.children.append({child, format_.size(child)});
        ++out.child_count;
      }
    }
  }

 private:
  bool is_wanted(std::span<const std::uint32_t> fired) {
    std::vector<std::int64_t> groups;
    for (const std::uint32_t transition : fired) {
      // The transitions of a claim come after the model's own.
      const std::int64_t group = transition < groups_.size() ? groups_[transition] : transition;
      if (group == explored_fully) return true;
      groups.push_back(group);
    }
    return groups.empty() || taken_.insert(std::move(groups)).second;
  }

  RecordFormat format_;
  const std::vector<std::int64_t>& groups_;
  Expansion step_;
  StepTrace trace_;
  std::set<std::vector<std::int64_t>> taken_;
};

}  // namespace

std::unique_ptr<Stepper> make_one_path_stepper(const Job& job, const FilterSpec& groups) {
  return std::make_unique<OnePathStepper>(job, groups);
}

}  // namespace trawl
