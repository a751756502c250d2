#include "worker/search/goal_seeker.hpp"

#include "common/node/layout.hpp"
#include "common/node/records.hpp"
#include "partition/ownership.hpp"
#include "worker/search/goal_walk.hpp"
#include "worker/search/plan.hpp"

namespace trawl {
namespace {

class GoalSeeker final : public Scout {
 public:
  GoalSeeker(const Job& job, const StepperFactory& steppers, std::uint32_t lane, std::uint32_t lanes)
      : job_(job),
        steppers_(steppers),
        format_(node_format(job.model)),
        walks_(job.options.filters.at(0).arguments.at(0)),
        most_work_(job.options.filters[0].arguments.at(1)),
        jumps_(job.options.filters[0].arguments.at(2) != 0),
        number_(lane),
        lanes_(lanes) {}

  Outcome advance(Results& results) override {
    if (number_ >= walks_) return Outcome::given_up;
    if (!stepper_) begin();
    if (walk_ ? walk_on(results) : jumper_ && jump_on(results)) return Outcome::going;
    walk_.reset();
    jumper_.reset();
    stepper_.reset();
    number_ += lanes_;
    return Outcome::going;
  }

  [[nodiscard]] std::size_t memory_bytes() const override {
    if (jumper_) return jumper_->memory_bytes();
    return walk_ ? walk_->states() * (8 + 2 * format_.fixed_words) * sizeof(Word) : 0;
  }

 private:
  // A stepper of its own, so that what a solver has learnt from one walk cannot sway the next.
  void begin() {
    stepper_ = steppers_.make();
    const std::uint64_t seed = (job_.options.seed << 24) + number_;
    if (!jumps_ || number_ % 2 == 0) {
      walk_.emplace(job_, format_, *stepper_, job_.options.until_covered, jumps_ ? number_ / 2 : number_,
                    seed);
    } else if (!job_.options.jump.milestones.empty()) {
      jumper_ = make_jumper(job_, *stepper_, seed);
      jumped_ = {};
    }
  }

  bool walk_on(Results& results) {
    const std::uint64_t before = walk_->states();
    for (const GoalWalk::Hit& hit : walk_->advance()) offer(hit, results);
    ++results.expanded;
    results.states += walk_->states() - before;
    if (!walk_->finished() && walk_->work() < most_work_ && walk_->outgrown().empty()) return true;
    for (const std::uint32_t key : walk_->outgrown()) note_outgrown(key, results);
    results.counters[finished_walks_counter] += walk_->finished();
    return false;
  }

  bool jump_on(Results& results) {
    // Each waypoint may take a search of its own.
    const std::uint64_t most_edges = most_work_ * job_.options.jump.milestones.size() /
                                     (format_.symbolic() ? 100 : 4 + format_.fixed_words);
    if (jumper_->advance(jumped_) == Outcome::going && jumped_.edges < most_edges) return true;
    results.states += jumped_.states;
    results.expanded += jumped_.expanded;
    for (const auto& [subject, witness] : jumped_.witnesses) {
      if (subject.kind == Subject::Kind::site && outgrows(job_.model, SiteId{subject.id})) {
        note_outgrown(job_.model.sites[SiteId{subject.id}].key, results);
      }
      if (subject.kind != Subject::Kind::milestones) continue;
      GoalWalk::Hit hit{static_cast<std::uint32_t>(job_.options.until_covered.size() - 1)};
      for (const Word* node : Records(RecordFormat{format_, 0}, std::span(witness.tail))) {
        hit.nodes.push_back(hash_words(format_.words(node)));
      }
      hit.nodes.pop_back();
      offer(hit, results);
    }
    return false;
  }

  // Not as a witness, which would end the other walks wherever they happened to be.
  static void note_outgrown(std::uint32_t key, Results& results) {
    ++results.counters[std::string(outgrown_counter) + std::to_string(key)];
  }

  void offer(const GoalWalk::Hit& hit, Results& results) const {
    Witness witness{.rank = hit.nodes.size() * walks_ + number_};
    witness.tail = hit.nodes;
    results.offer({Subject::Kind::predicate, hit.goal}, std::move(witness));
  }

  const Job& job_;
  const StepperFactory& steppers_;
  NodeFormat format_;
  std::uint64_t walks_;
  std::uint64_t most_work_;
  bool jumps_;
  std::uint32_t number_;
  std::uint32_t lanes_;
  std::unique_ptr<Stepper> stepper_;
  std::optional<GoalWalk> walk_;
  std::unique_ptr<Scout> jumper_;
  Results jumped_;
};

}  // namespace

std::unique_ptr<Scout> make_goal_seeker(const Job& job, const StepperFactory& steppers, std::uint32_t lane,
                                        std::uint32_t lanes) {
  return std::make_unique<GoalSeeker>(job, steppers, lane, lanes);
}

}  // namespace trawl
