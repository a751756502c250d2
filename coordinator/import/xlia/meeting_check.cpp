#include "coordinator/import/xlia/meeting_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "common/model/walk.hpp"

namespace trawl::xlia {
namespace {

/// Groups the links that one step can use one after the other.
class Chains {
 public:
  explicit Chains(const Model& model) {
    for (const StmtId id : model.stmts.ids()) {
      const Stmt& stmt = model.stmts[id];
      if (stmt.kind != StmtKind::sequence) continue;
      Waits all;
      int waiting = 0;
      for (const StmtId child : stmt.children) {
        const Waits own(model, child);
        waiting += own.empty() ? 0 : 1;
        all.add(own);
      }
      if (waiting > 1) join(all);
    }
  }

  /// The same for all links of a group, and empty for a link that a step only uses alone.
  [[nodiscard]] std::optional<LinkId> group(LinkId link) const {
    const auto found = groups_.find(link);
    return found == groups_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  void join(const Waits& waits) {
    std::set<LinkId> links = waits.offers;
    links.insert(waits.accepts.begin(), waits.accepts.end());
    std::set<LinkId> joined;
    for (const LinkId link : links) joined.insert(groups_.try_emplace(link, link).first->second);
    for (auto& [link, group] : groups_) {
      if (joined.contains(group)) group = *joined.begin();
    }
  }

  std::map<LinkId, LinkId> groups_;
};

/// A link to many that has two parties among the operands of `inner`, and one in `outside`.
std::optional<LinkId> split_multicast(const Model& model, const Gathering& inner, const Waits& outside) {
  Waits earlier;
  for (const Waits& operand : inner.operands) {
    for (const auto* links : {&operand.offers, &operand.accepts}) {
      for (const LinkId link : *links) {
        if (model.links[link].kind == Link::Kind::pair) continue;
        const bool receives = links == &operand.accepts;
        const bool receivers = receives && earlier.accepts.contains(link);
        const bool sides = (receives ? earlier.offers : earlier.accepts).contains(link);
        if ((receivers && outside.offers.contains(link)) || (sides && outside.accepts.contains(link)))
          return link;
      }
    }
    earlier.add(operand);
  }
  return std::nullopt;
}

/// A link by which a chain of rendez-vous can come back from `outside` to a second operand of `inner`.
std::optional<LinkId> split_chain(const Chains& chains, const Gathering& inner, const Waits& outside) {
  std::map<LinkId, const Waits*> users;
  for (const Waits& operand : inner.operands) {
    for (const auto* links : {&operand.offers, &operand.accepts}) {
      const std::set<LinkId>& partners = links == &operand.offers ? outside.accepts : outside.offers;
      for (const LinkId link : *links) {
        const std::optional<LinkId> group = chains.group(link);
        if (group && partners.contains(link) && users.try_emplace(*group, &operand).first->second != &operand)
          return link;
      }
    }
  }
  return std::nullopt;
}

/// The waits of the other operands of `outer`, if one of them holds `inner`.
Waits around(const Gathering& inner, const Gathering& outer) {
  const auto holder = std::ranges::find_if(outer.operands, [&](const Waits& operand) {
    return std::ranges::all_of(inner.operands, [&](const Waits& part) {
      return std::ranges::includes(operand.statements, part.statements);
    });
  });
  Waits others;
  for (const Waits& operand : outer.operands) {
    if (holder != outer.operands.end() && &operand != &*holder) others.add(operand);
  }
  return others;
}

}  // namespace

Waits::Waits(const Model& model, StmtId stmt) {
  if (model.links.empty()) return;
  for (const StmtId id : reachable_statements(model, {stmt})) {
    const Stmt& part = model.stmts[id];
    runs_machine |= part.kind == StmtKind::run;
    if (part.kind != StmtKind::offer && part.kind != StmtKind::accept) continue;
    statements.insert(id);
    (part.kind == StmtKind::offer ? offers : accepts).insert(LinkId{part.id});
  }
}

void Waits::add(const Waits& other) {
  statements.insert(other.statements.begin(), other.statements.end());
  offers.insert(other.offers.begin(), other.offers.end());
  accepts.insert(other.accepts.begin(), other.accepts.end());
  runs_machine |= other.runs_machine;
}

void check_nesting(const Emitter& out, const std::vector<Gathering>& gatherings) {
  std::optional<Chains> chains;
  for (auto inner = gatherings.begin(); inner != gatherings.end(); ++inner) {
    if (inner->lifted) continue;
    Waits outside;
    for (auto outer = inner + 1; outer != gatherings.end(); ++outer) outside.add(around(*inner, *outer));
    if (outside.empty()) continue;
    std::optional<LinkId> link = split_multicast(out.model(), *inner, outside);
    // Under the other operators, operands that wait move together anyway.
    if (!link && inner->op == "|i|") {
      if (!chains) chains.emplace(out.model());
      link = split_chain(*chains, *inner, outside);
    }
    if (!link) continue;
    out.refuse(inner->position,
               fmt::format("a step with the rendez-vous '{}' may involve several of the machines that are "
                           "scheduled here, and one outside; schedule them all with one operator, in "
                           "machines that do nothing else",
                           out.model().links[*link].name));
  }
}

}  // namespace trawl::xlia
