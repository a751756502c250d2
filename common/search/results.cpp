#include "common/search/results.hpp"

#include <algorithm>
#include <iterator>

namespace trawl {

bool Results::wants(const Subject& subject, std::uint64_t rank) const {
  if (const auto found = witnesses.find(subject); found != witnesses.end()) return rank < found->second.rank;
  const auto first = witnesses.lower_bound({subject.kind, subject.id, 0});
  const auto last = witnesses.upper_bound({subject.kind, subject.id, UINT64_MAX});
  return static_cast<std::size_t>(std::distance(first, last)) < max_deadlock_variants;
}

void Results::offer(const Subject& subject, Witness witness) {
  if (wants(subject, witness.rank)) witnesses[subject] = std::move(witness);
}

void Results::merge(const Results& other) {
  states += other.states;
  edges += other.edges;
  expanded += other.expanded;
  per_depth.resize(std::max(per_depth.size(), other.per_depth.size()));
  for (std::size_t i = 0; i < other.per_depth.size(); ++i) per_depth[i] += other.per_depth[i];
  fired.resize(std::max(fired.size(), other.fired.size()));
  for (std::size_t i = 0; i < other.fired.size(); ++i) fired[i] |= other.fired[i];
  for (const auto& [name, count] : other.counters) counters[name] += count;
  for (const auto& [subject, witness] : other.witnesses) offer(subject, witness);
}

}  // namespace trawl
