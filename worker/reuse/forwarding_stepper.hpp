#pragma once

#include <memory>

#include "worker/search/stepper.hpp"

namespace trawl {

/// Leaves all but `expand` to another stepper.
class ForwardingStepper : public Stepper {
 public:
  void initial(Word label, Expansion& out) override { inner_->initial(label, out); }
  bool satisfies(PredicateId predicate, const Word* node) override {
    return inner_->satisfies(predicate, node);
  }
  bool covers(const Word* cover, const Word* node) override { return inner_->covers(cover, node); }
  std::span<std::uint8_t> fired() override { return inner_->fired(); }
  void count(Counters& counters) const override { inner_->count(counters); }

 protected:
  explicit ForwardingStepper(std::unique_ptr<Stepper> inner) : inner_(std::move(inner)) {}

  std::unique_ptr<Stepper> inner_;
};

}  // namespace trawl
