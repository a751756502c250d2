#pragma once

#include "common/model/builder.hpp"

namespace trawl::sequence {
struct Diagram;
}
namespace trawl::lsc {
struct Charts;
}

namespace trawl::against {

// A monitor follows one copy of its scenario, and guesses the event at which that starts. Copies do not
// affect each other, so all are covered. It never blocks the model, whose `else` and priorities would notice.

/// The condition that a stretch of the run has matched `diagram`, which is expanded: to its end, or to one
/// of its forbidden marks if it has any.
ExprId watch_diagram(Builder& builder, const sequence::Diagram& diagram,
                     const std::vector<std::string>& defines);

struct ChartState {
  /// Of an existential chart: it has happened. Of a universal one: the copy is at a hot cut.
  ExprId condition = none<ExprId>;
  /// Of a universal chart: its prechart has happened.
  ExprId activated = none<ExprId>;
};

/// A violation of the chart faults at a `claim` site.
ChartState watch_chart(Builder& builder, const lsc::Charts& charts, std::size_t chart);

}  // namespace trawl::against
