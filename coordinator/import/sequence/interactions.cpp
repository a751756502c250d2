#include "coordinator/import/sequence/interactions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace trawl::sequence {
namespace {

using xmi::Element;
using xmi::name_of;
using xmi::type_of;

std::string name_or_id(Element element) {
  return name_of(element).empty() ? element.attribute("xmi:id").value() : name_of(element);
}

bool is_gate(Element end) { return type_of(end) == "Gate" || std::string_view(end.name()).ends_with("Gate"); }

class Reader {
 public:
  Reader(xmi::Document& document, const Sources& sources, Element interaction)
      : document_(document), sources_(sources), interaction_(interaction) {}

  Diagram read() {
    diagram_.names = {name_or_id(interaction_), interaction_.attribute("xmi:id").value()};
    for (const Element lifeline : document_.follow_all(interaction_, "lifeline")) add_lifeline(lifeline);
    messages_ = document_.follow_all(interaction_, "message");
    diagram_.body = fragment_for(interaction_);
    diagram_.body.operands.push_back(operand_of(interaction_));
    for (const Element message : messages_) add_message(message);
    join_gates();
    for (const Element execution : executions_) {
      const auto start = extents_.find(document_.follow(execution, "start"));
      const auto finish = extents_.find(document_.follow(execution, "finish"));
      if (start != extents_.end() && finish != extents_.end())
        extents_[execution] = {start->second.from, finish->second.to};
    }
    read_constraints(document_, interaction_, extents_, sources_, diagram_);
    return std::move(diagram_);
  }

 private:
  void add_lifeline(Element element) {
    const Element part = document_.follow(element, "represents");
    const Element type = part ? document_.follow(part, "type") : Element();
    const std::string drawn = name_of(element).empty() ? name_of(part) : name_of(element);
    const std::size_t colon = drawn.find(':');
    Lifeline lifeline{
        std::string(trimmed(std::string_view(drawn).substr(0, colon))),
        colon == std::string::npos ? name_of(type) : std::string(trimmed(drawn.substr(colon + 1))),
        type_of(type) == "Actor", document_.at(element)};
    if (lifeline.name.empty()) lifeline.name = lifeline.type.empty() ? "lifeline" : lifeline.type;
    while (!names_.insert(lifeline.name).second) lifeline.name += '\'';
    lifelines_[element] = diagram_.lifelines.size();
    for (const std::string& id : words_of_list(element.attribute("coveredBy").value()))
      lifelines_.try_emplace(document_.find(id), diagram_.lifelines.size());
    diagram_.lifelines.push_back(std::move(lifeline));
  }

  /// Said once: these are many where there is one.
  void note_data(Element element, const char* what) {
    if (diagram_.guess) return;
    diagram_.guess = Remark{document_.at(element), what};
    diagram_.warnings.push_back(
        sources_.diagnostic(document_.at(element), "warning",
                            "the data of an interaction is not evaluated: guards may be true or false, and "
                            "actions and invariants have no effect"));
  }

  Item fragment_for(Element element) {
    Item item{.kind = Item::Kind::seq, .position = document_.at(element)};
    item.first = diagram_.add({.position = item.position});
    item.last = diagram_.add({.position = item.position});
    extents_[element] = {item.first, item.last};
    return item;
  }

  Operand operand_of(Element owner) {
    Operand operand;
    for (const Element element : owner.children("fragment")) {
      const std::string type = type_of(element);
      if (type.ends_with("OccurrenceSpecification") || type == "Stop") {
        operand.items.push_back(occurrence_of(element));
      } else if (type == "CombinedFragment" || type == "ConsiderIgnoreFragment") {
        operand.items.push_back(combined(element));
      } else if (type == "InteractionUse" || type == "PartDecomposition") {
        operand.items.push_back(use_of(element));
      } else if (type.ends_with("ExecutionSpecification")) {
        executions_.push_back(element);
        if (!trimmed(xmi::text_of(document_.follow(element, "behavior"))).empty())
          note_data(element, "the action");
      } else if (type == "StateInvariant") {
        note_data(element, "the invariant");
      } else {
        document_.fail(element, fmt::format("a fragment of the type '{}' is not supported", type));
      }
    }
    return operand;
  }

  Item occurrence_of(Element element) {
    const Element covered = document_.follow(element, "covered");
    const auto lifeline = lifelines_.find(covered ? covered : element);
    Item item = fragment_for(element);
    if (lifeline == lifelines_.end()) {
      if (covered) document_.fail(element, "this occurrence lies on a lifeline of another interaction");
      // Editors leave these behind. It is an error only if a message ends here.
      extents_.erase(element);
      return item;
    }
    item = {.position = item.position, .occurrence = item.first};
    diagram_.occurrences[item.occurrence].lifelines = {lifeline->second};
    extents_[element] = {item.occurrence, item.occurrence};
    return item;
  }

  /// `*`, a negative number, and a name that stands for a number all leave it open.
  std::optional<std::uint64_t> count_of(Element guard, const char* property) {
    const Element value = document_.follow(guard, property);
    const std::string text(trimmed(xmi::text_of(value)));
    const std::optional<std::int64_t> number = literal_value(text);
    if (!number && !text.empty() && text != "*") note_data(value, "the number of rounds");
    if (!value) return std::nullopt;
    return number && *number >= 0 ? static_cast<std::uint64_t>(*number) : unbounded;
  }

