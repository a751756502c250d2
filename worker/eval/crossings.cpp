#include "worker/eval/crossings.hpp"

#include <set>

namespace trawl {
namespace {

/// About 100 MB. Later contexts are not remembered, which costs only time.
constexpr std::size_t max_seen = 2'000'000;

}  // namespace

void Crossings::begin_step() {
  if (seen_.empty()) return;
  seen_ = decltype(seen_)();
  path_.clear();
}

Crossings::Visit Crossings::visit(const LoopWatch::Call& call, bool can_merge) {
  for (; !path_.empty() && path_.back().count >= call.count; path_.pop_back()) *path_.back().on_path = false;
  // Paths multiply only at choices, so the stretches between them need no watching.
  const bool has_chosen = call.count <= last_count_ || call.forks != last_forks_;
  last_count_ = call.count;
  last_forks_ = call.forks;
  if (!has_chosen || !can_merge) return Visit::first;

  const Digest here = digest(call);
  if (const auto known = seen_.find(here); known != seen_.end()) {
    return known->second ? Visit::circle : Visit::again;
  }
  if (seen_.size() < max_seen) path_.push_back({call.count, &seen_.emplace(here, true).first->second});
  return Visit::first;
}

// Findings are reported when their path ends, so a path that carries other ones must go on.
Crossings::Digest Crossings::digest(const LoopWatch::Call& call) const {
  Digest digest{1, 2};
  const auto add = [&](std::uint64_t word) {
    digest.first = (digest.first ^ digest.first >> 32 ^ word) * 0x9E3779B97F4A7C15;
    digest.second = ((digest.second ^ digest.second >> 29) + word) * 0xBF58476D1CE4E5B9;
  };
  add(reinterpret_cast<std::uintptr_t>(call.place.first));
  add(call.place.second);
  for (const Value value : store_.cells) add(value.hash());
  std::set<std::uint32_t> sites;
  for (const Note& note : store_.log) {
    if (note.kind == LogEntry::Kind::finding) sites.insert(note.id);
  }
  for (const std::uint32_t site : sites) add(site);
  return digest;
}

}  // namespace trawl
