#include "coordinator/import/protocol/environment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace trawl::protocol {
namespace {

using Kind = Term::Kind;
using Visitor = std::function<void(const Term&, const Actions& follow, bool may_end)>;

/// Visits each part with what can follow it. The operands of `|` do not follow each other.
void walk(const Term& term, const Actions& follow, bool may_end, const Visitor& visit) {
  visit(term, follow, may_end);
  if (term.kind == Kind::repeat) return walk(*term.parts[0], united(follow, term.first), may_end, visit);
  Actions next = follow;
  for (auto part = term.parts.rbegin(); part != term.parts.rend(); ++part) {
    walk(**part, next, may_end, visit);
    if (!term.is_sequence()) continue;
    next = (*part)->nullable ? united(std::move(next), (*part)->first) : (*part)->first;
    may_end &= (*part)->nullable;
  }
}

const Action& first_with(const Actions& actions, bool emits) {
  return *std::ranges::find(actions, emits, &Action::emits);
}

void refuse_if_mixed(const Sources& sources, const Decision& decision) {
  const Actions deciding = decision.deciding();
  if (!has_direction(deciding, true) || !has_direction(deciding, false)) return;
  const std::string own = first_with(deciding, true).event();
  const std::string callers = first_with(deciding, false).event();
  const bool component_repeats =
      decision.term.kind == Kind::repeat && has_direction(decision.term.first, true);
  sources.fail(
      decision.term.position,
      component_repeats
          ? fmt::format("no environment for the form '!a* ; ?b': it cannot know when the repetition of {} is "
                        "over and it may emit {}; let the component announce the end, as in '!a* ; !b'",
                        own, callers)
          : fmt::format(
                "no environment for the form '?a + !b': it cannot know how long to wait for {} before "
                "it emits {}",
                own, callers));
}

bool operands_overlap(const Term& term) {
  std::size_t sum = 0;
  for (const TermPtr& part : term.parts) sum += part->alphabet.size();
  return sum > term.alphabet.size();
}

/// Whether some emitted action is written twice, with reactions of the component that may differ.
bool has_unlike_reactions(const Term& environment) {
  // A call with nothing but stubs in it is named by its text. Any other reaction is like no other.
  using Reaction = std::pair<std::string, const Term*>;
  std::map<const Term*, std::string> contained;
  std::map<Action, Reaction> reactions;
  bool unlike = false;
  walk(environment, {}, true, [&](const Term& term, const Actions& follow, bool) {
    const bool reacts = has_direction(follow, false);
    if (term.kind == Kind::call && !reacts && term.parts[0]->action.emits) {
      const auto is_own_call = [](const Action& action) { return action.emits && !action.response; };
      if (std::ranges::none_of(term.parts[1]->alphabet, is_own_call))
        contained[term.parts[0].get()] = text_of(term);
    }
    if (term.kind != Kind::event || !term.action.emits) return;
    Reaction reaction{"", reacts ? &term : nullptr};
    if (contained.contains(&term)) reaction = {contained[&term], nullptr};
    unlike |= reactions.try_emplace(term.action, reaction).first->second != reaction;
  });
  return unlike;
}

}  // namespace

Actions Decision::deciding() const {
  Actions all;
  for (const Actions& way : ways) all.insert(way.begin(), way.end());
  return all;
}

bool Decision::is_ambiguous() const {
  std::size_t sum = 0;
  for (const Actions& way : ways) sum += way.size();
  return sum > deciding().size();
}

void for_each_decision(const Term& term, const std::function<void(const Decision&)>& visit) {
  walk(term, {}, true, [&](const Term& part, const Actions& follow, bool may_end) {
    if (part.kind != Kind::alternative && part.kind != Kind::or_parallel && part.kind != Kind::repeat) return;
    Decision decision{part, {}, follow, may_end};
    for (const TermPtr& way : part.parts) decision.ways.push_back(way->first);
    if (part.nullable || part.kind == Kind::or_parallel) decision.ways.push_back(follow);
    visit(decision);
  });
}

TermPtr full_environment(const Sources& sources, const TermPtr& frame) {
  for_each_decision(*frame, [&](const Decision& decision) { refuse_if_mixed(sources, decision); });
  return inverted(frame);
}

bool hides_reactions(const TermPtr& environment) {
  if (!has_unlike_reactions(*environment)) return false;
  bool hides = false;
  walk(*environment, {}, true, [&](const Term& term, const Actions&, bool) {
    hides |= term.is_parallel() && operands_overlap(term);
  });
  // In `(a || b)*` it is open which round an event belongs to, but never which place in the text.
  std::set<const Term*> rounds;
  for_each_decision(*environment, [&](Decision decision) {
    if (decision.term.kind == Kind::repeat) rounds.insert(decision.term.parts[0].get());
    if (decision.term.kind == Kind::or_parallel && rounds.contains(&decision.term)) decision.ways.pop_back();
    hides |= decision.is_ambiguous();
  });
  return hides;
}

}  // namespace trawl::protocol
