#include "coordinator/import/against/tap.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/analysis/steps.hpp"
#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "coordinator/import/against/listen.hpp"
#include "coordinator/import/doubts.hpp"

namespace trawl::against {
namespace {

constexpr std::uint32_t most_in_flight = 16;

bool is_linked(EventKind kind) { return kind == EventKind::send || kind == EventKind::receive; }
bool overlap(Range a, Range b) { return a.low <= b.high && b.low <= a.high; }

}  // namespace

std::optional<std::int64_t> value_named(const Model& model, EnumId enumeration, const std::string& name) {
  if (enumeration == none<EnumId>) return std::nullopt;
  std::optional<std::int64_t> alike;
  for (const auto& [value, own] : model.enumerations[enumeration].names) {
    if (own == name) return value;
    if (is_alike(own, name)) alike = value;
  }
  return alike;
}

void require_time(const Model& model, Position constraint) {
  if (std::ranges::count(model.stmts, StmtKind::elapse, &Stmt::kind) == 0)
    model.sources.fail(constraint, "this speaks of time, and no time passes in the model");
}

Tap::Tap(Builder& builder, std::vector<Drawn> drawn)
    : b_(builder),
      drawn_(std::move(drawn)),
      routes_(drawn_.size()),
      lost_(add_mark(builder.model(), "lost track", Role::internal)) {
  Model& model = builder.model();
  std::vector<StmtId> observes = reachable_statements(model, {model.init, model.step});
  std::erase_if(observes, [&](StmtId id) { return model.stmts[id].kind != StmtKind::observe; });
  std::ranges::sort(observes);
  for (std::size_t number = 0; number < drawn_.size(); ++number) {
    Drawn& message = drawn_[number];
    // A machine without events of its own, such as a diagram's actor, is seen only as the environment.
    for (Part* part : {&message.from, &message.to}) {
      const auto is_own = [&](const Event& event) { return part->instance_of(event.machine).has_value(); };
      if (std::ranges::none_of(model.events, is_own)) *part = {};
    }
    for (const StmtId observe : observes) {
      if (const std::optional<End> end = end_at(observe, message.name)) routes_[number].ends.push_back(*end);
    }
    add_deaf_ends(observes, message.to, routes_[number]);
    survey(message, routes_[number]);
    if (routes_[number].seen) continue;
    model.warnings.push_back(model.sources.diagnostic(
        message.position, "warning",
        fmt::format("the model has no message '{}' between these lifelines", message.name)));
  }
}

std::size_t Tap::End::first_argument() const { return (is_linked(kind) ? 1 : 0) + (tag ? 1 : 0); }

std::optional<Tap::End> Tap::end_at(StmtId observe, const std::string& name) {
  const Stmt& stmt = b_.model().stmts[observe];
  const Event& event = b_.model().events[EventId{stmt.id}];
  if (event.kind == EventKind::print) return std::nullopt;
  End end{observe, event.machine, event.kind};
  const std::size_t first = is_linked(event.kind) ? 1 : 0;
  if (first == 1) end.links = b_.bounds().range(stmt.exprs[0]);
  if (first < event.enumerations.size() && first < stmt.exprs.size())
    end.tag = value_named(b_.model(), event.enumerations[first], name);
  if (end.tag)
    return b_.bounds().range(stmt.exprs[first]).contains(*end.tag) ? std::optional(end) : std::nullopt;
  return is_alike(event.name, name) || event.name.ends_with('.' + name) ? std::optional(end) : std::nullopt;
}

// A message that its receiver never takes is sent all the same.
void Tap::add_deaf_ends(const std::vector<StmtId>& observes, const Part& receiver, Route& route) {
  const auto receives = [&](const End& end) {
    return end.kind == EventKind::receive && receiver.instance_of(end.machine);
  };
  if (std::ranges::any_of(route.ends, receives)) return;
  for (const StmtId observe : observes) {
    const Stmt& stmt = b_.model().stmts[observe];
    const Event& event = b_.model().events[EventId{stmt.id}];
    End end{.observe = observe, .machine = event.machine, .kind = event.kind, .deaf = true};
    if (!receives(end)) continue;
    end.links = b_.bounds().range(stmt.exprs[0]);
    route.ends.push_back(end);
  }
}

void Tap::survey(const Drawn& drawn, Route& route) {
  const auto plays = [](const End& end, EventKind kind, const Part& part) {
    return end.kind == kind && part.instance_of(end.machine).has_value();
  };
  if (drawn.from.is_environment() || drawn.to.is_environment()) {
    std::erase_if(route.ends, [&](const End& end) {
      return !plays(end, EventKind::input, drawn.to) && !plays(end, EventKind::output, drawn.from);
    });
    route.seen = !route.ends.empty();
    return;
  }
  std::erase_if(route.ends, [](const End& end) { return !is_linked(end.kind); });
  // Nobody is taken to talk to itself, unless that is drawn.
  const auto shares = [&](EventKind kind, const Part& part, const Part& opposite) {
    return std::ranges::any_of(route.ends, [&](const End& own) {
      return plays(own, kind, part) && std::ranges::any_of(route.ends, [&](const End& other) {
               const bool apart = part.instance_of(other.machine) != part.instance_of(own.machine);
               const bool partner = opposite.instances() == 1 && opposite.instance_of(other.machine);
               return other.kind == kind && apart && !partner && overlap(own.links, other.links);
             });
    });
  };
  route.several_readers = shares(EventKind::receive, drawn.to, drawn.from);
  route.seen = std::ranges::any_of(route.ends, [&](const End& send) {
    return plays(send, EventKind::send, drawn.from) &&
           std::ranges::any_of(route.ends, [&](const End& receive) {
             return plays(receive, EventKind::receive, drawn.to) && overlap(send.links, receive.links);
           });
  });
  if (!route.seen) return;
  add_columns(drawn, route);
  if (!route.arguments.empty() || shares(EventKind::send, drawn.from, drawn.to)) add_queue(drawn, route);
}

// If a receive lacks arguments, one for each that all the sender's sends have, and of one sort.
void Tap::add_columns(const Drawn& drawn, Route& route) {
  Model& model = b_.model();
  const auto count = [&](const End& end) {
    return model.stmts[end.observe].exprs.size() - end.first_argument();
  };
  const bool lacks = std::ranges::any_of(route.ends, [&](const End& end) {
    return end.kind == EventKind::receive && !end.deaf && count(end) < drawn.arguments;
  });
  for (std::size_t i = 0; lacks && i < drawn.arguments; ++i) {
    std::optional<Variable> taken;
    for (const End& end : route.ends) {
      if (end.kind != EventKind::send || !drawn.from.instance_of(end.machine)) continue;
      if (count(end) <= i) return;
      const std::size_t place = end.first_argument() + i;
      const ExprId value = model.stmts[end.observe].exprs[place];
      const std::vector<EnumId>& shown = model.events[EventId{model.stmts[end.observe].id}].enumerations;
      if (!taken)
        taken = {.name = "argument", .sort = b_.sort(value), .range = {0, 0}, .role = Role::scratch};
      if (taken->sort != b_.sort(value)) return;
      taken->range = taken->range.join(b_.bounds().range(value));
      if (place < shown.size()) taken->enumeration = shown[place];
    }
    if (!taken) return;
    const VarId cells = model.variables.add({.name = "argument in flight[]",
                                             .sort = taken->sort,
                                             .range = taken->range,
                                             .dimensions = {most_in_flight},
                                             .role = Role::internal});
    route.arguments.push_back({cells, model.variables.add(*taken), taken->enumeration});
  }
}

void Tap::add_queue(const Drawn& drawn, Route& route) {
  Model& model = b_.model();
  Range links{0, 0};
  for (const End& end : route.ends) links = links.join(end.links);
  const Range senders{0, static_cast<std::int64_t>(drawn.from.instances()) + 1};
  route.links = model.variables.add(
      {.name = "link in flight[]", .range = links, .dimensions = {most_in_flight}, .role = Role::internal});
  route.senders = model.variables.add({.name = "sender in flight[]",
                                       .range = senders,
                                       .dimensions = {most_in_flight},
                                       .role = Role::internal});
  route.sender = model.variables.add({.name = "sender", .range = senders, .role = Role::scratch});
  if (std::ranges::count(routes_, none<VarId>, &Route::senders) + 1 == std::ssize(routes_))
    add_doubt(model, "the scenario lost track of the messages in flight", is_lost());
}

StmtId Tap::remember(const Route& route, ExprId link, std::size_t instance,
                     const std::vector<ExprId>& arguments) {
  StmtId rest = b_.assign(lost_, b_.boolean(true));
  for (std::uint32_t i = most_in_flight; i-- > 0;) {
    const ExprId at = b_.constant(i);
    std::vector<StmtId> put{
        b_.assign(route.links, at, link),
        b_.assign(route.senders, at, b_.constant(static_cast<std::int64_t>(instance) + 1))};
    for (std::size_t k = 0; k < std::min(arguments.size(), route.arguments.size()); ++k)
      put.push_back(b_.assign(route.arguments[k].cells, at, arguments[k]));
    rest = b_.branch(b_.load(route.senders, at), rest, b_.sequence(put));
  }
  return rest;
}

StmtId Tap::recall(const Route& route, ExprId link) {
  const ExprId zero = b_.constant(0);
  std::vector<StmtId> steps{b_.assign(route.sender, zero)};
  for (std::uint32_t i = 0; i < most_in_flight; ++i) {
    const ExprId at = b_.constant(i);
    const ExprId found = b_.load(route.sender);
    const ExprId oldest = b_.all({b_.negation(found), b_.binary(Op::equal, b_.load(route.links, at), link)});
    const auto move_up = [&](VarId column) {
      return i + 1 < most_in_flight ? b_.assign(column, at, b_.load(column, b_.constant(i + 1)))
                                    : clear(b_, column, i);
    };
    std::vector<StmtId> take{b_.assign(route.sender, b_.load(route.senders, at))};
    std::vector<StmtId> close_up{move_up(route.links), move_up(route.senders)};
    for (const Column& column : route.arguments) {
      take.push_back(b_.assign(column.taken, b_.load(column.cells, at)));
      close_up.push_back(move_up(column.cells));
    }
    steps.push_back(b_.branch(oldest, b_.sequence(take), b_.skip()));
    steps.push_back(b_.branch(found, b_.sequence(close_up), b_.skip()));
  }
  return b_.sequence(steps);
}

ExprId Tap::uses_link(const Route& route, EventKind kind, const Part& part, std::size_t instance,
                      ExprId link) {
  std::set<ExprId> ways;
  for (const End& end : route.ends) {
    if (end.kind != kind || part.instance_of(end.machine) != instance) continue;
    ways.insert(b_.all({b_.binary(Op::less_equal, b_.constant(end.links.low), link),
                        b_.binary(Op::less_equal, link, b_.constant(end.links.high))}));
  }
  return b_.any({ways.begin(), ways.end()});
}

// Gives what must run before the sightings are tested.
StmtId Tap::sight(std::size_t number, const End& end, const std::vector<ExprId>& values,
                  std::vector<Sighting>& sightings) {
  const Drawn& drawn = drawn_[number];
  const Route& route = routes_[number];
  const std::size_t first = end.first_argument();
  const ExprId named =
      end.tag ? b_.binary(Op::equal, values[first - 1], b_.constant(*end.tag)) : b_.boolean(true);
  std::vector<EnumId> enumerations =
      b_.model().events[EventId{b_.model().stmts[end.observe].id}].enumerations;
  enumerations.resize(values.size(), none<EnumId>);
  enumerations.erase(enumerations.begin(), enumerations.begin() + static_cast<std::ptrdiff_t>(first));
  std::vector<ExprId> arguments(values.begin() + static_cast<std::ptrdiff_t>(first), values.end());
  for (std::size_t i = arguments.size(); end.kind == EventKind::receive && i < route.arguments.size(); ++i) {
    arguments.push_back(b_.load(route.arguments[i].taken));
    enumerations.push_back(route.arguments[i].enumeration);
  }
  const auto add = [&](bool sends, bool receives, std::size_t sender, std::size_t receiver,
                       ExprId condition) {
    condition = b_.all({named, condition});
    if (b_.constant_value(condition) == 0) return;
    sightings.push_back({number, sends, receives, sender, receiver, condition, arguments, enumerations});
  };
  const std::optional<std::size_t> sender = drawn.from.instance_of(end.machine);
  const std::optional<std::size_t> receiver = drawn.to.instance_of(end.machine);
  if (!is_linked(end.kind)) {
    add(true, true, sender.value_or(0), receiver.value_or(0), b_.boolean(true));
    return b_.skip();
  }
  const ExprId link = values[0];
  const bool traced = route.senders != none<VarId>;
  if (end.kind == EventKind::send) {
    std::vector<ExprId> heard;
    for (std::size_t other = 0; other < drawn.to.instances(); ++other) {
      heard.push_back(uses_link(route, EventKind::receive, drawn.to, other, link));
      if (sender && !route.several_readers) add(true, false, *sender, other, heard.back());
    }
    if (!traced) return b_.skip();
    return b_.branch(b_.all({named, b_.any(heard)}),
                     remember(route, link, sender.value_or(drawn.from.instances()),
                              sender ? arguments : std::vector<ExprId>{}),
                     b_.skip());
  }
  for (std::size_t other = 0; receiver && other < drawn.from.instances(); ++other) {
    add(route.several_readers, true, other, *receiver,
        traced
            ? b_.binary(Op::equal, b_.load(route.sender), b_.constant(static_cast<std::int64_t>(other) + 1))
            : uses_link(route, EventKind::send, drawn.from, other, link));
  }
  return traced ? b_.branch(named, recall(route, link), b_.skip()) : b_.skip();
}

void Tap::install(const std::function<StmtId(const std::vector<Sighting>&)>& react) {
  std::map<StmtId, std::vector<std::pair<std::size_t, const End*>>> ends;
  for (std::size_t number = 0; number < routes_.size(); ++number) {
    for (const End& end : routes_[number].ends) {
      if (!end.deaf) ends[end.observe].emplace_back(number, &end);
    }
  }
  std::vector<StmtId> observes;
  observes.reserve(ends.size());
  for (const auto& [observe, own] : ends) observes.push_back(observe);
  listen(
      b_, observes,
      [&](StmtId observe, const std::vector<ExprId>& values) {
        std::vector<Sighting> sightings;
        std::vector<StmtId> steps;
        for (const auto& [number, end] : ends.at(observe))
          steps.push_back(sight(number, *end, values, sightings));
        if (!sightings.empty()) steps.push_back(b_.branch(is_lost(), b_.skip(), react(sightings)));
        return b_.sequence(steps);
      },
      lost_);
}

}  // namespace trawl::against
