#include "worker/filters/filter.hpp"

#include "common/errors.hpp"
#include "worker/filters/built_in.hpp"
#include "worker/reuse/steppers.hpp"
#include "worker/search/swarm.hpp"

namespace trawl {

std::map<std::string, FilterMaker> built_in_filters() {
  return {
      {"observe", make_observe_filter}, {"reach", make_reach_filter},
      {"avoid", make_avoid_filter},     {"prefer", make_prefer_filter},
      {"width", make_width_filter},     {"alternatives", make_alternatives_filter},
  };
}

std::map<std::string, FilterMaker>& filter_makers() {
  static std::map<std::string, FilterMaker> makers = built_in_filters();
  return makers;
}

std::vector<std::unique_ptr<Filter>> make_filters(FilterContext& context) {
  std::vector<std::unique_ptr<Filter>> filters;
  filters.push_back(make_violation_filter(context));
  if (context.format.has_depth()) filters.push_back(make_depth_filter(context));
  for (const FilterSpec& spec : context.job.options.filters) {
    if (spec.name == one_path_name || spec.name == swarm_name || spec.name == seeker_name) continue;
    const auto maker = filter_makers().find(spec.name);
    if (maker == filter_makers().end()) throw Failure("this program has no filter named " + spec.name);
    filters.push_back(maker->second(context, spec.arguments));
  }
  return filters;
}

}  // namespace trawl
