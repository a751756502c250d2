#include "coordinator/import/protocol/guide.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace trawl::protocol {
namespace {

constexpr int digit_bits = 4;

}  // namespace

Guide::Guide(Builder& builder) : build_(&builder), strayed_(add_flag(builder.model(), "strayed")) {}

Guide::Guide(Builder& builder, const Shrunk& shrunk, std::optional<std::uint64_t> only) : Guide(builder) {
  if (!only) {
    count_ = shrunk.count;
    number_ = builder.model().variables.add(
        {.name = "alternative", .range = {0, static_cast<std::int64_t>(count_ - 1)}});
  }
  follower_.emplace(builder, "guide", shrunk, only ? builder.constant(*only) : builder.load(number_));
}

Guide::Guide(Builder& builder, const Component& component) : Guide(builder) {
  methods_.emplace();
  for (const TermPtr& event : events_of(component.assumptions)) {
    methods_->insert(event->action.method);
    if (component.frame->alphabet.contains(event->action.inverse())) continue;
    builder.model().sources.fail(event->position, fmt::format("the frame of '{}' has no {}", component.path,
                                                              event->action.inverse().text()));
  }
  follower_.emplace(builder, "guide", Shrunk{with_variants(component.assumptions)}, builder.constant(0));
}

TermPtr Guide::with_variants(const TermPtr& term) {
  if (term->kind != Term::Kind::event) {
    Terms parts;
    for (const TermPtr& part : term->parts) parts.push_back(with_variants(part));
    return combine(term->kind, parts, term->position);
  }
  Action action = term->action;
  const auto& known = written_arguments(action.inverse());
  action.variant = std::ranges::find(known, term->arguments) - known.begin();
  if (action.variant == known.size()) arguments_[term->action.inverse()].push_back(term->arguments);
  return event_term(action, term->position);
}

const std::vector<std::vector<Literal>>& Guide::written_arguments(const Action& action) {
  return arguments_.try_emplace(action, 1).first->second;
}

StmtId Guide::follow(const Action& action) {
  if (methods_ && !methods_->contains(action.method)) return build_->skip();
  return build_->or_else(follower_->advance(action.inverse()),
                         build_->assign(strayed_, build_->boolean(true)));
}

void Guide::choose_first() {
  if (count_ == 0) return;
  Builder& b = *build_;
  Model& model = b.model();
  const int bits = std::bit_width(count_ - 1);
  const int digits = (bits + digit_bits - 1) / digit_bits;
  const VarId stage =
      model.variables.add({.name = "stage", .range = {0, digits + 1}, .role = Role::internal});
  const auto go_to = [&](int next) { return b.assign(stage, b.constant(next)); };
  const StmtId choosing =
      b.fire(model.transitions.add({.label = "(choosing the alternative)", .written = false}));
  std::map<std::int64_t, StmtId> stages{{digits, b.sequence({go_to(digits + 1), model.init})}};
  for (int place = 0; place < digits; ++place) {
    std::vector<StmtId> choices;
    for (std::int64_t digit = 0; digit < 1 << digit_bits; ++digit) {
      const ExprId raised =
          b.binary(Op::add, b.load(number_), b.constant(digit << (digit_bits * (digits - 1 - place))));
      choices.push_back(
          b.sequence({b.assume(b.binary(Op::less, raised, b.constant(count_))), b.assign(number_, raised)}));
    }
    stages[place] = b.sequence({choosing, go_to(place + 1), b.choice(choices)});
  }
  model.init = b.skip();
  model.step = b.select(b.load(stage), stages, model.step);

  model.agenda.alternatives = count_;
  model.agenda.begun =
      model.predicates.add({"an alternative begins", b.binary(Op::equal, b.load(stage), b.constant(digits))});
  for (int bit = 0; bit < bits; ++bit) {
    const ExprId shifted = b.binary(Op::divide, b.load(number_), b.constant(std::int64_t{1} << bit));
    const ExprId is_set = b.binary(Op::equal, b.binary(Op::remainder, shifted, b.constant(2)), b.constant(1));
    model.agenda.digits.push_back(
        model.predicates.add({fmt::format("bit {} of the alternative", bit), is_set}));
  }
}

}  // namespace trawl::protocol
