#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "coordinator/import/statechart/queue.hpp"

namespace trawl::statechart {

/// The timers of all charts. Time passes only until the first of them is due.
class Timers {
 public:
  struct Timer {
    std::size_t chart = 0;
    VarId running;
    /// `none` if the delay is opaque: then it may be due at any time.
    VarId clock = none<VarId>;
    ExprId due = none<ExprId>;
    /// Holds the delay, if that is no constant.
    VarId deadline = none<VarId>;
    /// Of a delayed send: its place among those of its chart that are pending, from 1 for the oldest.
    VarId rank = none<VarId>;
    /// Of a send whose id is generated: that id has not been replaced by a later one.
    VarId latest = none<VarId>;
    /// What a delayed message carries.
    std::vector<VarId> values;
    /// Makes the step that it causes.
    std::function<StmtId()> expiry;
  };

  explicit Timers(Emitter& out) : out_(out) {}

  Timer& add(std::size_t chart, const std::string& name, std::optional<ExprId> delay);
  StmtId start(const Timer& timer, std::optional<ExprId> delay);
  StmtId stop(const Timer& timer);

  /// Sends later, by `deliver`, which is given the values as they are now. Earlier sends from the same place
  /// may still be pending. `id` is for `cancel`; one in brackets names where a new id is stored each time.
  StmtId send_later(std::size_t chart, const std::string& name, const std::string& id,
                    std::optional<ExprId> delay, const std::vector<ExprId>& values,
                    const std::function<StmtId(const std::vector<ExprId>&)>& deliver);
  StmtId cancel(std::size_t chart, const std::string& id);
  StmtId cancel_all(std::size_t chart);

  // These come after all timers are added.
  /// An unknown delay, which is zero unless `idle`.
  StmtId pass_time(ExprId idle);
  /// Closes the gaps between ranks, so that equal orders are equal states.
  StmtId renumber();
  /// A chart takes none while its entry in `busy` holds. Its sends that are due together keep their order.
  StmtId expiries(const std::vector<ExprId>& busy);
  ExprId none_due();
  /// How many delayed sends are pending besides one from each place.
  ExprId surplus();
  void conclude();

 private:
  using Group = std::pair<std::size_t, std::optional<std::string>>;
  StmtId for_members(std::map<Group, RoutineId>& routines, const Group& group, const char* verb);
  StmtId take_rank(Timer& timer);
  StmtId take_id(Timer& timer, const std::string& id);
  StmtId renumber(std::size_t chart, VarId count);
  ExprId is_early(const Timer& timer);

  Emitter& out_;
  std::deque<Timer> timers_;
  std::map<std::string, int> namesakes_;
  std::vector<ExprId> surpluses_;
  std::multimap<Group, const Timer*> members_;
  std::map<Group, RoutineId> stoppers_;
  std::map<Group, RoutineId> replacers_;
  /// By chart: the highest rank.
  std::map<std::size_t, VarId> last_ranks_;
};

}  // namespace trawl::statechart
