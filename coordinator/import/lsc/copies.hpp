#pragma once

#include "coordinator/import/lsc/stage.hpp"

namespace trawl::lsc {

/// The live copies of one chart. Each holds a cut, a set of instances for each index, and its variables.
class Copies {
 public:
  Copies(const Stage& stage, std::size_t chart);

  /// Starts, advances, ends or violates copies by the event in the registers. A skip if the chart ignores it.
  StmtId react(std::size_t message, Phase phase);
  /// Evaluates the conditions and assignments that are enabled, until there are none.
  StmtId settle();

  /// Runs the event of a main chart, which is in the registers.
  using Performer = std::function<StmtId(const Element&)>;
  /// An outcome for each event that a main chart can make next.
  StmtId play(const Performer& perform);
  /// Violates the chart if a cut is hot.
  StmtId demand_rest();

  /// These hold between events.
  ExprId can_play() { return b_.load(can_play_); }
  ExprId some_hot() { return b_.load(some_hot_); }
  ExprId alive() { return slots_.some(); }
  /// Whether some copy is past the prechart, of a chart that has one.
  ExprId activated() { return slots_.some(locations_[0], static_cast<std::int64_t>(chart_.main)); }
  ExprId happened() { return b_.load(happened_); }

 private:
  // copies.cpp: the copy at the cursor.
  ExprId value(const Expression& expression);
  ExprId stands(std::size_t lifeline, Op op, std::size_t element);
  ExprId enabled(std::size_t element);
  /// Whether the message of a receive has been sent, and not received.
  ExprId under_way(std::size_t receive);
  ExprId demands(std::size_t element);
  ExprId hot();
  StmtId move(const std::vector<std::size_t>& lifelines, std::size_t target);
  StmtId leave(std::size_t block);
  StmtId bind(std::size_t local, ExprId value);
  StmtId violate(std::size_t culprit, Position position, const std::string& message);
  StmtId fire(const Element& element, const std::string& text, bool written = true);
  [[nodiscard]] bool varies(const Expression& argument) const;

  // copies_react.cpp
  StmtId spawn(const std::vector<std::size_t>& starters);
  StmtId spread();
  StmtId split_for(const std::vector<const Arrow*>& arrows);
  ExprId matches(const Arrow& arrow);
  ExprId matches(std::size_t element);
  ExprId same_instances(const Arrow& arrow);
  ExprId same_argument(const Arrow& arrow, std::size_t place);
  StmtId advance(std::size_t element);
  StmtId break_order(const std::vector<std::size_t>& elements);
  StmtId forbid(std::size_t prohibition, StmtId otherwise);

  // copies_play.cpp
  [[nodiscard]] bool waits(std::size_t element) const;
  [[nodiscard]] bool playable(std::size_t element) const;
  StmtId evaluate(std::size_t element);
  StmtId decide(std::size_t condition);
  StmtId store(const Element& assignment);
  StmtId close(std::size_t join);
  StmtId summarise();
  StmtId load_event(std::size_t element);
  StmtId in_range(ExprId value, const Type& type, const Expression& written);

  const Stage& stage_;
  Builder& b_;
  std::size_t number_;
  const Chart& chart_;
  Slots slots_;
  std::vector<VarId> locations_;
  std::vector<VarId> sets_;
  std::vector<VarId> values_;
  std::vector<VarId> bound_;
  /// By receive and place: an argument as it was sent, where its expression may have changed since.
  std::map<std::pair<std::size_t, std::size_t>, VarId> carried_;
  VarId can_play_;
  VarId some_hot_;
  VarId happened_;
  ExprId hot_ = none<ExprId>;
  StmtId show_cut_ = none<StmtId>;
  StmtId spread_ = none<StmtId>;
  StmtId settle_ = none<StmtId>;
};

/// "send car -> handler: departReq".
std::string event_text(const Element& element);

}  // namespace trawl::lsc
