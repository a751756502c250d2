#include "coordinator/import/xlia/combiner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace trawl::xlia {
namespace {

void check_count(const Emitter& out, const std::vector<StmtId>& operands, Position position) {
  check_count(operands.size(), max_code_nesting, "ranks or ordered operands", out.model().sources, position);
}

}  // namespace

bool Combiner::may_wait(StmtId stmt) const { return !Waits(out_->model(), stmt).empty(); }

std::set<LinkId> Combiner::crossing(const std::vector<StmtId>& operands, bool machines_only) const {
  std::set<LinkId> found;
  Waits earlier;
  for (const StmtId operand : operands) {
    const Waits own(out_->model(), operand);
    if (machines_only && !own.runs_machine) continue;
    for (const LinkId link : own.offers) {
      if (earlier.accepts.contains(link)) found.insert(link);
    }
    for (const LinkId link : own.accepts) {
      if (earlier.offers.contains(link)) found.insert(link);
    }
    earlier.add(own);
  }
  return found;
}

void Combiner::check_rendezvous() const {
  for (const auto& [link, where] : missed_) {
    if (met_.contains(link)) continue;
    out_->refuse(where.second,
                 fmt::format("the rendez-vous '{}' cannot take place under {}: schedule its two sides with "
                             "|i|, |,|, |and| or |a|",
                             out_->model().links[link].name, where.first));
  }
  check_nesting(*out_, gatherings_);
}

StmtId Combiner::combine(const std::string& op, std::vector<StmtId> operands, Position position) {
  if (operands.size() <= 1) return out_->sequence(operands);
  if (op == "|i|" || op == "|,|" || op == "|and|" || op == "|a|") return concurrent(op, operands, position);
  for (const LinkId link : crossing(operands, true))
    missed_.try_emplace(link, op.empty() ? "|;|" : op, position);
  if (op.empty() || op == "|;|") return out_->sequence(operands);
  if (op == "|/\\|") return out_->choice(operands);
  if (op == "|.|") {
    std::transform(operands.begin() + 1, operands.end(), operands.begin() + 1,
                   [&](StmtId s) { return attempt(s); });
    return out_->sequence(operands);
  }
  check_count(*out_, operands, position);
  if (op == "|;;|") return weak_sequence(operands);
  if (op == "|<|") std::ranges::reverse(operands);
  if (op == "|>|" || op == "|<|") return ranked(operands, position);
  if (op == "|xor|") {
    std::vector<StmtId> alone;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      std::vector<StmtId> others = operands;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
      alone.push_back(unless(out_->choice(others), operands[i]));
    }
    return out_->choice(alone);
  }
  StmtId result = operands.back();
  for (std::size_t i = operands.size() - 1; i-- > 0;) result = pair(op, operands[i], result);
  return result;
}

StmtId Combiner::pair(const std::string& op, StmtId a, StmtId b) {
  if (op == "|or#else|") return out_->or_else(a, b);
  assert(op == "|or|");
  return out_->choice({together({a, b}), unless(b, a), unless(a, b)});
}

StmtId Combiner::ranked(const std::vector<StmtId>& ranks, Position position) {
  check_count(*out_, ranks, position);
  StmtId result = out_->fail();
  for (std::size_t i = ranks.size(); i-- > 0;) result = out_->prefer(ranks[i], result);
  return result;
}

StmtId Combiner::together(std::vector<StmtId> operands) {
  std::erase_if(operands, [&](StmtId operand) { return out_->is_skip(operand); });
  if (operands.size() <= 1) return out_->sequence(operands);
  return out_->add({.kind = StmtKind::together, .children = std::move(operands)});
}

StmtId Combiner::weak_sequence(const std::vector<StmtId>& operands) {
  StmtId result = out_->fail();
  StmtId rest = out_->skip();
  for (std::size_t i = operands.size(); i-- > 0;) {
    result = out_->or_else(out_->sequence({operands[i], rest}), result);
    rest = out_->sequence({attempt(operands[i]), rest});
  }
  return result;
}

// `stmt`, for the values with which `blocker` cannot run. The blocker's own outcomes are marked and dropped.
StmtId Combiner::unless(StmtId blocker, StmtId stmt) {
  const VarId blocked = out_->scratch("blocked", Sort::boolean);
  return out_->sequence({out_->set(blocked, false),
                         out_->prefer(out_->sequence({blocker, out_->set(blocked, true)}), out_->skip()),
                         out_->assume(out_->negation(out_->load(blocked))), stmt});
}

StmtId Combiner::concurrent(const std::string& op, const std::vector<StmtId>& operands, Position position) {
  const std::vector<StmtId> lifted = lift(op, operands);
  const StmtId result = side_by_side(op, lifted, position);
  Gathering gathering{.op = op, .position = position};
  for (const StmtId operand : lifted) {
    if (Waits own(out_->model(), operand); !own.empty()) gathering.operands.push_back(std::move(own));
  }
  if (gathering.operands.size() < 2) return result;
  if (op == "|i|" || op == "|,|") compositions_[result] = {gatherings_.size(), lifted};
  gatherings_.push_back(std::move(gathering));
  return result;
}

// A rendez-vous takes one path of each operand, so nested uses of one operator become a single one.
std::vector<StmtId> Combiner::lift(const std::string& op, const std::vector<StmtId>& operands) {
  std::vector<StmtId> lifted;
  for (const StmtId operand : operands) {
    const auto inner = compositions_.find(operand);
    if (inner == compositions_.end() || gatherings_[inner->second.gathering].op != op) {
      lifted.push_back(operand);
      continue;
    }
    gatherings_[inner->second.gathering].lifted = true;
    lifted.insert(lifted.end(), inner->second.operands.begin(), inner->second.operands.end());
  }
  return lifted;
}

StmtId Combiner::side_by_side(const std::string& op, const std::vector<StmtId>& operands, Position position) {
  const std::set<LinkId> links = crossing(operands, false);
  met_.insert(links.begin(), links.end());
  if (!links.empty() || op == "|a|") return meet(op, operands, position);
  if (op == "|i|") return out_->choice(operands);
  if (op == "|and|") return together(operands);
  return out_->add({.kind = StmtKind::together, .id = 1, .children = operands});
}

// `meet` leaves out the operands that fail, so under |and| and |a| marks tell which of them moved.
StmtId Combiner::meet(const std::string& op, std::vector<StmtId> operands, Position position) {
  if (op == "|i|" || op == "|,|") {
    return out_->add({.kind = StmtKind::meet, .id = op == "|,|" ? 1U : 0U, .children = std::move(operands)});
  }
  out_->locate(position);
  std::vector<StmtId> steps;
  std::vector<ExprId> marks;
  for (StmtId& operand : operands) {
    const VarId moved = out_->scratch("moved", Sort::boolean);
    steps.push_back(out_->set(moved, false));
    marks.push_back(out_->load(moved));
    operand = out_->sequence({operand, out_->set(moved, true)});
    if (op == "|a|") operand = out_->choice({operand, out_->skip()});
  }
  steps.push_back(out_->add({.kind = StmtKind::meet, .id = 1, .children = std::move(operands)}));
  steps.push_back(out_->assume(op == "|a|" ? out_->any(marks) : out_->all(marks)));
  return out_->sequence(steps);
}

}  // namespace trawl::xlia
