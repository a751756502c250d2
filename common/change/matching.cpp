#include "common/change/matching.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>

#include "common/change/transition_code.hpp"

namespace trawl {
namespace {

/// Statements with equal code are told apart by their neighbours up to this far away.
constexpr int widest_view = 8;

Fingerprint print_without_blanks(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return print_of(text);
}

bool receives(const Model& model, const std::vector<StmtId>& body) {
  return std::ranges::any_of(body, [&](StmtId id) {
    const Stmt& stmt = model.stmts[id];
    return stmt.kind == StmtKind::observe && model.events[EventId{stmt.id}].kind == EventKind::receive;
  });
}

/// The transitions of one version.
struct Side {
  struct Row {
    bool drawn = true;
    Fingerprint machine = 0;
    /// Its machine and, if it is drawn, its source.
    Fingerprint home = 0;
    Fingerprint label = 0;
    Fingerprint code = 0;
    Fingerprint view = 0;
    /// Locations, numbered across machines.
    std::uint32_t source = 0;
    std::uint32_t target = 0;
    /// In the other version.
    TransitionId partner = none<TransitionId>;
  };

  explicit Side(const Version& version) : model(version.model) {
    const std::vector<TransitionCode> codes = transition_code(model);
    std::map<MachineId, bool> drawn;
    std::map<std::pair<MachineId, std::uint32_t>, std::uint32_t> places;
    for (const TransitionId id : model.transitions.ids()) {
      const Transition& transition = model.transitions[id];
      if (!drawn.contains(transition.machine)) drawn[transition.machine] = is_drawn(model, transition);
      Row row = describe(transition, drawn[transition.machine], codes[index_of(id)], version.prints);
      row.source = places.try_emplace({transition.machine, transition.source}, places.size()).first->second;
      row.target = places.try_emplace({transition.machine, transition.target}, places.size()).first->second;
      leaving.resize(places.size());
      entering.resize(places.size());
      leaving[row.source].push_back(id);
      entering[row.target].push_back(id);
      rows.add(row);
    }
  }

  [[nodiscard]] Row describe(const Transition& transition, bool drawn, const TransitionCode& code,
                             const Fingerprints& prints) const {
    Row row{.drawn = drawn, .label = print_without_blanks(transition.label)};
    std::set<Fingerprint> parts;
    for (const std::vector<StmtId>& body : code.bodies) {
      // The code of a statement that receives at a rendezvous holds the sender's expressions.
      if (row.drawn || !receives(model, body)) parts.insert(prints.of_sequence(body));
    }
    if (row.drawn) {
      for (const ExprId guard : code.guards) parts.insert(prints.of(guard));
      for (const StmtId stmt : code.prelude) parts.insert(prints.of(stmt));
    } else {
      // A statement's guard is in its text, and how the guard is tested depends on its siblings.
      parts.insert(row.label);
    }
    parts.erase(0);
    for (const Fingerprint part : parts) row.code = joined_print(row.code, part);
    if (transition.machine == none<MachineId>) return row;
    const Machine& machine = model.machines[transition.machine];
    row.home = row.machine = print_of(machine.name);
    if (!row.drawn) return row;
    row.home = joined_print(row.home, print_of(machine.locations[transition.source].name));
    row.code = joined_print(row.code, print_of(machine.locations[transition.target].name));
    return row;
  }

  const std::vector<TransitionId>& neighbours(TransitionId id, bool after) {
    return after ? leaving[rows[id].target] : entering[rows[id].source];
  }

  /// Makes `view` a print of all code within `distance` steps.
  void look(int distance) {
    for (Row& row : rows) row.view = joined_print(joined_print(row.home, row.label), row.code);
    for (int step = 0; step < distance; ++step) {
      std::vector<Fingerprint> before(leaving.size());
      std::vector<Fingerprint> after(leaving.size());
      for (const Row& row : rows) {
        after[row.source] += row.view;
        before[row.target] += row.view;
      }
      for (Row& row : rows)
        row.view = joined_print(joined_print(row.view, before[row.source]), after[row.target]);
    }
  }

