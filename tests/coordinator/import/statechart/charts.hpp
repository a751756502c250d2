#pragma once

#include <string>

/// Short ways to write charts.
namespace trawl::testing::charts {

inline std::string scxml(const std::string& states) {
  return "<scxml xmlns='http://www.w3.org/2005/07/scxml' datamodel='ecmascript'>" + states + "</scxml>";
}

inline std::string tag(const std::string& name, const std::string& attributes,
                       const std::string& content = "") {
  return '<' + name + ' ' + attributes + '>' + content + "</" + name + ">\n";
}

// In XMI, each element's name is its id.
inline std::string element(const std::string& name, const std::string& type, const std::string& id,
                           const std::string& content = "", const std::string& attributes = "") {
  return tag(name, "xmi:type='uml:" + type + "' xmi:id='" + id + "' name='" + id + "' " + attributes,
             content);
}

inline std::string code(const std::string& role, const std::string& body) {
  return body.empty() ? ""
                      : tag(role, "xmi:type='uml:OpaqueBehavior'", "<body><![CDATA[" + body + "]]></body>");
}

inline std::string state(const std::string& id, const std::string& content = "") {
  return element("subvertex", "State", id, content);
}

/// A state that says when it is entered and left.
inline std::string loud(const std::string& id, const std::string& content = "") {
  return state(id, code("entry", "send in" + id) + code("exit", "send out" + id) + content);
}

inline std::string final_state(const std::string& id) { return element("subvertex", "FinalState", id); }

inline std::string pseudo(const std::string& id, const std::string& kind, const char* role = "subvertex") {
  return element(role, "Pseudostate", id, "", "kind='" + kind + "'");
}

struct Label {
  /// The id of an event.
  std::string on;
  std::string guard;
  std::string effect;
  std::string attributes;
};

inline std::string edge(const std::string& source, const std::string& target, const Label& label = {}) {
  std::string content = code("effect", label.effect);
  if (!label.on.empty()) content += tag("trigger", "event='on." + label.on + "'");
  if (!label.guard.empty())
    content += tag("guard", "xmi:type='uml:Constraint'",
                   tag("specification", "", "<body><![CDATA[" + label.guard + "]]></body>"));
  return tag("transition", "source='" + source + "' target='" + target + "' " + label.attributes, content);
}

/// A region that starts in `first`.
inline std::string region(const std::string& first, const std::string& content) {
  return tag("region", "", pseudo("to." + first, "initial") + edge("to." + first, first) + content);
}

inline std::string integer(const std::string& name, const std::string& value = "") {
  return element(
      "ownedAttribute", "Property", name,
      value.empty() ? "" : tag("defaultValue", "xmi:type='uml:LiteralInteger' value='" + value + "'"),
      "type='Integer'");
}

inline std::string signal(const std::string& name, const std::string& content = "") {
  return element("packagedElement", "Signal", name, content) +
         element("packagedElement", "SignalEvent", "on." + name, "", "signal='" + name + "'");
}

inline std::string active_class(const std::string& name, const std::string& members,
                                const std::string& regions) {
  return element("packagedElement", "Class", name,
                 members + element("ownedBehavior", "StateMachine", name + ".machine", regions));
}

/// With the signals a, b, c and set(n), the subtype `special` of a, and the events `wait` and `big`.
inline std::string uml_model(const std::string& elements) {
  return tag(
      "uml:Model",
      "xmlns:uml='http://www.eclipse.org/uml2/5.0.0/UML' xmlns:xmi='http://www.omg.org/spec/XMI/20131001'",
      element("packagedElement", "PrimitiveType", "Integer") + signal("a") + signal("b") + signal("c") +
          signal("set", integer("n")) + signal("special", "<generalization general='a'/>") +
          element("packagedElement", "TimeEvent", "on.wait",
                  "<when><expr xmi:type='uml:LiteralInteger' value='100'/></when>", "isRelative='true'") +
          element("packagedElement", "ChangeEvent", "on.big",
                  "<changeExpression><body>x > 1</body></changeExpression>") +
          elements);
}

/// One machine, with the variables x and y.
inline std::string uml(const std::string& regions, const std::string& others = "") {
  return uml_model(active_class("M", integer("x", "0") + integer("y", "0"), regions) + others);
}

}  // namespace trawl::testing::charts
