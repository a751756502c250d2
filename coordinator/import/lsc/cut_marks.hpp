#pragma once

#include <string_view>

namespace trawl::lsc {

// A violation leaves its cut in the trace, as transitions of no machine: one for each enabled element, and
// then one for the cause. The `source` of each is the number of the chart, and its `target` that of the
// element. Prohibitions are numbered after the elements.

inline constexpr std::string_view cut_mark = "cut of ";
inline constexpr std::string_view cause_mark = "violation: ";
/// Before the text of a message, in the step that takes it as an input.
inline constexpr std::string_view input_mark = "input: ";
/// Before the name of an existential chart, in the step that completes it.
inline constexpr std::string_view happened_mark = "completes ";

}  // namespace trawl::lsc
