#pragma once

#include "coordinator/export/tests/formats.hpp"

namespace trawl::testing {

/// What a model and its ports are called in TTCN-3. Prefixes keep them apart from keywords.
struct TtcnNames {
  explicit TtcnNames(const Suite& suite);

  std::string types_module;
  std::string tests_module;
  /// The type of each port's messages, whose fields are `v1`, `v2` and so on.
  Table<PortId, std::string> messages;
  /// The constant for each name of an enumeration's value.
  std::map<std::pair<std::string, std::int64_t>, std::string> constants;
};

const char* ttcn_type(Sort sort);

std::string ttcn_tests_module(const Suite& suite, const TtcnNames& names);

/// The header and the source of a test port that talks to a program, in the lines of logs.
std::vector<SuiteFile> ttcn_port_files(const Interface& interface, const TtcnNames& names);

}  // namespace trawl::testing
