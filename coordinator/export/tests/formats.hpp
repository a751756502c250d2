#pragma once

#include <set>
#include <string>
#include <vector>

#include "coordinator/testing/generation/suite.hpp"

namespace trawl::testing {

inline constexpr const char* test_formats = "log|json|jsonl|plantuml|ttcn3";
/// Stands in the first lines of every test's file.
inline constexpr const char* generated_mark = "made by trawl testgen";

struct SuiteFile {
  std::string name;
  std::string text;
  /// It holds one test or more, and is not merely needed to run them.
  bool is_test = true;
};

/// `format` is one of `test_formats`.
std::vector<SuiteFile> suite_files(const Suite& suite, const std::string& format);

/// Its name, the goals that it meets and what it assumes, as single lines.
std::vector<std::string> remarks_on(const Suite& suite, std::size_t test);
std::string test_plantuml(const Suite& suite, std::size_t test);

/// The modules, a test port that talks to a program, and a configuration, for Eclipse Titan.
std::vector<SuiteFile> ttcn_files(const Suite& suite);

struct TesterOptions {
  std::string clock = "cl";
  std::string timeout = "TM";
  /// Inputs that come from elsewhere, and that the tester only sees.
  std::set<PortId> uncontrollable;
};

/// The inputs that go by `name`, with or without their machine. Throws InputError if there are none.
std::set<PortId> inputs_named(const Interface& interface, const std::string& name);

/// The tester automaton of one test.
struct TesterTexts {
  std::string xlia;
  std::string plantuml;
  std::string json;
};
TesterTexts tester_texts(const Suite& suite, const Test& test, const TesterOptions& options);

/// Writes the files into `folder`, which it makes, and returns their paths. Throws Failure.
std::vector<std::string> write_files(const std::string& folder, const std::vector<SuiteFile>& files);

std::string suite_text(const Suite& suite, const std::string& folder);
/// `tests` and `files` are paths.
std::string suite_json(const Suite& suite, const std::vector<std::string>& tests,
                       const std::vector<std::string>& files);

}  // namespace trawl::testing
