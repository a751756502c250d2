#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/sequence/interactions.hpp"
#include "coordinator/import/sequence/timing_text.hpp"

namespace trawl::sequence {
namespace {

using xmi::Element;
using xmi::name_of;
using xmi::text_of;
using xmi::type_of;

class ConstraintReader {
 public:
  ConstraintReader(xmi::Document& document, Element interaction, const Extents& extents,
                   const Sources& sources, Diagram& diagram)
      : document_(document),
        interaction_(interaction),
        extents_(extents),
        sources_(sources),
        diagram_(diagram) {}

  void read() {
    name_elements();
    for (const char* type : {"TimeConstraint", "DurationConstraint", "IntervalConstraint", "Constraint"}) {
      for (const Element constraint : document_.all(type)) read_constraint(constraint);
    }
    for (const Element comment : document_.all("Comment")) {
      const std::string text(trimmed(text_of(comment)));
      const bool compares = text.find_first_of("<>=") != std::string::npos;
      if (is_inside(comment) && text.starts_with('@') && compares) add(text, comment, {});
    }
    for (const auto& [element, extent] : extents_) {
      for (const Element stereotype : document_.stereotypes(element)) read_stereotype(stereotype, extent);
    }
    for (const Element owner : owners_of_orderings()) {
      for (const Element ordering : owner.children("generalOrdering")) add_ordering(ordering);
    }
    std::ranges::stable_sort(diagram_.timings, {}, &Timing::position);
  }

 private:
  [[nodiscard]] bool is_inside(Element element) const {
    while (element && type_of(element) != "Interaction") element = element.parent();
    return element == interaction_;
  }

  [[nodiscard]] std::vector<Element> owners_of_orderings() const {
    std::vector<Element> owners;
    for (const auto& [element, extent] : extents_) owners.push_back(element);
    for (const Element operand : document_.all("InteractionOperand")) {
      if (is_inside(operand)) owners.push_back(operand);
    }
    return owners;
  }

  void add_ordering(Element ordering) {
    const auto before = extents_.find(document_.require(ordering, "before"));
    const auto after = extents_.find(document_.require(ordering, "after"));
    if (before == extents_.end() || after == extents_.end())
      document_.fail(ordering, "this ordering leads to no occurrence of its interaction");
    diagram_.orderings.push_back({before->second.to, after->second.from});
  }

  /// `firstEvent` says for each element whether its start is meant, or its end.
  static std::vector<std::string> first_events(Element element) {
    std::vector<std::string> flags = words_of_list(element.attribute("firstEvent").value());
    for (const Element flag : element.children("firstEvent")) flags.emplace_back(flag.text().get());
    return flags;
  }

  /// What an observation or a constraint measures. Empty unless that lies in this interaction.
  [[nodiscard]] std::optional<Span> measured(Element measure, const std::vector<Element>& elements) const {
    if (elements.empty() || !extents_.contains(elements.front()) || !extents_.contains(elements.back()))
      return std::nullopt;
    const std::vector<std::string> flags = first_events(measure);
    const auto end_of = [&](std::size_t place, bool first) {
      const Span extent = extents_.at(elements[place]);
      return (place < flags.size() ? flags[place] == "true" : first) ? extent.from : extent.to;
    };
    if (type_of(measure).starts_with("Time")) return Span{absent, end_of(0, true)};
    if (elements.size() == 1) return extents_.at(elements[0]);
    // Occurrences are numbered from the top, and a duration has no sign.
    const std::size_t last = elements.size() - 1;
    const bool downwards = extents_.at(elements[0]).from <= extents_.at(elements[last]).from;
    return Span{end_of(downwards ? 0 : last, true), end_of(downwards ? last : 0, false)};
  }

  void name_elements() {
    for (const char* type : {"TimeObservation", "DurationObservation"}) {
      for (const Element observation : document_.all(type)) {
        if (const auto span = measured(observation, document_.follow_all(observation, "event")))
          names_.try_emplace(name_of(observation), *span);
      }
    }
    const auto add_name = [&](const std::string& name, Span extent) {
      for (const char* suffix : {"", ".start", ".send"})
        names_.try_emplace(name + suffix, Span{absent, extent.from});
      for (const char* suffix : {".end", ".finish", ".receive"})
        names_.try_emplace(name + suffix, Span{absent, extent.to});
    };
    for (const auto& [element, extent] : extents_) add_name(name_of(element), extent);
    for (const Message& message : diagram_.messages) {
      if (message.send != absent && message.receive != absent)
        add_name(message.name, {message.send, message.receive});
    }
  }

