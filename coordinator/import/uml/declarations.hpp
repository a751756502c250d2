#pragma once

#include <map>
#include <vector>

#include "coordinator/import/statechart/chart.hpp"
#include "coordinator/import/xmi/document.hpp"

namespace trawl::uml {

using xmi::Element;

/// Reads types, attributes, signals, and the code in behaviours and constraints.
class Declarations {
 public:
  Declarations(xmi::Document& document, statechart::System& system);

  /// `classifier` and all that it specialises, the most general last.
  std::vector<Element> lineage(Element classifier);
  /// Its attributes and ports, inherited ones first.
  std::vector<Element> attributes(Element classifier);
  /// Null if there is none, or it is in a library.
  Element type(Element typed);
  /// The upper bound of a multiplicity; empty for `*`.
  std::optional<std::uint32_t> bound(Element element, const char* which);

  /// Gives `chart` the data, ports and operations of a class, or of a state machine.
  void add_members(Element classifier, statechart::Chart& chart);
  /// Declares a signal or an operation as a message, and gives its name.
  std::string signal(Element element);

  /// Empty if it has no text.
  std::optional<statechart::Expression> expression(Element specification);
  statechart::Block behaviour(Element element);

 private:
  void add_attribute(Element attribute, statechart::Chart& chart);
  void add_data(Element typed, const std::string& name, int depth, std::vector<statechart::Datum>& data);
  statechart::Type simple_type(Element typed);
  void number_literals(const std::vector<Element>& enumerations);
  std::string expression_text(Element specification);
  statechart::Block activity(Element element);

  xmi::Document& document_;
  statechart::System& system_;
  std::map<Element, std::map<std::int64_t, std::string>> literals_;
};

}  // namespace trawl::uml
