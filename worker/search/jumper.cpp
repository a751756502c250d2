#include <algorithm>
#include <random>
#include <unordered_set>

#include "common/node/layout.hpp"
#include "common/node/records.hpp"
#include "partition/ownership.hpp"
#include "worker/search/scout.hpp"

namespace trawl {
namespace {

/// Hit-or-Jump (Cavalli et al. 1999). Each round explores breadth-first to a small height. It then starts
/// again from the nodes that passed the most milestones (a hit), or if none passed a new one from random ends
/// (a jump). Ends that earlier rounds have not seen come first, and a dead end goes back to the start.
class Jumper final : public Scout {
 public:
  Jumper(const Job& job, Stepper& stepper, std::uint64_t seed)
      : options_(job.options.jump), stepper_(stepper), format_(node_format(job.model)), random_(seed) {}

  Outcome advance(Results& results) override {
    if (next_ == round_.size() || round_.size() > max_round_nodes) {
      if (trials_ > options_.trials) return Outcome::given_up;
      start_round(results);
    } else if (const Visit& visit = *round_[next_++]; visit.height < options_.height) {
      const Parent parent{visit.node.data(), 0};
      step_.clear();
      stepper_.expand({&parent, 1}, step_);
      ++results.expanded;
      results.edges += step_.child_count;
      add_children(std::shared_ptr(round_[next_ - 1]), results);
    }
    if (!arrived_) return Outcome::going;
    results.offer({Subject::Kind::milestones}, witness(arrived_.get()));
    return Outcome::found;
  }

  [[nodiscard]] std::size_t memory_bytes() const override {
    return (round_.size() + seen_.size()) * sizeof(Visit);
  }

 private:
  static constexpr std::size_t max_round_nodes = 20'000;
  static constexpr std::size_t max_remembered = 2'000'000;

  struct Visit {
    std::vector<Word> node;
    std::shared_ptr<Visit> parent;
    std::uint32_t height = 0;
    std::size_t milestones = 0;
    bool novel = false;

    // A long chain would overflow the stack if each visit released its parent.
    ~Visit() {
      while (parent && parent.use_count() == 1) parent = std::exchange(parent->parent, nullptr);
    }
  };

  static Witness witness(const Visit* last) {
    std::vector<const Visit*> path;
    for (; last != nullptr; last = last->parent.get()) path.push_back(last);
    Witness found{.rank = path.size()};
    for (auto visit = path.rbegin(); visit != path.rend(); ++visit) {
      found.tail.insert(found.tail.end(), (*visit)->node.begin(), (*visit)->node.end());
    }
    return found;
  }

  void add_children(const std::shared_ptr<Visit>& parent, Results& results) {
    for (const Finding& finding : step_.findings) {
      const Subject subject{Subject::Kind::site, index_of(finding.site)};
      if (!results.witnesses.contains(subject)) results.offer(subject, witness(parent.get()));
    }
    for (const Word* record : Records(RecordFormat{format_}, step_.children.words())) {
      const auto node = format_.words(record + 1);
      const Word hash = hash_words(node);
      if (!in_round_.insert(hash).second) continue;
      auto visit = std::make_shared<Visit>();
      visit->node.assign(node.begin(), node.end());
      visit->parent = parent;
      visit->height = parent ? parent->height + 1 : 0;
      visit->milestones = std::ranges::count_if(options_.milestones, [&](PredicateId milestone) {
        return stepper_.satisfies(milestone, node.data());
      });
      visit->novel = seen_.insert(hash).second;
      ++results.states;
      if (!arrived_ && visit->milestones == options_.milestones.size()) arrived_ = visit;
      round_.push_back(std::move(visit));
    }
  }

  void start_round(Results& results) {
    std::vector<std::shared_ptr<Visit>> ends = std::exchange(round_, {});
    std::erase_if(ends, [](const auto& visit) { return visit->height == 0; });
    std::ranges::shuffle(ends, random_);
    // After a hit the nearest nodes are kept, so that the path wanders no more than it must.
    const auto merit = [&](const std::shared_ptr<Visit>& visit) {
      const std::int64_t height = visit->height;
      const bool hit = visit->milestones > start_milestones_;
      return std::tuple(visit->milestones, hit || visit->novel, hit ? -height : height);
    };
    std::ranges::stable_sort(ends, std::greater{}, merit);
    ends.resize(std::min<std::size_t>(ends.size(), options_.width));

    start_milestones_ = ends.empty() ? 0 : ends.front()->milestones;
    trials_ = start_milestones_ > best_milestones_ ? 0 : trials_ + 1;
    best_milestones_ = std::max(best_milestones_, start_milestones_);
    // Milestones can be passed on a way from which the next is out of reach.
    stale_rounds_ = !ends.empty() && std::get<1>(merit(ends.front())) ? 0 : stale_rounds_ + 1;
    constexpr std::uint32_t patience = 8;
    next_ = 0;
    in_round_.clear();
    if (seen_.size() > max_remembered) seen_.clear();
    if (ends.empty() || stale_rounds_ > patience) {
      stale_rounds_ = start_milestones_ = 0;
      seen_.clear();
      step_.clear();
      stepper_.initial(0, step_);
      return add_children(nullptr, results);
    }
    for (const auto& visit : ends) {
      visit->height = 0;
      in_round_.insert(hash_words(visit->node));
    }
    round_ = std::move(ends);
  }

  const JumpOptions& options_;
  Stepper& stepper_;
  NodeFormat format_;
  std::mt19937_64 random_;
  Expansion step_;
  std::vector<std::shared_ptr<Visit>> round_;
  std::size_t next_ = 0;
  std::unordered_set<Word> in_round_;
  std::unordered_set<Word> seen_;
  std::shared_ptr<Visit> arrived_;
  std::size_t start_milestones_ = 0;
  std::size_t best_milestones_ = 0;
  std::uint32_t trials_ = 0;
  std::uint32_t stale_rounds_ = 0;
};

}  // namespace

std::unique_ptr<Scout> make_jumper(const Job& job, Stepper& stepper, std::uint64_t seed) {
  return std::make_unique<Jumper>(job, stepper, seed);
}

}  // namespace trawl