  void read_rounds(Element guard, Item& loop) {
    const std::optional<std::uint64_t> least = count_of(guard, "minint");
    loop.least = least == unbounded ? 0 : least.value_or(0);
    loop.most = count_of(guard, "maxint").value_or(loop.least > 0 ? loop.least : unbounded);
  }

  /// Any other guard is prose, or what an editor puts there.
  static bool tests_data(Element guard) {
    const std::string text(trimmed(xmi::text_of(guard)));
    return text == "false" || text.find_first_of("<>=!&|") != std::string::npos;
  }

  Item combined(Element element) {
    Item item = fragment_for(element);
    std::string name = xmi::property_of(element, "interactionOperator");
    if (name.empty()) name = "seq";
    std::size_t tests = 0;
    for (const Element operand : element.children("operand")) {
      item.operands.push_back(operand_of(operand));
      const Element guard = document_.follow(operand, "guard");
      if (guard && name == "loop") read_rounds(guard, item);
      if (!tests_data(guard)) continue;
      note_data(guard, "the guard");
      ++tests;
    }
    // If all its guards are false, an `alt` does nothing.
    if (name == "alt" && tests > 1 && tests == item.operands.size())
      keep_first(diagram_.gap, Remark{item.position, "the run without any operand of the 'alt'"});
    apply_operator(item, name, diagram_, sources_);
    return item;
  }

  Item use_of(Element element) {
    Item item = fragment_for(element);
    item.kind = Item::Kind::ref;
    item.target = document_.follow(element, "refersTo").attribute("xmi:id").value();
    for (const Element gate : element.children("actualGate")) {
      for (Index number = 0; number < messages_.size(); ++number) {
        if (document_.follow(messages_[number], "sendEvent") == gate ||
            document_.follow(messages_[number], "receiveEvent") == gate) {
          item.gates[gate_name(gate, messages_[number])] = number;
        }
      }
    }
    return item;
  }

  /// A gate without a name goes by that of its message.
  static std::string gate_name(Element gate, Element message) {
    return name_of(gate).empty() ? name_or_id(message) : name_of(gate);
  }

  Index end_of(Element element, const char* property, Message& message) {
    const Element end = document_.follow(element, property);
    const auto number = static_cast<Index>(diagram_.messages.size());
    if (!end) return absent;
    if (is_gate(end)) {
      if (end.parent() == interaction_) message.gate = gate_name(end, element);
      if (std::string_view(end.name()) == "cfragmentGate")
        crossings_[{end.parent(), gate_name(end, element)}].push_back(number);
      return absent;
    }
    const auto extent = extents_.find(end);
    if (extent == extents_.end() || diagram_.occurrences[extent->second.to].lifelines.empty())
      document_.fail(element, fmt::format("its '{}' lies on no lifeline of this interaction", property));
    Occurrence& occurrence = diagram_.occurrences[extent->second.to];
    if (occurrence.message != absent)
      document_.fail(end, "this occurrence is the end of two messages, or both ends of one");
    occurrence.message = number;
    return extent->second.to;
  }

  void add_message(Element element) {
    const std::string signature = name_of(document_.follow(element, "signature"));
    Message message = message_labelled(std::string(trimmed(signature.empty() ? name_of(element) : signature)),
                                       document_.at(element));
    if (element.child("argument")) message.arguments.clear();
    for (const Element argument : element.children("argument")) {
      // A literal with a name and no value stands for a parameter.
      const bool parameter =
          !name_of(argument).empty() && !argument.attribute("value") && !argument.first_child();
      message.arguments.emplace_back(trimmed(parameter ? name_of(argument) : xmi::text_of(argument)));
    }
    message.send = end_of(element, "sendEvent", message);
    message.receive = end_of(element, "receiveEvent", message);
    if (message.send != absent || message.receive != absent) {
      extents_[element] = {message.send == absent ? message.receive : message.send,
                           message.receive == absent ? message.send : message.receive};
    }
    diagram_.messages.push_back(std::move(message));
  }

  /// Two messages that meet at the frame of a combined fragment are one.
  void join_gates() {
    for (const auto& [gate, numbers] : crossings_) {
      if (numbers.size() != 2) continue;
      const bool forwards = diagram_.messages[numbers[0]].send != absent;
      Message& first = diagram_.messages[numbers[forwards ? 0 : 1]];
      Message& second = diagram_.messages[numbers[forwards ? 1 : 0]];
      if (first.send == absent || second.receive == absent) continue;
      first.receive = std::exchange(second.receive, absent);
      diagram_.occurrences[first.receive].message = numbers[forwards ? 0 : 1];
    }
  }

  xmi::Document& document_;
  const Sources& sources_;
  Element interaction_;
  Diagram diagram_;
  Extents extents_;
  /// By a lifeline, and by what covers it.
  std::map<Element, Index> lifelines_;
  std::set<std::string> names_;
  std::vector<Element> messages_;
  std::vector<Element> executions_;
  std::map<std::pair<Element, std::string>, std::vector<Index>> crossings_;
};

}  // namespace

std::vector<Diagram> read_interactions(xmi::Document& document, const Sources& sources) {
  std::vector<Diagram> diagrams;
  for (const Element interaction : document.all("Interaction"))
    diagrams.push_back(Reader(document, sources, interaction).read());
  return diagrams;
}

}  // namespace trawl::sequence
