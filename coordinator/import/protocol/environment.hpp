#pragma once

#include <functional>

#include "coordinator/import/protocol/term.hpp"

namespace trawl::protocol {

/// A place where a protocol can go on in more than one way: `+`, `||` or `*`.
struct Decision {
  const Term& term;
  /// The actions that each way can begin with. They come from what follows the term where a way is empty.
  std::vector<Actions> ways;
  /// The actions that can follow the term, and whether the protocol can end there instead.
  const Actions& follow;
  bool may_end;

  [[nodiscard]] Actions deciding() const;
  /// Whether two ways can begin alike.
  [[nodiscard]] bool is_ambiguous() const;
};

/// Calls `visit` on each decision of `term`, outer ones first.
void for_each_decision(const Term& term, const std::function<void(const Decision&)>& visit);

/// The inverse of `frame`. Throws InputError if both sides could make one of its decisions, as in `?a + !b`
/// and `!a* ; ?b`: a caller could not know how long to wait.
TermPtr full_environment(const Sources& sources, const TermPtr& frame);

/// Whether the events so far can leave open which of several reactions the component may show. Then an
/// environment that picks one way in advance would refuse what the frame allows.
bool hides_reactions(const TermPtr& environment);

struct Shrunk;
using ShrunkPtr = std::shared_ptr<const Shrunk>;

/// The alternatives of a shrunk environment, numbered from 0 and never listed: there may be millions.
struct Shrunk {
  /// With no parts, the only alternative. Otherwise its kind says how the parts combine, and its traces hold
  /// those of every alternative.
  TermPtr term;
  std::vector<ShrunkPtr> parts;
  /// Under `+`, the number of each part's first alternative. Elsewhere, alternative k takes alternative
  /// `k / steps[i] % parts[i]->count` of part i.
  std::vector<std::uint64_t> steps;
  std::uint64_t count = 1;

  [[nodiscard]] TermPtr alternative(std::uint64_t number) const;
};

/// Past this many, a sequence pairs the alternatives of its parts as `|` does, instead of multiplying them.
inline constexpr std::uint64_t max_alternatives = 1'000'000'000'000;

/// The four transformations of Parizek and Plasil (2007), applied to the decisions that the environment
/// makes.
ShrunkPtr shrink(const TermPtr& environment);

}  // namespace trawl::protocol
