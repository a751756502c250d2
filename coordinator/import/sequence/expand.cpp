#include "coordinator/import/sequence/expand.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/source/limits.hpp"

namespace trawl::sequence {
namespace {

void add_targets(const std::vector<Diagram>& file, const Item& item, std::set<Index>& targets) {
  if (item.kind == Item::Kind::ref) targets.insert(diagram_named(file, item.target));
  for (const Operand& operand : item.operands) {
    for (const Item& inner : operand.items) add_targets(file, inner, targets);
  }
}

class Expander {
 public:
  Expander(const std::vector<Diagram>& file, const Sources& sources, bool enter_neg)
      : file_(file), sources_(sources), enter_neg_(enter_neg) {}

  Diagram expand(const std::vector<Index>& roots) {
    whole_.names = file_[roots[0]].names;
    whole_.body = {.kind = Item::Kind::alt, .position = file_[roots[0]].body.position};
    if (roots.size() > max_operands) {
      sources_.fail(whole_.body.position,
                    fmt::format("the file has more than {} diagrams; choose one with --part", max_operands));
    }
    for (const Index root : roots) use(root, {}, whole_.body.position, whole_.body.operands.emplace_back());
    for (const Index mark : whole_.forbidden) {
      std::vector<Index>& all = whole_.occurrences[mark].lifelines;
      all.resize(whole_.lifelines.size());
      std::iota(all.begin(), all.end(), 0);
    }
    std::set<std::string> seen;
    std::erase_if(whole_.warnings, [&](const std::string& warning) { return !seen.insert(warning).second; });
    return std::move(whole_);
  }

 private:
  /// One use of a diagram: where its parts went in the whole.
  struct Use {
    const Diagram& diagram;
    std::vector<Index> messages;
    Index first_occurrence = 0;
    /// The marks that a constraint speaks of. The others have no effect.
    std::set<Index> needed;

    [[nodiscard]] Index occurrence(Index own) const {
      return own == absent ? absent : first_occurrence + own;
    }
    [[nodiscard]] Span span(Span own) const { return {occurrence(own.from), occurrence(own.to)}; }
  };

  void use(Index number, const std::map<std::string, Index>& gates, Position position, Operand& into) {
    if (!open_.insert(number).second) sources_.fail(position, "this 'ref' leads back to its own diagram");
    const Diagram& diagram = file_[number];
    Use use{.diagram = diagram, .first_occurrence = static_cast<Index>(whole_.occurrences.size())};
    add_messages(use, gates);
    add_occurrences(use, position);
    for (Timing timing : diagram.timings) {
      use.needed.insert({timing.span.from, timing.span.to});
      timing.span = use.span(timing.span);
      whole_.timings.push_back(timing);
    }
    for (const Span ordering : diagram.orderings) {
      use.needed.insert({ordering.from, ordering.to});
      whole_.orderings.push_back(use.span(ordering));
    }
    whole_.warnings.insert(whole_.warnings.end(), diagram.warnings.begin(), diagram.warnings.end());
    if (!whole_.unread) whole_.unread = diagram.unread;
    keep_first(whole_.gap, diagram.gap);
    keep_first(whole_.guess, diagram.guess);
    keep_first(whole_.filter, diagram.filter);
    copy(use, diagram.body, into);
    open_.erase(number);
  }

  /// A message at a gate gives its end to the one that meets it from outside.
  void add_messages(Use& use, const std::map<std::string, Index>& gates) {
    for (Message message : use.diagram.messages) {
      message.send = use.occurrence(message.send);
      message.receive = use.occurrence(message.receive);
      const auto outer = gates.find(message.gate);
      if (outer == gates.end()) {
        use.messages.push_back(whole_.messages.size());
        whole_.messages.push_back(std::move(message));
        continue;
      }
      Message& joined = whole_.messages[outer->second];
      Index& open_end = message.send == absent ? joined.receive : joined.send;
      if (open_end != absent)
        sources_.fail(joined.position, "this message meets its gate the wrong way round");
      open_end = message.send == absent ? message.receive : message.send;
      use.messages.push_back(outer->second);
    }
  }

  void add_occurrences(const Use& use, Position position) {
    std::vector<Index> lifelines;
    for (const Lifeline& lifeline : use.diagram.lifelines) {
      const auto [entry, added] = lifelines_.try_emplace(lifeline.name, whole_.lifelines.size());
      if (added) whole_.lifelines.push_back(lifeline);
      whole_.lifelines[entry->second].actor |= lifeline.actor;
      lifelines.push_back(entry->second);
      if (whole_.lifelines.size() > max_lifelines)
        sources_.fail(lifeline.position,
                      fmt::format("a diagram may have {} lifelines at most", max_lifelines));
    }
    for (Occurrence occurrence : use.diagram.occurrences) {
      for (Index& lifeline : occurrence.lifelines) lifeline = lifelines[lifeline];
      if (occurrence.message != absent) occurrence.message = use.messages[occurrence.message];
      whole_.add(std::move(occurrence));
    }
    if (whole_.occurrences.size() > max_items) too_large(position);
  }

  [[noreturn]] void too_large(Position position) const {
    sources_.fail(position, fmt::format("with each 'ref' written out, a diagram may have {} events and "
                                        "fragments at most, nested {} deep",
                                        max_items, max_structure_nesting));
  }

