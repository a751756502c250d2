#include "worker/search/goal_walk.hpp"

#include <algorithm>
#include <numeric>

#include "common/node/records.hpp"
#include "partition/ownership.hpp"
#include "worker/search/plan.hpp"

namespace trawl {
namespace {

constexpr std::size_t feature_bits = std::size_t{1} << 22;
constexpr std::uint64_t symbolic_word_work = 20;
constexpr std::uint64_t inclusion_work = 3;
/// Whether one deep node lies within another can take Z3 a hundred times as long as a guard. After this much
/// work on such questions, a walk by novelty merges equal nodes only.
constexpr std::uint64_t most_z3_inclusion_work = 10'000;

}  // namespace

GoalWalk::GoalWalk(const Job& job, NodeFormat format, Stepper& stepper, const TransitionGroups& goals,
                   std::uint32_t style, std::uint64_t seed, std::span<const Word> start)
    : job_(job),
      stepper_(stepper),
      goals_(goals),
      format_{format},
      style_(style),
      random_(seed),
      stride_(style <= 2 ? 0 : 1 + random_() % 16),
      features_(style == 0 ? 0 : feature_bits),
      open_(goals.size()),
      fired_(stepper.fired().size()) {
  std::iota(open_.begin(), open_.end(), 0);
  std::ranges::fill(stepper_.fired(), 0);
  const auto covers = [this](const Word* cover, const Word* node) {
    if (style_ != 0 && z3_inclusion_work_ >= most_z3_inclusion_work) return false;
    work_ += inclusion_work * format_.node.size(node);
    return stepper_.covers(cover, node);
  };
  visited_ = format_.node.symbolic() ? make_symbolic_set(format_, covers)
                                     : make_concrete_set(format_, format_.node.fixed_words * sizeof(Word));
  if (start.empty()) return;
  begun_ = true;
  step_.children.push(0);
  step_.children.append(start);
  admit(step_.children.words(), no_visit);
}

void GoalWalk::ignore(const std::vector<bool>& goals) {
  std::erase_if(open_, [&](std::uint32_t goal) { return goals[goal]; });
}

std::uint64_t GoalWalk::z3_work() const {
  if (!format_.node.symbolic()) return 0;
  Counters counters;
  stepper_.count(counters);
  return 2'000 * counters["solver.z3_questions"] + 200'000 * counters["solver.unknown"];
}

std::span<const Word> GoalWalk::node_of(std::uint32_t visit) const {
  return format_.node.words(&arena_[visits_[visit].offset]);
}

std::vector<GoalWalk::Hit> GoalWalk::advance() {
  const std::uint64_t z3_work_before = z3_work();
  std::uint32_t visit = no_visit;
  step_.clear();
  if (std::exchange(begun_, true)) {
    visit = queue_.top().second;
    queue_.pop();
    const Parent parent{node_of(visit).data(), 0};
    stepper_.expand({&parent, 1}, step_);
  } else {
    stepper_.initial(0, step_);
  }
  work_ += (step_.children.size() + 1) * (format_.node.symbolic() ? symbolic_word_work : 1);
  for (const Finding& finding : step_.findings) {
    if (outgrows(job_.model, finding.site)) outgrown_.insert(job_.model.sites[finding.site].key);
  }
  std::vector<Hit> hits = hits_from(visit);
  const std::uint64_t z3_work_between = z3_work();
  admit(step_.children.words(), visit);
  const std::uint64_t z3_work_after = z3_work();
  z3_inclusion_work_ += z3_work_after - z3_work_between;
  work_ += z3_work_after - z3_work_before;
  return hits;
}

void GoalWalk::admit(std::span<const Word> records, std::uint32_t parent) {
  admitted_.clear();
  visited_->admit(records, admitted_);
  const Visit from = parent == no_visit ? Visit{} : visits_[parent];
  for (const Word* record : Records(format_, admitted_.fresh.words())) {
    const auto node = format_.node.words(record + 1);
    const Visit visit{arena_.size(), hash_words(node), parent, from.depth + 1,
                      is_novel(node) ? 0 : from.steps_since_novelty + 1};
    // Odd styles prefer shallow nodes among equals, for short paths; even ones deep nodes, to get far.
    constexpr std::uint64_t deepest = (1 << 24) - 1;
    const std::uint64_t depth = std::min<std::uint64_t>(visit.depth, deepest);
    const std::uint64_t place = std::uint64_t{visit.steps_since_novelty} << 40 |
                                (style_ % 2 == 1 ? depth : deepest - depth) << 16 | (random_() & 0xFFFF);
    queue_.emplace(style_ == 0 ? 0 : place, visits_.size());
    visits_.push_back(visit);
    arena_.insert(arena_.end(), node.begin(), node.end());
  }
}

bool GoalWalk::is_novel(std::span<const Word> node) {
  if (style_ == 0) return false;
  const std::span bytes = std::as_bytes(node);
  bool novel = false;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const Word partner = std::to_integer<Word>(bytes[(i + stride_) % bytes.size()]);
    const Word feature = i << 16 | partner << 8 | std::to_integer<Word>(bytes[i]);
    auto seen = features_[hash_words(&feature, 1) % feature_bits];
    novel |= !seen;
    seen = true;
  }
  return novel;
}

// A stepper also marks the transitions of outcomes that fault, which no test can take.
void GoalWalk::forget_faulted_transitions(std::uint32_t visit) {
  if (!evaluator_) evaluator_.emplace(job_.model, job_.options.merge);
  evaluator_->terms().reset();
  const Outcomes outcomes = visit == no_visit
                                ? evaluator_->run(job_.model.init, evaluator_->zero())
                                : evaluator_->run(job_.model.step, evaluator_->unpack(node_of(visit).data()));
  std::ranges::copy(fired_, stepper_.fired().begin());
  for (const Outcome& outcome : outcomes.list) {
    for (const LogEntry& entry : outcome.log) {
      if (!outcome.faulted && entry.kind == LogEntry::Kind::fired) stepper_.fired()[entry.id] = 1;
    }
  }
  work_ += symbolic_word_work * outcomes.list.size();
}

std::vector<GoalWalk::Hit> GoalWalk::hits_from(std::uint32_t visit) {
  if (std::ranges::equal(fired_, stepper_.fired())) return {};
  if (!step_.findings.empty()) forget_faulted_transitions(visit);
  std::ranges::copy(stepper_.fired(), fired_.begin());
  std::vector<Hit> hits;
  std::erase_if(open_, [&](std::uint32_t goal) {
    const bool met = std::ranges::any_of(goals_[goal], [&](TransitionId id) { return fired_[index_of(id)]; });
    if (met) hits.push_back({goal});
    return met;
  });
  for (Hit& hit : hits) {
    for (std::uint32_t at = visit; at != no_visit; at = visits_[at].parent) {
      hit.nodes.push_back(visits_[at].hash);
    }
    std::ranges::reverse(hit.nodes);
  }
  return hits;
}

}  // namespace trawl
