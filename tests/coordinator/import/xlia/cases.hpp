#pragma once

#include <string>
#include <vector>

namespace trawl::testing {

/// A model with the tree that xLIA's rules give it, worked out from those rules.
struct XliaCase {
  const char* name;
  /// The system, without the file's header.
  std::string system;
  std::vector<std::size_t> per_depth;
  /// Holds for every value of every node at the last depth that has any.
  const char* finally = "true";
  /// The run-time error that the model has, if any.
  const char* finding = "";

  [[nodiscard]] std::string text() const { return "@xlia< system , 1.0 >:\n" + system; }
};

/// Statements, expressions and types.
std::vector<XliaCase> data_cases();
/// State machines, schedules and time.
std::vector<XliaCase> machine_cases();
std::vector<XliaCase> communication_cases();

/// A system with no machines whose every step is `step`.
inline std::string stepping(const std::string& declarations, const std::string& step) {
  return "system S { @property: " + declarations + " @moe: @run{ " + step + " } }";
}

/// A system of one state machine, M. `note(k)` appends the digit k to `log`.
inline std::string one_machine(const std::string& declarations, const std::string& states) {
  return "system S { @property: var int log = 0; " + declarations +
         " @macro: routine note(int k) { log = log * 10 + k; } @machine: statemachine M { @region: " +
         states + " } }";
}

}  // namespace trawl::testing
