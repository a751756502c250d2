#pragma once

#include <set>
#include <string>

#include "common/model/model.hpp"
#include "coordinator/import/statechart/chart.hpp"
#include "coordinator/import/xmi/xml_file.hpp"

namespace trawl::scxml {

/// Reads the data and the executable content of one file.
class Content {
 public:
  Content(const XmlFile& xml, Model& model, statechart::Chart& chart);

  /// The element's name if it is one of SCXML's, else empty.
  [[nodiscard]] std::string_view tag(pugi::xml_node element) const;
  /// Warns of the attributes without a namespace that are not among the words of `known`.
  void check_attributes(pugi::xml_node element, std::string_view known) const;

  [[nodiscard]] statechart::Expression expression(pugi::xml_node element, const char* attribute) const;
  statechart::Block block(pugi::xml_node parent);
  statechart::Block script(pugi::xml_node element) const;
  /// Declares the data of a `<datamodel>`, and gives the assignments of their initial values.
  statechart::Block data(pugi::xml_node datamodel, bool is_late);
  /// Raises `name`, with the values in `holder` if that is not null.
  statechart::Action raise(const std::string& name, Position position, pugi::xml_node holder = {}) const;

  /// Raises the event `name` that says that a state is done.
  [[nodiscard]] statechart::Block completion(const std::string& name, Position position,
                                             pugi::xml_node donedata) const;

 private:
  void survey(pugi::xml_node element);
  void declare(const std::string& name, const statechart::Expression& value, bool is_late,
               statechart::Block& initial);
  void append(pugi::xml_node element, statechart::Block& block);
  void append_foreign(pugi::xml_node element, statechart::Block& block);
  statechart::Block sequence(pugi::xml_node parent);
  [[nodiscard]] statechart::Expression value(pugi::xml_node element) const;
  statechart::Action conditional(pugi::xml_node element);
  statechart::Action loop(pugi::xml_node element);

  // errors.cpp
  [[nodiscard]] bool is_undeclared(const std::string& location) const;
  /// Why `element` is certain to raise an error; empty if it is not.
  [[nodiscard]] std::string flaw_of(pugi::xml_node element) const;
  [[nodiscard]] statechart::Action error(pugi::xml_node element, const std::string& cause) const;
  statechart::Block failure(pugi::xml_node element, const std::string& cause);

  // sends.cpp
  /// The values that computed attributes, such as "eventexpr", have in one case. Empty if none is known.
  using Case = std::map<std::string, std::optional<std::string>>;
  [[nodiscard]] std::set<std::string> texts_in(const statechart::Expression& expression) const;
  statechart::Block by_cases(pugi::xml_node element, Case known, std::size_t cases);
  statechart::Block send(pugi::xml_node element, const Case& known);
  [[nodiscard]] statechart::Action cancel(pugi::xml_node element, const Case& known) const;
  [[nodiscard]] std::optional<std::string> event_name(pugi::xml_node send, const Case& known) const;
  [[nodiscard]] std::optional<std::string> fixed(pugi::xml_node element, const std::string& attribute,
                                                 const Case& known) const;
  void add_values(pugi::xml_node holder, statechart::Action& send) const;

  const XmlFile& xml_;
  Model& model_;
  statechart::Chart& chart_;
  std::string prefix_;
  std::set<std::string> declared_;
  std::set<std::string> descriptors_;
  std::set<std::string> id_locations_;
  /// Nothing but `<data>` and `<foreach>` can declare a variable.
  bool is_closed_ = true;
  bool is_ecmascript_ = false;
  /// By variable: the texts that are written in its assignments.
  std::map<std::string, std::set<std::string>> texts_;
  std::size_t failures_ = 0;
};

}  // namespace trawl::scxml
