#include "coordinator/import/protocol/composition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>

#include "coordinator/import/protocol/dispatch.hpp"
#include "coordinator/import/protocol/follower.hpp"

namespace trawl::protocol {
namespace {

/// Equal for protocols that differ only in the order of the operands of `+`, `|` and `||`.
std::string sorted_text(const Term& term) {
  if (term.parts.empty()) return text_of(term);
  std::vector<std::string> parts;
  parts.reserve(term.parts.size());
  for (const TermPtr& part : term.parts) parts.push_back(sorted_text(*part));
  if (!term.is_sequence()) std::ranges::sort(parts);
  return fmt::format("{}({})", static_cast<int>(term.kind), fmt::join(parts, " "));
}

/// An error leads to a halted state, which counts as a way to stop: what can only end in one does not
/// diverge.
class Consent {
 public:
  Consent(const Composition& composition, Model& model)
      : composition_(composition),
        model_(model),
        build_(model),
        halted_(add_flag(model, "halted")),
        links_(model.enumerations.add({})) {
    for (const Party& party : composition.parties) {
      followers_.emplace_back(build_, party.name,
                              shape_of(model.sources, party.protocol, composition.flat_states));
    }
  }

  void lower() {
    std::vector<StmtId> starts;
    std::vector<StmtId> moves;
    std::vector<StmtId> complaints;
    std::vector<ExprId> finals;
    for (std::size_t party = 0; party < followers_.size(); ++party) {
      Follower& follower = followers_[party];
      starts.push_back(follower.start());
      finals.push_back(follower.is_final());
      std::vector<StmtId> waits;
      for (const Action& action : follower.alphabet()) {
        const auto bound = composition_.partners.find({party, action.method});
        if (bound == composition_.partners.end()) {
          moves.push_back(follower.advance(action));
        } else if (action.emits) {
          moves.push_back(emission(follower, action, bound->second));
        } else {
          waits.push_back(complaint(follower, action));
        }
      }
      if (waits.empty()) continue;
      const StmtId unfinished = build_.assume(build_.negation(follower.is_final()));
      complaints.push_back(build_.sequence({unfinished, first_of(build_, waits)}));
    }
    const ExprId halted = build_.load(halted_);
    model_.init = build_.sequence(starts);
    model_.step = build_.sequence({build_.assume(build_.negation(halted)),
                                   build_.or_else(dispatch(build_, moves), first_of(build_, complaints))});
    require_stopping(build_, build_.any({halted, build_.all(finals)}),
                     composition_.parties[0].protocol->position,
                     "divergence: events can go on, but the protocols can never all finish");
  }

 private:
  StmtId halt() { return build_.assign(halted_, build_.boolean(true)); }

  StmtId note(EventKind kind, const Follower& follower, const Action& action, std::int64_t link) {
    const EventId event = model_.events.add({kind, action.event(), follower.machine(), {links_}});
    return build_.observe(event, {build_.constant(link)});
  }

  StmtId emission(Follower& emitter, const Action& action, const std::vector<End>& partners) {
    auto& links = model_.enumerations[links_].names;
    const std::int64_t link = links.emplace(std::ssize(links), action.event()).first->first;
    std::vector<StmtId> receptions;
    std::vector<std::string> names;
    for (const End& partner : partners) {
      Follower& acceptor = followers_[partner.party];
      const Action accepted{partner.method, action.response, false};
      if (!acceptor.alphabet().contains(accepted)) continue;
      names.push_back(acceptor.name());
      receptions.push_back(
          build_.sequence({acceptor.advance(accepted), note(EventKind::receive, acceptor, accepted, link)}));
    }
    const std::string cause = names.empty() ? "nobody ever accepts"
                                            : fmt::format("{} cannot accept now", fmt::join(names, " and "));
    const StmtId refusal = emitter.report(
        action, SiteKind::bad_activity,
        fmt::format("bad activity: {} emits {}, which {}", emitter.name(), action.event(), cause));
    return build_.sequence({emitter.advance(action), note(EventKind::send, emitter, action, link),
                            build_.or_else(build_.choice(receptions), build_.sequence({refusal, halt()}))});
  }

  StmtId complaint(Follower& waiting, const Action& action) {
    const std::string message =
        fmt::format("no activity: nobody can emit, and {} has not finished: it could accept {}",
                    waiting.name(), action.event());
    return build_.sequence(
        {waiting.advance_quietly(action), waiting.report(action, SiteKind::no_activity, message), halt()});
  }

