#include "worker/trace/outline.hpp"

#include <algorithm>
#include <set>

#include "common/errors.hpp"
#include "common/node/layout.hpp"
#include "worker/eval/evaluating_stepper.hpp"
#include "worker/trace/executor.hpp"

namespace trawl {
namespace {

class Outliner {
 public:
  explicit Outliner(const Job& job)
      : job_(&job), format_(node_format(job.model)), executor_(job.model, job.options.merge) {}

  Trace outline(const NodePath& path, const Subject& subject) {
    for (const std::vector<Word>& node : path.nodes) go_to(node);
    if (subject.kind == Subject::Kind::cycle) {
      go_to(path.nodes.at(path.cycle_start));
      trace_.target.kind = Target::Kind::cycle;
      trace_.cycle_start = path.cycle_start + 1;
    } else if (subject.kind == Subject::Kind::predicate) {
      trace_.target = {.kind = Target::Kind::condition, .predicate = PredicateId{subject.id}};
    } else if (subject.kind == Subject::Kind::obligation) {
      trace_.target = {.kind = Target::Kind::condition,
                       .predicate = job_->options.obligations[subject.id].when};
      const Agenda& agenda = job_->model.agenda;
      if (trace_.target.predicate == agenda.running &&
          job_->model.sites[agenda.divergence].kind == SiteKind::divergence) {
        go_round();
      }
    } else if (subject.kind == Subject::Kind::milestones) {
      trace_.target = {.kind = Target::Kind::condition, .predicate = job_->options.jump.milestones.back()};
    } else if (subject.kind == Subject::Kind::site) {
      trace_.target = {.kind = Target::Kind::site, .sites = {SiteId{subject.id}}};
      go_to_site();
    }
    return std::move(trace_);
  }

 private:
  void go_to(const std::vector<Word>& node) {
    const std::vector<Outcome> outcomes = executor_.run(trace_.moves.size(), context_).list;
    for (const bool by_cover : {false, true}) {
      for (std::size_t i = 0; i < outcomes.size(); ++i) {
        if (outcomes[i].faulted) continue;
        const std::vector<Word> child = executor_.evaluator().pack(outcomes[i].context);
        if (by_cover ? !covers(node, child) : child != node) continue;
        trace_.moves.push_back(executor_.move_to(outcomes, i));
        context_ = executor_.evaluator().unpack(node.data());
        return;
      }
    }
    throw Failure("internal error: the evaluator cannot take step " + std::to_string(trace_.moves.size()) +
                  " of a path that the search found");
  }

  /// Shows what is left to a state that can never reach its goal: some steps, until one leads back.
  void go_round() {
    constexpr std::size_t most_steps = 100;
    std::set<std::vector<Word>> seen{executor_.evaluator().pack(context_)};
    for (bool is_new = true; is_new && seen.size() < most_steps;) {
      const std::vector<Outcome> outcomes = executor_.run(trace_.moves.size(), context_).list;
      const auto next = std::ranges::find(outcomes, false, &Outcome::faulted);
      if (next == outcomes.end()) return;
      const std::vector<Word> node = executor_.evaluator().pack(next->context);
      go_to(node);
      is_new = seen.insert(node).second;
    }
  }

  /// A deadlock or an endless step needs no further move.
  void go_to_site() {
    const std::vector<Outcome> outcomes = executor_.run(trace_.moves.size(), context_).list;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      if (finding_at(outcomes[i], trace_.target.sites) == nullptr) continue;
      return trace_.moves.push_back(executor_.move_to(outcomes, i));
    }
  }

  bool covers(const std::vector<Word>& cover, const std::vector<Word>& node) {
    if (!format_.symbolic() || !std::ranges::equal(format_.key(cover.data()), format_.key(node.data()))) {
      return false;
    }
    if (!stepper_) stepper_ = make_evaluating_stepper(job_->model, job_->options.merge);
    return stepper_->covers(cover.data(), node.data());
  }

  const Job* job_;
  NodeFormat format_;
  Executor executor_;
  std::unique_ptr<Stepper> stepper_;
  Context context_ = executor_.evaluator().zero();
  Trace trace_;
};

}  // namespace

Trace outline(const NodePath& path, const Subject& subject, const Job& job) {
  return Outliner(job).outline(path, subject);
}

}  // namespace trawl
