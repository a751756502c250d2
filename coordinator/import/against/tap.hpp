#pragma once

#include <functional>

#include "common/model/builder.hpp"
#include "coordinator/import/against/cast.hpp"

namespace trawl::against {

/// A kind of message that a scenario draws.
struct Drawn {
  std::string name;
  Part from;
  Part to;
  Position position;
  /// How many of its values the scenario looks at.
  std::size_t arguments = 0;
};

/// One way in which an event of the model is an event of a drawn message.
struct Sighting {
  std::size_t drawn = 0;
  bool sends = false;
  bool receives = false;
  /// Instances of the two parts.
  std::size_t sender = 0;
  std::size_t receiver = 0;
  ExprId condition = none<ExprId>;
  /// The message's arguments, and how each is shown.
  std::vector<ExprId> values;
  std::vector<EnumId> enumerations;
};

/// Finds the events of a model that a scenario speaks of, and lets a monitor react to them.
///
/// An event knows its machine and its link, but not its partner. That is the machine at the link's other end.
/// Where several write to a link, the tap keeps the senders of its messages in order, and likewise their
/// values where a receive shows none. Where several read it, a message has no receiver until it is taken, and
/// counts as sent then.
class Tap {
 public:
  /// Links are told apart best once the model's ranges are narrowed. Warns of what the model never sends.
  Tap(Builder& builder, std::vector<Drawn> drawn);

  [[nodiscard]] bool sees(std::size_t drawn) const { return routes_[drawn].seen; }

  /// True once an event was missed. Nothing is sighted from then on, and nothing is proved.
  ExprId is_lost() { return b_.load(lost_); }

  /// `react` gets the sightings of one event, and gives a statement that never fails.
  void install(const std::function<StmtId(const std::vector<Sighting>&)>& react);

 private:
  /// An `observe` statement that may carry the name of a drawn message.
  struct End {
    StmtId observe = none<StmtId>;
    MachineId machine = none<MachineId>;
    EventKind kind = EventKind::send;
    Range links;
    /// If the name is that of its first value: the number that it stands for.
    std::optional<std::int64_t> tag;
    /// It takes other messages, and only tells which links its machine reads.
    bool deaf = false;

    /// Where the message's arguments start among the event's values.
    [[nodiscard]] std::size_t first_argument() const;
  };
  /// An argument of the messages in flight, and of the one that is taken.
  struct Column {
    VarId cells = none<VarId>;
    VarId taken = none<VarId>;
    EnumId enumeration = none<EnumId>;
  };
  struct Route {
    std::vector<End> ends;
    bool seen = false;
    bool several_readers = false;
    /// With several writers: the links and the senders of the messages in flight, oldest first. An entry
    /// holds one more than the instance, or than the number of instances for another machine.
    VarId links = none<VarId>;
    VarId senders = none<VarId>;
    VarId sender = none<VarId>;
    std::vector<Column> arguments;
  };

  std::optional<End> end_at(StmtId observe, const std::string& name);
  void add_deaf_ends(const std::vector<StmtId>& observes, const Part& receiver, Route& route);
  void survey(const Drawn& drawn, Route& route);
  void add_columns(const Drawn& drawn, Route& route);
  void add_queue(const Drawn& drawn, Route& route);
  StmtId remember(const Route& route, ExprId link, std::size_t instance,
                  const std::vector<ExprId>& arguments);
  StmtId recall(const Route& route, ExprId link);
  ExprId uses_link(const Route& route, EventKind kind, const Part& part, std::size_t instance, ExprId link);
  StmtId sight(std::size_t number, const End& end, const std::vector<ExprId>& values,
               std::vector<Sighting>& sightings);

  Builder& b_;
  std::vector<Drawn> drawn_;
  std::vector<Route> routes_;
  VarId lost_;
};

/// The number that `enumeration` calls `name`.
std::optional<std::int64_t> value_named(const Model& model, EnumId enumeration, const std::string& name);

/// Throws InputError unless time passes in the model.
void require_time(const Model& model, Position constraint);

}  // namespace trawl::against
