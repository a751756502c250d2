#include <algorithm>

#include "coordinator/import/protocol/environment.hpp"

namespace trawl::protocol {
namespace {

using Kind = Term::Kind;
using Parts = std::vector<ShrunkPtr>;

/// Rules 1 and 4 copy their operands. A part that would grow past this many events stays as it is.
constexpr std::uint64_t max_copied_events = 20'000;

ShrunkPtr whole(TermPtr term) { return std::make_shared<const Shrunk>(Shrunk{.term = std::move(term)}); }

/// Rule 2 for a sequence, rule 3 for a parallel composition, and the union for `+`.
ShrunkPtr joined(Kind kind, Parts parts, Position position) {
  if (parts.size() == 1) return parts[0];
  Terms terms;
  std::uint64_t sum = 0;
  std::uint64_t most = 1;
  double product = 1;
  for (const ShrunkPtr& part : parts) {
    terms.push_back(part->term);
    sum += part->count;
    most = std::max(most, part->count);
    product *= static_cast<double>(part->count);
  }
  if (kind != Kind::alternative && most == 1) return whole(combine(kind, terms, position));

  // `combine` would flatten the parts, and could even drop the operator.
  Term outline = *combine(kind, terms, position);
  outline.kind = kind;
  outline.parts = std::move(terms);
  Shrunk result{std::make_shared<const Term>(std::move(outline)), std::move(parts), {}, most};
  result.steps.assign(result.parts.size(), 1);
  if (kind == Kind::alternative) {
    result.count = sum;
    for (std::size_t i = result.parts.size(); i-- > 0;) result.steps[i] = sum -= result.parts[i]->count;
  } else if (kind != Kind::parallel && product <= max_alternatives) {
    result.count = 1;
    for (std::size_t i = result.parts.size(); i-- > 0; result.count *= result.parts[i]->count)
      result.steps[i] = result.count;
  }
  return std::make_shared<const Shrunk>(std::move(result));
}

class Shrinker {
 public:
  explicit Shrinker(const Term& environment) {
    for_each_decision(environment, [&](const Decision& decision) {
      if (!has_direction(decision.deciding(), false)) return;
      components_decisions_.insert(&decision.term);
      if (decision.is_ambiguous()) ambiguous_.insert(&decision.term);
    });
  }

  ShrunkPtr shrink(const TermPtr& term) {
    if (term->parts.empty() || components_decisions_.contains(term.get())) return whole(term);
    Parts parts;
    std::uint64_t size = 0;
    for (const TermPtr& part : term->parts) size += parts.emplace_back(shrink(part))->term->size;
    const Position at = term->position;
    const bool copies = term->kind == Kind::repeat || term->is_parallel();
    if (copies && size * (parts.size() + 1) > max_copied_events) return whole(term);
    switch (term->kind) {
      case Kind::repeat:
        return joined(Kind::alternative,
                      {whole(null_term(at)), joined(Kind::sequence, {parts[0], parts[0]}, at)}, at);
      case Kind::parallel: return parallel(*term, parts);
      case Kind::or_parallel:
        parts.push_back(parallel(*term, parts));
        return joined(Kind::alternative, std::move(parts), at);
      default: return joined(term->kind, std::move(parts), at);
    }
  }

 private:
  [[nodiscard]] bool is_ambiguous(const Term& term) const {
    return ambiguous_.contains(&term) ||
           std::ranges::any_of(term.parts, [&](const TermPtr& part) { return is_ambiguous(*part); });
  }

  /// Whether the component decides, at its end, if `term` goes on.
  [[nodiscard]] bool may_trail(const Term& term) const {
    if (components_decisions_.contains(&term) && (term.nullable || term.kind == Kind::or_parallel))
      return true;
    for (auto part = term.parts.rbegin(); part != term.parts.rend(); ++part) {
      if (may_trail(**part)) return true;
      if (term.is_sequence() && !(*part)->nullable) break;
    }
    return false;
  }

  // Rule 4 puts operands in order, which only works for those that the environment starts and sees end.
  ShrunkPtr parallel(const Term& term, const Parts& operands) const {
    Parts ordered;
    Parts beside;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Term& operand = *term.parts[i];
      (has_direction(operand.first, false) || may_trail(operand) || is_ambiguous(operand) ? beside : ordered)
          .push_back(operands[i]);
    }
    if (ordered.size() < 3) return joined(Kind::parallel, operands, term.position);
    Parts alternatives;
    for (auto left = ordered.begin(); left + 1 != ordered.end(); ++left) {
      Parts sequence{joined(Kind::parallel, {left, left + 2}, term.position)};
      sequence.insert(sequence.end(), ordered.begin(), left);
      sequence.insert(sequence.end(), left + 2, ordered.end());
      alternatives.push_back(joined(Kind::sequence, std::move(sequence), term.position));
    }
    beside.insert(beside.begin(), joined(Kind::alternative, std::move(alternatives), term.position));
    return joined(Kind::parallel, std::move(beside), term.position);
  }

  std::set<const Term*> components_decisions_;
  /// Those of them that the next event does not reveal.
  std::set<const Term*> ambiguous_;
};

}  // namespace

TermPtr Shrunk::alternative(std::uint64_t number) const {
  if (parts.empty()) return term;
  if (term->kind == Kind::alternative) {
    const std::size_t i = std::ranges::upper_bound(steps, number) - steps.begin() - 1;
    return parts[i]->alternative(number - steps[i]);
  }
  Terms chosen;
  for (std::size_t i = 0; i < parts.size(); ++i)
    chosen.push_back(parts[i]->alternative(number / steps[i] % parts[i]->count));
  return combine(term->kind, chosen, term->position);
}

ShrunkPtr shrink(const TermPtr& environment) {
  return hides_reactions(environment) ? whole(environment) : Shrinker(*environment).shrink(environment);
}

}  // namespace trawl::protocol
