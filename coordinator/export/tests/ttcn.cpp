#include "coordinator/export/tests/ttcn.hpp"

#include <fmt/core.h>

#include "coordinator/export/tests/names.hpp"
#include "coordinator/export/tests/ttcn_runtime.hpp"
#include "coordinator/export/words.hpp"

namespace trawl::testing {
namespace {

/// Statecharts count in milliseconds. xLIA has no unit, and its models mostly mean seconds.
const char* seconds_per_unit(const Model& model) { return model.language == "xlia" ? "1.0" : "0.001"; }

std::string types_module(const Suite& suite, const TtcnNames& names) {
  std::string text = fmt::format(
      "// The messages and components of a suite {}.\nmodule {} {{\n\n"
      "// The model's unit of time.\nmodulepar float SECONDS_PER_UNIT := {};\n"
      "// How many seconds a measured delay may be off.\nmodulepar float TOLERANCE := 0.05;\n"
      "// How many seconds past its planned time an output is awaited, if the model sets no earlier "
      "deadline.\n"
      "modulepar float PATIENCE := 10.0;\n\n",
      generated_mark, names.types_module, seconds_per_unit(suite.model));
  for (const auto& [value, constant] : names.constants)
    text += fmt::format("const integer {} := {};\n", constant, value.second);
  std::string directions;
  for (const PortId id : suite.interface.ports.ids()) {
    const Port& port = suite.interface.ports[id];
    std::vector<std::string> fields;
    fields.reserve(port.fields.size());
    for (const Field& field : port.fields)
      fields.push_back(fmt::format("{} v{}", ttcn_type(field.sort), fields.size() + 1));
    text += fmt::format("type record {} {{ {} }}\n", names.messages[id], joined(fields, ", "));
    directions +=
        fmt::format("  {} {};\n", port.direction == Direction::input ? "out" : "in", names.messages[id]);
  }
  return text + "\ntype port SystemPort message {\n" + directions +
         "  // Whatever the system says that is no message of the model.\n  in charstring;\n}\n" +
         ttcn_runtime + "\n}\n";
}

std::string build_script(const TtcnNames& names) {
  return fmt::format(R"sh(#!/bin/sh
# Builds ./suite with Debian's eclipse-titan; {0}. Run it as: ./suite suite.cfg
set -e
cd "$(dirname "$0")"
ttcn3_compiler -q {1}.ttcn {2}.ttcn
c++ -w -DLINUX -I/usr/include/titan -o suite {1}.cc {2}.cc SystemPort.cc \
  -L/usr/lib/titan -Wl,-rpath,/usr/lib/titan -lttcn3-dynamic
)sh",
                     generated_mark, names.types_module, names.tests_module);
}

std::string configuration(const Suite& suite, const TtcnNames& names) {
  return fmt::format(
      "// Never written over, once it is here.\n[MODULE_PARAMETERS]\nSECONDS_PER_UNIT := {}\nTOLERANCE := "
      "0.05\nPATIENCE := 10.0\n\n"
      "[TESTPORT_PARAMETERS]\n// Started for each test. It reads `input` lines and writes `output` lines.\n"
      "*.sut.command := \"./system\"\n// If not empty, time starts when the program has written this line.\n"
      "*.sut.ready := \"\"\n\n[LOGGING]\nLogFile := \"suite.out\"\nConsoleMask := ERROR | TESTCASE | "
      "STATISTICS\n\n"
      "[EXECUTE]\n{}.control\n",
      seconds_per_unit(suite.model), names.tests_module);
}

}  // namespace

const char* ttcn_type(Sort sort) {
  constexpr const char* types[] = {"boolean", "integer", "float", "charstring"};
  return types[static_cast<int>(sort)];
}

TtcnNames::TtcnNames(const Suite& suite) {
  Identifiers identifiers;
  types_module = identifiers.make("Types_", suite.model.name);
  tests_module = identifiers.make("Tests_", suite.model.name);
  for (const Port& port : suite.interface.ports) {
    messages.add(identifiers.make(port.direction == Direction::input ? "Input_" : "Output_", port.name));
    for (const Field& field : port.fields) {
      for (const auto& [number, name] : field.names) {
        if (!constants.contains({name, number})) constants[{name, number}] = identifiers.make("c_", name);
      }
    }
  }
}

std::vector<SuiteFile> ttcn_files(const Suite& suite) {
  const TtcnNames names(suite);
  std::vector<SuiteFile> files = ttcn_port_files(suite.interface, names);
  files.push_back({names.types_module + ".ttcn", types_module(suite, names), false});
  files.push_back({names.tests_module + ".ttcn", ttcn_tests_module(suite, names)});
  files.push_back({"build.sh", build_script(names), false});
  files.push_back({"suite.cfg", configuration(suite, names), false});
  return files;
}

}  // namespace trawl::testing