  const Composition& composition_;
  Model& model_;
  Builder build_;
  VarId halted_;
  EnumId links_;
  std::deque<Follower> followers_;
};

}  // namespace

StmtId first_of(Builder& builder, const std::vector<StmtId>& statements) {
  if (statements.size() <= 1) return builder.choice(statements);
  const auto middle = statements.begin() + std::ssize(statements) / 2;
  const StmtId earlier = first_of(builder, {statements.begin(), middle});
  return builder.or_else(earlier, first_of(builder, {middle, statements.end()}));
}

VarId add_flag(Model& model, std::string name) {
  return model.variables.add(
      {.name = std::move(name), .sort = Sort::boolean, .range = {0, 1}, .role = Role::internal});
}

void require_stopping(Builder& builder, ExprId stopped, Position position, const std::string& message) {
  Model& model = builder.model();
  builder.at(position);
  model.agenda.divergence = builder.site(SiteKind::divergence, message);
  model.agenda.running = model.predicates.add({"not finished", builder.negation(stopped)});
  model.agenda.stopped = model.predicates.add({"finished", stopped});
}

Composition bound_by_names(std::vector<Party> parties) {
  Composition composition{std::move(parties)};
  std::map<std::string, std::set<std::size_t>> users;
  for (std::size_t party = 0; party < composition.parties.size(); ++party) {
    for (const Action& action : composition.parties[party].protocol->alphabet)
      users[action.method].insert(party);
  }
  for (const auto& [method, group] : users) {
    for (const std::size_t party : group) {
      std::vector<End>& partners = composition.partners[{party, method}];
      for (const std::size_t other : group) {
        if (other != party) partners.push_back({other, method});
      }
    }
  }
  return composition;
}

void lower_composition(const Composition& composition, Model& model) { Consent(composition, model).lower(); }

void lower_difference(const Party& first, const Party& second, Model& model, std::uint64_t flat_states) {
  Builder build(model);
  // The words of a wide parallel part are far too many to try, and mostly both files have it alike.
  if (sorted_text(*first.protocol) == sorted_text(*second.protocol)) {
    model.init = build.skip();
    model.step = build.fail();
    return;
  }
  struct Side {
    Follower follower;
    /// The word so far begins none of its traces.
    VarId lost;
  };
  std::deque<Side> sides;
  std::vector<ExprId> complete;
  for (const Party* party : {&first, &second}) {
    sides.push_back({{build, party->name, shape_of(model.sources, party->protocol, flat_states)},
                     add_flag(model, "lost")});
    complete.push_back(
        build.all({build.negation(build.load(sides.back().lost)), sides.back().follower.is_final()}));
  }
  std::vector<StmtId> checks;
  for (const std::size_t side : {0, 1}) {
    const Party& own = side == 0 ? first : second;
    build.at(own.protocol->position);
    const SiteId site =
        build.site(SiteKind::assertion, fmt::format("only {} has this trace", own.name), side);
    checks.push_back(build.check(build.any({build.negation(complete[side]), complete[1 - side]}), site));
  }
  // The first side leads wherever it can take the action, and the second elsewhere.
  std::array<std::vector<StmtId>, 2> moves;
  for (const Action& action : united(first.protocol->alphabet, second.protocol->alphabet)) {
    const StmtId note = build.observe(model.events.add({.name = action.text()}), {});
    for (const std::size_t side : {0, 1}) {
      auto& [other, lost] = sides[1 - side];
      const StmtId loss = build.sequence({other.reset(), build.assign(lost, build.boolean(true))});
      const StmtId following = side == 0 ? build.or_else(other.advance(action), loss)
                                         : build.probe(other.advance(action), build.fail(), loss);
      moves[side].push_back(build.sequence({sides[side].follower.advance(action),
                                            build.branch(build.load(lost), build.skip(), following), note}));
    }
  }
  const auto led_by = [&](std::size_t side) {
    return build.branch(build.load(sides[side].lost), build.fail(), dispatch(build, moves[side]));
  };
  model.init = build.sequence({sides[0].follower.start(), sides[1].follower.start(), build.sequence(checks)});
  model.step = build.sequence({build.choice({led_by(0), led_by(1)}), build.sequence(checks)});
}

}  // namespace trawl::protocol
