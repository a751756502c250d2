#pragma once

#include <deque>

#include "coordinator/import/lsc/copies.hpp"

namespace trawl::lsc {

/// The live copies of all charts, as part of a model. It follows whatever events it is given: those of
/// play-out, or those of another model. The builder and the charts must outlive it.
class Watch {
 public:
  Watch(Builder& builder, const Charts& charts, Setup setup);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  [[nodiscard]] const Stage& stage() const { return stage_; }
  [[nodiscard]] const Zones& zones() const { return stage_.zones; }

  /// Gives the shared variables their first values.
  StmtId init();
  /// Puts an event into the registers: a set for each of the message's dimensions, and its arguments.
  StmtId load(std::size_t message, const std::vector<ExprId>& sets, const std::vector<ExprId>& arguments);
  /// Lets every chart react to the event in the registers, at the time in `Stage::now`, and then settle.
  /// The phase of a synchronous message is `both`, and that of any other is not.
  StmtId perform(std::size_t message, Phase phase);
  StmtId perform(std::size_t message, Phase phase, const std::vector<ExprId>& sets,
                 const std::vector<ExprId>& arguments) {
    return stage_.b.sequence({load(message, sets, arguments), perform(message, phase)});
  }

  /// As in `Copies`, for all charts.
  StmtId play(const Copies::Performer& performer);
  StmtId demand_rest();
  ExprId can_play();
  ExprId hot();
  ExprId alive();
  ExprId activated(std::size_t chart) { return copies_[chart].activated(); }
  ExprId happened(std::size_t chart) { return copies_[chart].happened(); }

 private:
  template <class Part>
  auto of_all(Part part) {
    std::vector<std::invoke_result_t<Part, Copies&>> parts;
    parts.reserve(copies_.size());
    for (Copies& copies : copies_) parts.push_back(std::invoke(part, copies));
    return parts;
  }

  Stage stage_;
  std::deque<Copies> copies_;
  /// For each message, the charts that mention it.
  std::vector<std::set<std::size_t>> readers_;
  std::map<std::pair<std::size_t, Phase>, StmtId> performed_;
};

}  // namespace trawl::lsc