  [[nodiscard]] ReadTimings attempt(const std::string& text, Element source, Span subject) const {
    const auto named = [&](const std::string& name) {
      const auto found = names_.find(name);
      return found == names_.end() ? std::nullopt : std::optional(found->second);
    };
    const Index instant = subject.from == absent ? subject.to : subject.from;
    return read_timings(text, {named, subject.from == subject.to ? Span{} : subject, instant},
                        document_.at(source));
  }

  void add(const std::string& text, Element source, Span subject) {
    const ReadTimings read = attempt(text, source, subject);
    if (!read.fault.empty()) diagram_.note_unread(sources_, document_.at(source), read.fault);
    diagram_.timings.insert(diagram_.timings.end(), read.timings.begin(), read.timings.end());
  }

  /// Without constrained elements, the ends of its interval may name an observation.
  std::optional<Span> subject_of(Element constraint, Element interval) {
    const std::vector<Element> elements = document_.follow_all(constraint, "constrainedElement");
    if (!elements.empty()) return measured(constraint, elements);
    for (const char* end : {"min", "max"}) {
      const Element limit = interval ? document_.follow(interval, end) : Element();
      if (const Element observation = limit ? document_.follow(limit, "observation") : Element())
        return measured(observation, document_.follow_all(observation, "event"));
    }
    return measured(constraint, {constraint.parent()});
  }

  std::string interval_text(Element interval) {
    std::string text;
    for (const bool upper : {false, true}) {
      const Element limit = document_.follow(interval, upper ? "max" : "min");
      const std::string value(trimmed(text_of(limit)));
      if (value.empty() || value == "*" || value == "-1") continue;
      text += fmt::format("{}{} {}", text.empty() ? "" : " and ", upper ? "<=" : ">=", value);
    }
    return text;
  }

  void read_constraint(Element constraint) {
    const Element specification = constraint.child("specification");
    const bool is_interval = type_of(specification).ends_with("Interval");
    const std::optional<Span> subject = subject_of(constraint, is_interval ? specification : Element());
    const std::string text =
        is_interval ? interval_text(specification) : std::string(trimmed(text_of(constraint)));
    if (text.empty()) return;
    const bool timed = type_of(constraint) != "Constraint" ||
                       lower_case(xmi::property_of(specification, "language")) == "vsl" ||
                       std::ranges::any_of(document_.stereotypes(constraint), [](Element stereotype) {
                         return local_name(stereotype.name()).starts_with("Time");
                       });
    const bool own = subject || is_inside(constraint);
    // One that stands apart from any interaction belongs to that whose observations it names.
    const ReadTimings read = attempt(text, constraint, timed ? subject.value_or(Span{}) : Span{});
    if (read.fault.empty() || (timed && own)) {
      add(text, constraint, subject.value_or(Span{}));
    } else if (own) {
      diagram_.warnings.push_back(sources_.diagnostic(document_.at(constraint), "warning",
                                                      "this constraint is not about time, and is left out"));
      keep_first(diagram_.guess, Remark{document_.at(constraint), "the constraint"});
    }
  }

  /// MARTE's steps say how long an execution or a message takes. An estimate or an average limits nothing.
  void read_stereotype(Element stereotype, Span extent) {
    for (const auto& [property, prefix] :
         {std::pair{"execTime", ""}, {"latency", ""}, {"deadline", "<= "}, {"end2EndD", "<= "}}) {
      const std::string text(trimmed(xmi::property_of(stereotype, property)));
      if (text.empty() || text.find("statQ=mean") != std::string::npos) continue;
      add(prefix + text, stereotype, extent);
    }
  }

  xmi::Document& document_;
  Element interaction_;
  const Extents& extents_;
  const Sources& sources_;
  Diagram& diagram_;
  std::map<std::string, Span> names_;
};

}  // namespace

void read_constraints(xmi::Document& document, xmi::Element interaction, const Extents& extents,
                      const Sources& sources, Diagram& diagram) {
  ConstraintReader(document, interaction, extents, sources, diagram).read();
}

}  // namespace trawl::sequence
