#pragma once

#include "worker/filters/filter.hpp"

namespace trawl {

std::unique_ptr<Filter> make_violation_filter(FilterContext& context);
std::unique_ptr<Filter> make_depth_filter(FilterContext& context);
std::unique_ptr<Filter> make_width_filter(FilterContext& context, const std::vector<std::int64_t>& arguments);
std::unique_ptr<Filter> make_observe_filter(FilterContext& context,
                                            const std::vector<std::int64_t>& arguments);
std::unique_ptr<Filter> make_reach_filter(FilterContext& context, const std::vector<std::int64_t>& arguments);
std::unique_ptr<Filter> make_avoid_filter(FilterContext& context, const std::vector<std::int64_t>& arguments);
std::unique_ptr<Filter> make_prefer_filter(FilterContext& context,
                                           const std::vector<std::int64_t>& arguments);
std::unique_ptr<Filter> make_alternatives_filter(FilterContext& context,
                                                 const std::vector<std::int64_t>& arguments);

/// Those above that have names, by them.
std::map<std::string, FilterMaker> built_in_filters();

}  // namespace trawl
