#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/trawl_command.hpp"

namespace trawl::testing {

using ::testing::HasSubstr;
using ::testing::Not;
using Json = nlohmann::json;
using Words = std::vector<std::string>;

inline const std::string examples = TRAWL_SOURCE_DIR "/configs/examples/";

/// `text` with `after` in place of the first `before`.
inline std::string replaced(std::string text, const std::string& before, const std::string& after) {
  const std::size_t at = text.find(before);
  EXPECT_NE(at, std::string::npos) << before;
  return text.replace(at, before.size(), after);
}

/// Runs the real binary in a folder of the test's own.
class CommandTest : public ::testing::Test {
 protected:
  CommandResult run(const Words& words, const std::string& input = "") {
    return run_trawl(folder_, words, input);
  }

  /// The report of a command that is to end with `status`.
  Json json(Words words, int status = 0) {
    words.emplace_back("--json");
    const CommandResult result = run(words);
    EXPECT_EQ(result.status, status) << result.out << result.err;
    return result.json();
  }

  /// The text of a trace that is to be reproduced.
  std::string replay(const Json& trace) {
    const CommandResult result = run({"replay", trace.get<std::string>()});
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    return result.out;
  }

  std::string text_of(const std::string& path) { return read_file(folder_.path() / path); }

  ScratchFolder folder_;
};

}  // namespace trawl::testing