  void copy(const Use& use, const Item& item, Operand& into) {
    if (++items_ > max_items || depth_ > max_structure_nesting) too_large(item.position);
    if (item.kind == Item::Kind::occurrence) {
      if (use.diagram.occurrences[item.occurrence].message != absent || use.needed.contains(item.occurrence))
        place(use.occurrence(item.occurrence), into);
      return;
    }
    ++depth_;
    Item made{.kind = item.kind, .position = item.position, .least = item.least, .most = item.most};
    if (item.kind == Item::Kind::ref) follow(use, item, made);
    const Index outer_region = region_;
    if (item.kind == Item::Kind::critical) region_ = whole_.add({.position = item.position});
    if (item.kind == Item::Kind::neg && std::exchange(in_neg_, true))
      sources_.fail(item.position, "a 'neg' within a 'neg' is not supported");
    for (const Operand& operand : item.operands) {
      made.operands.emplace_back();
      for (const Item& inner : operand.items) copy(use, inner, made.operands.back());
    }
    --depth_;
    std::set<Index> covered;
    add_covered(whole_, made, covered);
    if (made.kind == Item::Kind::seq || made.kind == Item::Kind::strict) join_operands(made, covered);
    if (made.kind == Item::Kind::critical) fence(made, covered, std::exchange(region_, outer_region));
    if (made.kind == Item::Kind::neg) negate(made);
    place_mark(use, item.first, covered, into);
    into.items.push_back(std::move(made));
    place_mark(use, item.last, covered, into);
  }

  void place(Index occurrence, Operand& into) {
    Occurrence& own = whole_.occurrences[occurrence];
    own.region = own.next_region = region_;
    into.items.push_back({.position = own.position, .occurrence = occurrence});
  }

  /// The lifelines of a critical region enter it together, and leave it together, even by a `break`.
  void fence(Item& fragment, const std::set<Index>& covered, Index opening) {
    fragment.kind = Item::Kind::seq;
    if (covered.empty()) return;
    whole_.occurrences[opening].lifelines.assign(covered.begin(), covered.end());
    const Index closing = whole_.add(whole_.occurrences[opening]);
    Operand fenced;
    place(opening, fenced);
    fenced.items.push_back(
        {.kind = Item::Kind::seq, .position = fragment.position, .operands = std::move(fragment.operands)});
    place(closing, fenced);
    whole_.occurrences[opening].next_region = whole_.occurrences[closing].region = opening;
    fragment.operands.clear();
    fragment.operands.push_back(std::move(fenced));
  }

  void negate(Item& fragment) {
    in_neg_ = false;
    if (!enter_neg_) {
      fragment.kind = Item::Kind::loop;
      fragment.least = fragment.most = 0;
      return;
    }
    Operand entered;
    entered.items.push_back(
        {.kind = Item::Kind::seq, .position = fragment.position, .operands = std::move(fragment.operands)});
    const Index mark = whole_.add({.position = fragment.position});
    whole_.forbidden.insert(mark);
    place(mark, entered);
    fragment.kind = Item::Kind::alt;
    fragment.operands.assign(2, {});
    fragment.operands[0] = std::move(entered);
  }

  void place_mark(const Use& use, Index mark, const std::set<Index>& covered, Operand& into) {
    if (mark == absent || covered.empty() || !use.needed.contains(mark)) return;
    whole_.occurrences[use.occurrence(mark)].lifelines.assign(covered.begin(), covered.end());
    place(use.occurrence(mark), into);
  }

  void follow(const Use& outer, const Item& ref, Item& made) {
    made.kind = Item::Kind::seq;
    made.operands.emplace_back();
    const Index target = diagram_named(file_, ref.target);
    if (target == absent) {
      whole_.note_unknown(sources_, {ref.position, "the 'ref'"},
                          "no diagram of this file has that name, so this 'ref' is left out");
      return;
    }
    std::map<std::string, Index> gates;
    for (const auto& [name, message] : ref.gates) gates[name] = outer.messages[message];
    use(target, gates, ref.position, made.operands[0]);
  }

  void join_operands(Item& fragment, const std::set<Index>& covered) {
    Operand all;
    for (Operand& operand : fragment.operands) {
      if (fragment.kind == Item::Kind::strict && covered.size() > 1 && !all.items.empty() &&
          !operand.items.empty()) {
        place(whole_.add({{covered.begin(), covered.end()}, absent, fragment.position}), all);
      }
      std::ranges::move(operand.items, std::back_inserter(all.items));
    }
    fragment.kind = Item::Kind::seq;
    fragment.operands.clear();
    fragment.operands.push_back(std::move(all));
  }

  const std::vector<Diagram>& file_;
  const Sources& sources_;
  bool enter_neg_;
  bool in_neg_ = false;
  Index region_ = absent;
  Diagram whole_;
  std::map<std::string, Index> lifelines_;
  std::set<Index> open_;
  std::uint32_t items_ = 0;
  std::uint32_t depth_ = 0;
};

}  // namespace

std::vector<Index> outermost(const std::vector<Diagram>& file) {
  std::set<Index> targets;
  std::vector<Index> roots;
  for (Index number = 0; number < file.size(); ++number) {
    std::set<Index> own;
    add_targets(file, file[number].body, own);
    own.erase(absent);
    targets.insert(own.begin(), own.end());
    if (!own.empty() || !file[number].messages.empty()) roots.push_back(number);
  }
  std::erase_if(roots, [&](Index number) { return targets.contains(number); });
  return roots.empty() ? std::vector<Index>{0} : roots;
}

Index diagram_named(const std::vector<Diagram>& file, std::string_view name) {
  const std::string plain = lower_case(identifier(name));
  Index alike = absent;
  for (Index number = 0; number < file.size(); ++number) {
    for (const std::string& own : file[number].names) {
      if (own == name) return number;
      if (alike == absent && !plain.empty() && lower_case(identifier(own)) == plain) alike = number;
    }
  }
  return alike;
}

Diagram expand(const std::vector<Diagram>& file, const std::vector<Index>& roots, const Sources& sources,
               bool enter_neg) {
  return Expander(file, sources, enter_neg).expand(roots);
}

}  // namespace trawl::sequence
