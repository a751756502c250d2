#pragma once

#include <fmt/core.h>

#include "tests/support/command_test.hpp"

namespace trawl::testing {

struct Case {
  std::string log;
  /// The reason, and after a space the line, if there is one.
  std::string expected;
  /// Part of the message.
  std::string message;
};

inline int status_of(const std::string& verdict) {
  return std::map<std::string, int>{{"pass", 0}, {"fail", 1}, {"error", 2}, {"inconclusive", 3}}.at(verdict);
}

/// Judges all logs in one run, so that none may disturb the next.
inline void expect(const std::string& model, const std::vector<Case>& cases, const Words& options = {},
                   const std::string& extension = "txt") {
  const ScratchFolder folder;
  Words arguments{"verdict", model, "--json", "--threads", "1"};
  if (model.find('\n') != std::string::npos)
    arguments[1] = folder.write(model.starts_with("@xlia") ? "model.xlia" : "model.pml", model);
  for (std::size_t i = 0; i < cases.size(); ++i)
    arguments.push_back(folder.write(fmt::format("{}.{}", i, extension), cases[i].log));
  arguments.insert(arguments.end(), options.begin(), options.end());
  const CommandResult result = run_trawl(folder, arguments);
  const nlohmann::json report = result.json();
  EXPECT_EQ(result.status, status_of(report["verdict"]));
  ASSERT_EQ(report["logs"].size(), cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const nlohmann::json& log = report["logs"][i];
    const std::string line = log["line"].is_null() ? "" : " " + log["line"].dump();
    EXPECT_EQ(log["reason"].get<std::string>() + line, cases[i].expected)
        << cases[i].log.substr(0, 400) << log;
    EXPECT_THAT(log["message"].get<std::string>(), HasSubstr(cases[i].message));
  }
}

inline std::string system_of(const std::string& kind, const std::string& declarations,
                             const std::vector<std::string>& machines, const std::string& rest = "") {
  std::string text = fmt::format("@xlia< system , 1.0 >:\n{} system< and > S {{\n@property:\n{}\n@machine:\n",
                                 kind, declarations);
  for (std::size_t i = 0; i < machines.size(); ++i)
    text += fmt::format("statemachine M{} {{\n@region:\n{}\n}}\n", i, machines[i]);
  return text + rest + "\n}\n";
}

inline std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

}  // namespace trawl::testing
