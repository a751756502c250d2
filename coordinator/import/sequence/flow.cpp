#include "coordinator/import/sequence/flow.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/sequence/order.hpp"

namespace trawl::sequence {
namespace {

/// A choice that is made no more often than this has room for all its decisions.
constexpr std::uint64_t few_decisions = 16;
constexpr std::size_t max_choices = 2000;

std::uint64_t times(std::uint64_t a, std::uint64_t b) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? unbounded : product;
}

bool may_be_empty(const Operand& operand);

bool may_be_empty(const Item& item) {
  const auto empty = [](const Operand& operand) { return may_be_empty(operand); };
  switch (item.kind) {
    case Item::Kind::occurrence: return false;
    case Item::Kind::breaking: return true;
    case Item::Kind::alt: return std::ranges::any_of(item.operands, empty);
    case Item::Kind::loop: return item.least == 0 || empty(item.operands[0]);
    default: return std::ranges::all_of(item.operands, empty);
  }
}

bool may_be_empty(const Operand& operand) {
  return std::ranges::all_of(operand.items, [](const Item& item) { return may_be_empty(item); });
}

class Projector {
 public:
  Projector(const Diagram& diagram, std::uint32_t lead, const Sources& sources, Flow& flow)
      : diagram_(diagram), lead_(lead), sources_(sources), flow_(flow) {}

  void project() {
    flow_.context_of.assign(diagram_.occurrences.size(), absent);
    flow_.rank_of.assign(diagram_.occurrences.size(), absent);
    flow_.contexts.emplace_back();
    survey(diagram_.body, 0);
    flow_.threads.resize(diagram_.lifelines.size());
    for (Index lifeline = 0; lifeline < diagram_.lifelines.size(); ++lifeline) {
      flow_.threads[lifeline].lifeline = lifeline;
      const Index end = add({.thread = lifeline, .position = diagram_.lifelines[lifeline].position});
      const Index start = nodes_of(diagram_.body, lifeline, end, end);
      flow_.threads[lifeline].start = start;
    }
  }

 private:
  [[nodiscard]] std::set<Index> covered(const Item& item) const {
    std::set<Index> lifelines;
    add_covered(diagram_, item, lifelines);
    return lifelines;
  }

  Index within(Index parent) {
    Context context = flow_.contexts[parent];
    context.parent = parent;
    flow_.contexts.push_back(context);
    return flow_.contexts.size() - 1;
  }

  Choice& add_choice(const Item& item, const std::set<Index>& lifelines, std::uint64_t decisions) {
    if (flow_.choices.size() == max_choices)
      sources_.fail(item.position,
                    fmt::format("a diagram may have {} choices and loops at most", max_choices));
    choices_[&item] = flow_.choices.size();
    const std::uint64_t room =
        decisions <= few_decisions ? decisions : std::min<std::uint64_t>(decisions, lead_);
    return flow_.choices.emplace_back(Choice{.lifelines = {lifelines.begin(), lifelines.end()},
                                             .room = static_cast<std::uint32_t>(room),
                                             .cramped = room < decisions && lifelines.size() > 1,
                                             .position = item.position});
  }

  /// Finds the choices, and the context of each occurrence.
  void survey(const Item& item, Index context) {
    if (item.kind == Item::Kind::occurrence) {
      flow_.context_of[item.occurrence] = context;
      flow_.rank_of[item.occurrence] = ranks_++;
    } else if (item.kind == Item::Kind::loop) {
      if (item.most > 0) survey_loop(item, context);
    } else {
      const bool chooses = item.kind == Item::Kind::alt && item.operands.size() > 1;
      if (chooses) add_choice(item, covered(item), flow_.contexts[context].repeats);
      for (const Operand& operand : item.operands) survey(operand, chooses ? within(context) : context, {});
    }
  }

  void survey_loop(const Item& loop, Index context) {
    const Context outer = flow_.contexts[context];
    const std::set<Index> lifelines = covered(loop);
    Choice& choice = add_choice(loop, lifelines, times(outer.repeats, std::max(loop.most, loop.most + 1)));
    // Rounds in which nothing happens need not be gone through.
    choice.least = may_be_empty(loop.operands[0]) ? 0 : loop.least;
    choice.most = loop.most;
    const std::uint64_t repeats = times(outer.repeats, loop.most);
    const auto room = static_cast<std::uint32_t>(std::min<std::uint64_t>(repeats, choice.room + 1));
    const auto body = static_cast<Index>(flow_.contexts.size());
    flow_.contexts.push_back({context, body, repeats, room});
    survey(loop.operands[0], body, lifelines);
  }

  /// A `break` concerns the lifelines of all that it cuts off: `concerned` and the rest of the operand.
  void survey(const Operand& operand, Index context, std::set<Index> concerned) {
    const auto first = std::ranges::find(operand.items, Item::Kind::breaking, &Item::kind);
    for (auto item = operand.items.end(); item != first;) {
      add_covered(diagram_, *--item, concerned);
      if (item->kind == Item::Kind::breaking) add_choice(*item, concerned, flow_.contexts[context].repeats);
    }
    for (const Item& item : operand.items) {
      survey(item, item.kind == Item::Kind::breaking ? within(context) : context);
      if (item.kind == Item::Kind::breaking) context = within(context);
    }
  }

  Index add(Node node) {
    std::vector<Index>& own = flow_.threads[node.thread].nodes;
    own.push_back(flow_.nodes.size());
    node.place = own.size();
    flow_.nodes.push_back(std::move(node));
    return own.back();
  }