  /// The nearest paired statements before or after `id`, past those without a partner.
  std::set<TransitionId> anchors(TransitionId id, bool after) {
    std::set<TransitionId> found;
    std::set<TransitionId> seen;
    for (std::vector<TransitionId> open = neighbours(id, after); !open.empty();) {
      const TransitionId next = open.back();
      open.pop_back();
      if (rows[next].partner != none<TransitionId>) {
        found.insert(next);
      } else if (seen.insert(next).second) {
        open.insert(open.end(), neighbours(next, after).begin(), neighbours(next, after).end());
      }
    }
    return found;
  }

  const Model& model;
  Table<TransitionId, Row> rows;
  std::vector<std::vector<TransitionId>> leaving;
  std::vector<std::vector<TransitionId>> entering;
};

class Matcher {
 public:
  Matcher(const Version& old_version, const Version& new_version) : old_(old_version), new_(new_version) {}

  Matching match() {
    for (int distance = widest_view;; distance /= 2) {
      old_.look(distance);
      new_.look(distance);
      pair_by([](Side& side, TransitionId id) { return side.rows[id].view; });
      if (distance == 0) break;
    }
    const auto same = [&](Fingerprint Side::Row::*place, Fingerprint Side::Row::*trait) {
      pair_by([=](Side& side, TransitionId id) {
        return joined_print(side.rows[id].*place, side.rows[id].*trait);
      });
    };
    same(&Side::Row::home, &Side::Row::label);
    same(&Side::Row::home, &Side::Row::code);
    same(&Side::Row::machine, &Side::Row::label);
    pair_by([&](Side& side, TransitionId id) { return surroundings(side, id); });

    Matching matching;
    for (const TransitionId id : new_.rows.ids()) {
      matching.former.push_back(new_.rows[id].partner);
      matching.edited.push_back(matching.former.back() != none<TransitionId> && is_edited(id));
    }
    return matching;
  }

 private:
  /// Pairs, in order, the free transitions with equal keys. A key of 0 pairs with nothing.
  void pair_by(const std::function<Fingerprint(Side&, TransitionId)>& key_of) {
    const auto free = [&](Side& side) {
      std::map<Fingerprint, std::vector<TransitionId>> groups;
      for (const TransitionId id : side.rows.ids()) {
        if (side.rows[id].partner == none<TransitionId>) groups[key_of(side, id)].push_back(id);
      }
      groups.erase(0);
      return groups;
    };
    auto olds = free(old_);
    for (const auto& [key, news] : free(new_)) {
      for (std::size_t i = 0; i < std::min(news.size(), olds[key].size()); ++i) {
        new_.rows[news[i]].partner = olds[key][i];
        old_.rows[olds[key][i]].partner = news[i];
      }
    }
  }

  /// In the ids of the old version.
  std::set<TransitionId> anchors(Side& side, TransitionId id, bool after) {
    if (&side == &old_) return side.anchors(id, after);
    std::set<TransitionId> formers;
    for (const TransitionId anchor : side.anchors(id, after)) formers.insert(side.rows[anchor].partner);
    return formers;
  }

  // A new statement in the place of an old one is that one, edited.
  Fingerprint surroundings(Side& side, TransitionId id) {
    if (side.rows[id].drawn) return 0;
    Fingerprint print = joined_print(side.rows[id].machine, side.model.transitions[id].written ? 1 : 0);
    for (const bool after : {false, true}) {
      for (const TransitionId anchor : anchors(side, id, after))
        print = joined_print(print, index_of(anchor));
      print = joined_print(print, 0);
    }
    return print;
  }

  bool is_edited(TransitionId id) {
    const Side::Row& row = new_.rows[id];
    const Side::Row& former = old_.rows[row.partner];
    // A chart's trigger is tested far from its transition, but shows in the label.
    if (row.code != former.code || row.home != former.home || row.label != former.label) return true;
    if (row.drawn) return false;
    // It leads elsewhere. An option that is added or removed may bring in or take away a successor.
    const std::set<TransitionId> before = anchors(old_, row.partner, true);
    const std::set<TransitionId> now = anchors(new_, id, true);
    return !std::ranges::includes(before, now) && !std::ranges::includes(now, before);
  }

  Side old_;
  Side new_;
};

}  // namespace

Matching match_transitions(const Version& old_version, const Version& new_version) {
  return Matcher(old_version, new_version).match();
}

}  // namespace trawl
