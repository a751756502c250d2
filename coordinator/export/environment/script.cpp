#include "coordinator/export/environment/script.hpp"

#include <fmt/core.h>

#include "coordinator/import/protocol/arguments.hpp"
#include "coordinator/import/protocol/environment.hpp"

namespace trawl::protocol {
namespace {

using Kind = Script::Kind;

class Scripter {
 public:
  explicit Scripter(const Sources& sources) : sources_(sources) {}

  Script write(const Term& term, const Actions& follow, bool may_end) {
    if (term.kind == Term::Kind::event) return {term.action.emits ? Kind::emit : Kind::await, term.action};
    if (term.is_plain_call() && term.parts[0]->action.emits) return {Kind::call, term.parts[0]->action};
    if (term.is_sequence() || term.parts.empty()) return sequence(term, follow, may_end);
    Script script{.kind = Kind::fork, .may_end = may_end};
    for (const TermPtr& part : term.parts) {
      script.parts.push_back(
          write(*part, term.kind == Term::Kind::repeat ? united(follow, term.first) : follow, may_end));
    }
    if (term.kind == Term::Kind::parallel) return script;

    Decision decision{term, {}, follow, may_end};
    for (const TermPtr& part : term.parts) decision.ways.push_back(part->first);
    if (term.nullable) decision.ways.push_back(follow);
    const bool reacts = has_direction(decision.deciding(), false);
    if (reacts && decision.is_ambiguous()) {
      sources_.fail(term.position,
                    "a driver cannot tell from the next event which way the component takes here; factor "
                    "out what the ways begin with");
    }
    if (term.kind == Term::Kind::or_parallel)
      return reacts ? any_that_come(term, std::move(script), follow) : some(script);
    script.kind = term.kind == Term::Kind::repeat ? Kind::loop : Kind::choice;
    script.may_end &= term.nullable;
    if (!reacts) return script;
    script.signs = std::move(decision.ways);
    if (script.kind == Kind::choice && term.nullable) script.parts.emplace_back();
    return script;
  }

 private:
  Script sequence(const Term& term, Actions follow, bool may_end) {
    Script script;
    script.parts.resize(term.parts.size());
    for (std::size_t i = term.parts.size(); i-- > 0;) {
      const Term& part = *term.parts[i];
      script.parts[i] = write(part, follow, may_end);
      follow = part.nullable ? united(std::move(follow), part.first) : part.first;
      may_end &= part.nullable;
    }
    std::erase_if(script.parts,
                  [](const Script& part) { return part.kind == Kind::sequence && part.parts.empty(); });
    return script;
  }

  /// `||` as the driver's choice: some operand is the first that takes part, and each later one may.
  static Script some(const Script& fork) {
    Script choice{Kind::choice};
    for (auto first = fork.parts.begin(); first != fork.parts.end(); ++first) {
      Script threads{.kind = Kind::fork, .parts = {*first}, .may_end = fork.may_end};
      for (auto later = first + 1; later != fork.parts.end(); ++later)
        threads.parts.push_back({.kind = Kind::choice, .parts = {*later, {}}});
      choice.parts.push_back(threads.parts.size() == 1 ? *first : threads);
    }
    return choice;
  }

  /// `||` as the component's choice: each thread waits for its operand, or for what follows them all.
  static Script any_that_come(const Term& term, Script fork, const Actions& follow) {
    for (std::size_t i = 0; i < fork.parts.size(); ++i) {
      Actions others = follow;
      std::erase_if(others, [&](const Action& action) { return term.parts[i]->first.contains(action); });
      fork.parts[i] = {.kind = Kind::choice,
                       .parts = {fork.parts[i], {}},
                       .signs = {term.parts[i]->first, others},
                       .may_end = fork.may_end};
    }
    return fork;
  }

  const Sources& sources_;
};

}  // namespace

Script script_of(const Driver& driver) {
  if (hides_reactions(inverted(driver.component.frame))) {
    driver.sources.fail(
        driver.component.frame->position,
        "a driver must pick its branch in advance, but here the component may answer one call in "
        "the ways of several branches; factor out what the branches begin with");
  }
  return Scripter(driver.sources).write(*driver.environment, {}, true);
}

std::vector<Literal> Driver::values(const Action& action, std::size_t index) const {
  const Signature& signature = signatures.at(action.method);
  const Parameter& parameter = signature.of(action)[index];
  std::vector<Literal> members = arguments_for(sources, component.values, action, parameter);
  if (members.empty()) {
    sources.fail(signature.position,
                 fmt::format("a driver needs a value set of {} for {}; with an implementation, 'trawl "
                             "env --format values' suggests one",
                             name_of(parameter.type), action.method));
  }
  return members;
}

void Listing::line(std::string_view text) {
  text_.append(text.empty() ? 0 : 2 * depth_, ' ').append(text) += '\n';
}

void Listing::open(std::string_view text) {
  line(text);
  ++depth_;
}

void Listing::close(std::string_view text) {
  --depth_;
  line(text);
}

}  // namespace trawl::protocol
