#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace trawl {

struct JunitCase {
  enum class Result : std::uint8_t { passed, failure, error, skipped };

  std::string suite;
  std::string name;
  double seconds = 0;
  Result result = Result::passed;
  /// The rest is written only if it has not passed, and `type` only for a failure.
  std::string message;
  std::string type;
  /// Lines of valid UTF-8, with no control character but their ends.
  std::string text;
};

/// Cases in a row with the same `suite` make one.
std::string junit_xml(const std::string& title, const std::vector<JunitCase>& cases);

}  // namespace trawl
