#include <fmt/core.h>

#include "coordinator/export/source_text.hpp"
#include "coordinator/export/tests/ttcn.hpp"
#include "coordinator/export/tests/ttcn_runtime.hpp"

namespace trawl::testing {
namespace {

/// Titan doubles the underscores of a name.
std::string in_cpp(const std::string& name) {
  std::string doubled;
  for (const char character : name) doubled.append(character == '_' ? 2 : 1, character);
  return doubled;
}

std::string names_of(const Field& field) {
  std::string text = "Names{";
  for (const auto& [number, name] : field.names)
    text += fmt::format("{{{}, {}}}, ", string_literal(name), number);
  return text + '}';
}

std::string sender(const Port& port, const std::string& type) {
  std::string line = "std::string(" + string_literal(log_line(port, {})) + ')';
  for (std::size_t i = 0; i < port.fields.size(); ++i) {
    line += fmt::format(" +\n             \"{}\" + spell(message.v{}(), {})", i == 0 ? "(" : ", ", i + 1,
                        names_of(port.fields[i]));
  }
  return fmt::format("\nvoid SystemPort::outgoing_send(const {}&{}) {{\n  write_line({}{});\n}}\n", type,
                     port.fields.empty() ? "" : " message", line, port.fields.empty() ? "" : " + \")\"");
}

std::string receiver(const Port& port, const std::string& type) {
  std::string text = fmt::format("  if (words[0] == {} && words.size() == {}) {{\n    {} message{};\n",
                                 string_literal(log_line(port, {})), port.fields.size() + 1, type,
                                 port.fields.empty() ? "(NULL_VALUE)" : "");
  for (std::size_t i = 0; i < port.fields.size(); ++i) {
    text += fmt::format("    if (!parse(words[{0}], {1}, message.v{0}())) return false;\n", i + 1,
                        names_of(port.fields[i]));
  }
  return text + "    incoming_message(message);\n    return true;\n  }\n";
}

constexpr const char* port_header = R"text(// A test port that talks to a program, {mark}.
// Replace it to reach a system in another way.
#ifndef SystemPort_HH
#define SystemPort_HH

#include <string>
#include <vector>

#include "{module}.hh"

namespace {space} {{

class SystemPort : public SystemPort_BASE {{
 public:
  SystemPort(const char* name = 0) : SystemPort_BASE(name) {{}}
  void set_parameter(const char* name, const char* value);

 protected:
  void user_map(const char* system_port, Map_Params& parameters);
  void user_unmap(const char* system_port, Map_Params& parameters);
  void Handle_Fd_Event_Readable(int descriptor);
{senders}
 private:
  void write_line(const std::string& line);
  bool deliver(const std::vector<std::string>& words);

  std::string command_, ready_, line_;
  int program_ = 0, stream_ = -1;
  bool listening_ = false;
}};

}}

#endif
)text";

}  // namespace

std::vector<SuiteFile> ttcn_port_files(const Interface& interface, const TtcnNames& names) {
  std::string declarations;
  std::string senders;
  std::string receivers;
  for (const PortId id : interface.ports.ids()) {
    const std::string type = in_cpp(names.messages[id]);
    if (interface.ports[id].direction == Direction::output) {
      receivers += receiver(interface.ports[id], type);
    } else {
      declarations += fmt::format("  void outgoing_send(const {}& message);\n", type);
      senders += sender(interface.ports[id], type);
    }
  }
  const std::string space = in_cpp(names.types_module);
  std::string header = fmt::format(fmt::runtime(port_header), fmt::arg("mark", generated_mark),
                                   fmt::arg("module", names.types_module), fmt::arg("space", space),
                                   fmt::arg("senders", declarations));
  std::string source = fmt::format(
      "// A test port that talks to a program, {}.\n#include \"SystemPort.hh\"\n{}\nnamespace {} {{\n{}{}\n"
      "bool SystemPort::deliver(const std::vector<std::string>& words) {{\n{}  return false;\n}}\n\n}}\n",
      generated_mark, port_runtime, space, port_members, senders, receivers);
  return {{"SystemPort.hh", std::move(header), false}, {"SystemPort.cc", std::move(source), false}};
}

}  // namespace trawl::testing
