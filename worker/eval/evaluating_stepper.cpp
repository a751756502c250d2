#include "worker/eval/evaluating_stepper.hpp"

#include <algorithm>
#include <cstring>

#include "common/node/layout.hpp"
#include "worker/eval/engine.hpp"

namespace trawl {
namespace {

/// The lowest bits of 64 flags.
Word packed(const bool* flags) {
  Word bits = 0;
  for (std::size_t i = 0; i < 8; ++i) {
    Word eight = 0;
    std::memcpy(&eight, flags + 8 * i, sizeof eight);
    bits |= eight * 0x0102040810204080 >> 56 << 8 * i;
  }
  return bits;
}

class EvaluatingStepper final : public TracingStepper, OutcomeSink {
 public:
  EvaluatingStepper(const Model& model, Merge merge)
      : engine_(model, merge, false),
        store_(engine_.store),
        equal_only_(merge == Merge::subsume && !engine_.analysis.monotone() &&
                    node_format(model).symbolic()) {}

  void initial(Word label, Expansion& out) override {
    engine_.terms.reset();
    std::ranges::fill(store_.cells, Value());
    store_.path.clear();
    store_.symbols = 0;
    may_be_stuck_ = false;
    step(engine_.model.init, {nullptr, label}, out);
  }

  void expand(std::span<const Parent> parents, Expansion& out) override {
    for (const Parent& parent : parents) {
      load(parent.node);
      const std::uint32_t first_fresh = store_.symbols;
      may_be_stuck_ = engine_.model.deadlock != none<SiteId>;
      step(engine_.model.step, parent, out);
      if (may_be_stuck_ && engine_.can_be_stuck(conditions_, first_fresh))
        out.findings.push_back({engine_.model.deadlock, parent.label});
    }
  }

  void expand_tracing(const Parent& parent, Expansion& out, StepTrace& trace) override {
    auto& regions_run = engine_.interpreter.regions_run;
    trace.regions.resize(engine_.interpreter.program().region_words());
    trace.fired.clear();
    trace.children.clear();
    std::fill_n(regions_run.begin(), 64 * trace.regions.size(), false);
    const std::uint64_t doubts = store_.doubts();
    trace_ = &trace;
    store_.logs_firing = true;
    expand({&parent, 1}, out);
    store_.logs_firing = false;
    trace_ = nullptr;
    trace.sure = whole_ && store_.doubts() == doubts;
    regions_run[deadlock_region] |= may_be_stuck_;
    for (std::size_t i = 0; i < trace.regions.size(); ++i) trace.regions[i] = packed(&regions_run[64 * i]);
  }

  bool satisfies(PredicateId predicate, const Word* node) override {
    load(node);
    return store_.feasible(engine_.expressions.holds(engine_.model.predicates[predicate].condition)) ==
           Answer::yes;
  }

  bool covers(const Word* cover, const Word* node) override { return engine_.codec->covers(cover, node); }
  std::span<std::uint8_t> fired() override { return store_.fired; }
  void count(Counters& counters) const override {
    store_.count(counters);
    if (equal_only_) counters["solver.equal_only"] = 1;
  }

 private:
  void load(const Word* node) {
    engine_.terms.reset();
    engine_.codec->unpack(node, store_);
  }

  void step(StmtId statement, Parent parent, Expansion& out) {
    parent_ = parent;
    out_ = &out;
    parent_path_ = store_.path.size();
    conditions_.clear();
    const Losses losses = engine_.interpreter.run(statement, *this);
    if (losses.endless) out.findings.push_back({endless_step, parent.label});
    whole_ = !losses.endless && !losses.cut;
    may_be_stuck_ &= whole_;
  }

  void outcome(PathEnd ending) override {
    for (const Note& note : store_.log) {
      if (note.kind == LogEntry::Kind::fired) store_.fired[note.id] = 1;
      if (engine_.is_reported(note)) out_->findings.push_back({SiteId{note.id}, parent_.label});
    }
    if (trace_ != nullptr) note_transitions(ending);
    if (may_be_stuck_) note_condition();
    if (ending == PathEnd::faulted) return;
    out_->children.push(parent_.label);
    if (parent_.node == nullptr) {
      engine_.codec->pack(store_, out_->children);
    } else {
      engine_.codec->pack_child(store_, parent_.node, out_->children);
    }
    ++out_->child_count;
  }

  void note_transitions(PathEnd ending) {
    const std::size_t first = trace_->fired.size();
    for (const Note& note : store_.log) {
      if (note.kind == LogEntry::Kind::fired) trace_->fired.push_back(note.id);
    }
    if (ending != PathEnd::faulted) trace_->children.emplace_back(first, trace_->fired.size());
  }

  void note_condition() {
    const auto added = std::span(store_.path).subspan(parent_path_);
    may_be_stuck_ = !std::ranges::all_of(added, [&](Value formula) { return store_.is_range(formula); });
    if (may_be_stuck_) conditions_.push_back(engine_.terms.conjunction(added));
  }

  Engine engine_;
  Store& store_;
  bool equal_only_;
  Parent parent_{};
  Expansion* out_ = nullptr;
  StepTrace* trace_ = nullptr;
  bool whole_ = true;  // The latest step lost no outcome.
  std::size_t parent_path_ = 0;
  bool may_be_stuck_ = false;  // Deadlocks are wanted, and each outcome so far has a guard.
  std::vector<Value> conditions_;
};

}  // namespace

std::unique_ptr<TracingStepper> make_evaluating_stepper(const Model& model, Merge merge) {
  return std::make_unique<EvaluatingStepper>(model, merge);
}

}  // namespace trawl
