#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "coordinator/import/statechart/timers.hpp"

namespace trawl::statechart {

bool matches(const System& system, const Trigger& trigger, const Message& message);

/// Carries what the charts send to their queues, or to the environment.
class Post {
 public:
  Post(Emitter& out, Data& data, Timers& timers);

  /// The step in which a chart takes a message that has not been queued.
  std::function<StmtId(std::size_t chart, const Message&)> take;

  Queue& internal_queue(std::size_t chart) { return internal_[chart]; }
  Queue& event_queue(std::size_t chart) { return events_[chart]; }

  /// Empty if it is not known who receives it. An empty value or delay is opaque.
  std::optional<StmtId> send(std::size_t chart, const Action& action,
                             const std::vector<std::optional<Value>>& values, std::optional<ExprId> delay);
  /// Notes that `chart` takes the message from its event queue.
  StmtId receipt(std::size_t chart, const Message& message);
  /// An input or output of `chart`.
  StmtId exchange(EventKind kind, std::size_t chart, const std::string& name, std::vector<ExprId> values,
                  std::vector<EnumId> enumerations);

  /// The declared parameters of a message to or from `chart`.
  [[nodiscard]] const std::vector<Datum>& parameters(std::size_t chart, const Message& message) const;
  /// Whether the environment can send to that port.
  [[nodiscard]] bool is_open(std::size_t chart, const std::string& port) const;
  [[nodiscard]] bool handles(std::size_t chart, const Message& message) const;

 private:
  struct Destination {
    /// Empty for the environment.
    std::optional<std::size_t> chart;
    Message message;
  };
  struct Parcel {
    std::size_t sender;
    Position position;
    bool internal;
    std::vector<std::string> labels;
    std::vector<Type::Kind> kinds;
  };
  [[nodiscard]] std::vector<Destination> through(std::size_t chart, const std::string& link,
                                                 const std::string& signal) const;
  [[nodiscard]] std::optional<std::vector<Destination>> destinations(std::size_t chart,
                                                                     const Action& action) const;
  StmtId deliver(const Parcel& parcel, const Destination& to, const std::vector<ExprId>& values,
                 bool at_once);
  StmtId pack(const Parcel& parcel, const Destination& to, const std::vector<ExprId>& values,
              Payload& payload);
  StmtId transfer(EventKind kind, std::size_t actor, std::size_t receiver, const Message& message,
                  std::vector<ExprId> values, std::vector<EnumId> enumerations);
  StmtId observed(Event event, std::vector<ExprId> values);

  Emitter& out_;
  Data& data_;
  Timers& timers_;
  std::deque<Queue> internal_;
  std::deque<Queue> events_;
  /// By chart: its triggers with different texts.
  std::vector<std::map<std::string, const Trigger*>> triggers_;
  EnumId chart_names_;
  std::map<std::tuple<EventKind, std::string, MachineId, std::vector<EnumId>>, EventId> known_events_;
};

}  // namespace trawl::statechart