  /// These two give the first node, from the one that comes `next` and the one that a `break` leads `out` to.
  Index nodes_of(const Operand& operand, Index thread, Index next, Index out) {
    for (std::size_t i = operand.items.size(); i-- > 0;) next = nodes_of(operand.items[i], thread, next, out);
    return next;
  }

  Index nodes_of(const Item& item, Index thread, Index next, Index out) {
    const Index lifeline = flow_.threads[thread].lifeline;
    Node node{Node::Kind::occurrence, thread, item.occurrence, {next}, {}, item.position};
    if (item.kind == Item::Kind::occurrence) {
      const bool own = std::ranges::binary_search(diagram_.occurrences[item.occurrence].lifelines, lifeline);
      return own ? add(node) : next;
    }
    if (item.kind == Item::Kind::par) return nodes_of_par(item, thread, next);
    const auto choice = choices_.find(&item);
    if (choice == choices_.end())
      return item.kind == Item::Kind::loop ? next : nodes_of(item.operands[0], thread, next, next);
    node.what = choice->second;
    if (!std::ranges::binary_search(flow_.choices[node.what].lifelines, lifeline)) return next;
    if (item.kind == Item::Kind::loop) return nodes_of_loop(item, node);
    node.kind = Node::Kind::choice;
    if (item.kind == Item::Kind::alt) node.next.clear();
    const Index after = item.kind == Item::Kind::alt ? next : out;
    for (const Operand& operand : item.operands) node.next.push_back(nodes_of(operand, thread, after, after));
    return add(node);
  }

  Index nodes_of_loop(const Item& loop, Node node) {
    node.kind = Node::Kind::leave;
    const Index leave = add(node);
    node.kind = Node::Kind::loop;
    const Index head = add(node);
    const Index body = nodes_of(loop.operands[0], node.thread, head, leave);
    flow_.nodes[head].next = {body, leave};
    return head;
  }

  Index nodes_of_par(const Item& par, Index thread, Index next) {
    const Index lifeline = flow_.threads[thread].lifeline;
    std::vector<const Operand*> own;
    for (const Operand& operand : par.operands) {
      const auto covers = [&](const Item& item) { return covered(item).contains(lifeline); };
      if (std::ranges::any_of(operand.items, covers)) own.push_back(&operand);
    }
    if (own.size() < 2) return own.empty() ? next : nodes_of(*own[0], thread, next, next);
    Node join{Node::Kind::join, thread, absent, {next}, {}, par.position};
    for (const Operand* operand : own) {
      const auto inner = static_cast<Index>(flow_.threads.size());
      flow_.threads.push_back({.lifeline = lifeline});
      const Index end = add({.thread = inner, .position = par.position});
      const Index start = nodes_of(*operand, inner, end, end);
      flow_.threads[inner].start = start;
      join.threads.push_back(inner);
    }
    return add({Node::Kind::fork, thread, absent, {add(join)}, {}, par.position});
  }

  const Diagram& diagram_;
  std::uint32_t lead_;
  const Sources& sources_;
  Flow& flow_;
  std::map<const Item*, Index> choices_;
  Index ranks_ = 0;
};

/// A message whose two ends are both timed may take time, and so needs two steps.
std::vector<bool> joint_messages(const Diagram& diagram, const Flow& flow) {
  std::set<Index> timed;
  for (const Timing& timing : diagram.timings) timed.insert({timing.span.from, timing.span.to});
  std::vector<bool> joint;
  joint.reserve(diagram.messages.size());
  for (const Message& message : diagram.messages) {
    const Index send = message.send;
    const Index receive = message.receive;
    joint.push_back(send != absent && receive != absent &&
                    diagram.lifelines[diagram.lifeline_of(send)].actor !=
                        diagram.lifelines[diagram.lifeline_of(receive)].actor &&
                    flow.context_of[send] == flow.context_of[receive] &&
                    !(timed.contains(send) && timed.contains(receive)));
  }
  return joint;
}

}  // namespace

std::uint32_t lead_of(const std::vector<std::string>& defines, std::uint32_t otherwise, Sources& sources) {
  constexpr std::int64_t greatest_lead = 1000;
  std::uint32_t lead = otherwise;
  for (const std::string& define : defines) {
    if (!define.starts_with("LEAD=")) continue;
    const std::int64_t value = literal_value(define.substr(define.find('=') + 1)).value_or(0);
    if (value < 1 || value > greatest_lead)
      sources.fail({sources.add("<-D>", define), 1, 1},
                   fmt::format("LEAD must be from 1 to {}", greatest_lead));
    lead = value;
  }
  return lead;
}

Flow::Flow(const Diagram& diagram, std::uint32_t lead, const Sources& sources) {
  Projector(diagram, lead, sources, *this).project();
  for (const auto& [from, to] : diagram.orderings) {
    if (context_of[from] != context_of[to]) {
      sources.fail(diagram.occurrences[to].position,
                   "a general ordering between events of different operands is not supported");
    }
  }
  joint = joint_messages(diagram, *this);
  if (cyclic_occurrence(diagram, *this) == absent) return;
  // Messages that cross each other cannot be exchanged at once.
  joint.assign(joint.size(), false);
  if (const Index cyclic = cyclic_occurrence(diagram, *this); cyclic != absent)
    sources.fail(diagram.occurrences[cyclic].position, "the order is cyclic: this event waits for itself");
}

bool Flow::encloses(Index outer, Index inner) const {
  while (inner != absent && inner != outer) inner = contexts[inner].parent;
  return inner == outer;
}

}  // namespace trawl::sequence
