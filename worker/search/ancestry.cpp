#include "worker/search/ancestry.hpp"

#include <algorithm>

#include "common/node/records.hpp"

namespace trawl {
namespace {

class AncestryStepper final : public Stepper {
 public:
  AncestryStepper(std::unique_ptr<Stepper> inner, NodeFormat format, Merge merge)
      : inner_(std::move(inner)), format_(format), subsume_(merge == Merge::subsume && format.symbolic()) {}

  void initial(Word label, Expansion& out) override {
    step_.clear();
    inner_->initial(label, step_);
    pass_on({}, out);
  }

  void expand(std::span<const Parent> parents, Expansion& out) override {
    for (const auto& [node, label] : parents) {
      const Parent parent{without_ancestry(node), label};
      step_.clear();
      inner_->expand({&parent, 1}, step_);
      pass_on(NodeFormat{}.words(node).subspan(1), out);
    }
  }

  bool satisfies(PredicateId predicate, const Word* node) override {
    return inner_->satisfies(predicate, without_ancestry(node));
  }
  bool covers(const Word* cover, const Word* node) override {
    return merges(without_ancestry(cover), without_ancestry(node));
  }
  std::span<std::uint8_t> fired() override { return inner_->fired(); }
  void count(Counters& counters) const override { inner_->count(counters); }

 private:
  bool merges(const Word* cover, const Word* node) {
    return std::ranges::equal(format_.words(cover), format_.words(node)) ||
           (subsume_ && std::ranges::equal(format_.key(cover), format_.key(node)) &&
            inner_->covers(cover, node));
  }

  void pass_on(std::span<const Word> ancestors, Expansion& out) {
    out.findings.insert(out.findings.end(), step_.findings.begin(), step_.findings.end());
    out.child_count += step_.child_count;
    for (const Word* record : Records(RecordFormat{format_}, step_.children.words())) {
      const auto child = format_.words(record + 1);
      bool merged = false;
      for (const Word* ancestor : Records(RecordFormat{format_, 0}, ancestors)) {
        merged = merged || merges(ancestor, child.data());
      }
      if (merged) continue;
      out.children.push(record[0]);
      out.children.push(NodeFormat::symbolic_header(1 + child.size() + ancestors.size(), 0));
      out.children.append(child);
      out.children.append(ancestors);
    }
  }

  std::unique_ptr<Stepper> inner_;
  NodeFormat format_;
  bool subsume_;
  Expansion step_;
};

}  // namespace

std::unique_ptr<Stepper> with_ancestry(std::unique_ptr<Stepper> inner, NodeFormat inner_format, Merge merge) {
  return std::make_unique<AncestryStepper>(std::move(inner), inner_format, merge);
}

}  // namespace trawl
