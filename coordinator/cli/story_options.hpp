#pragma once

#include "coordinator/cli/options.hpp"
#include "coordinator/export/stories.hpp"

namespace trawl {

/// How `replay` and `simulate` show an execution.
class StoryOptions {
 public:
  void declare(Options& options);

  [[nodiscard]] bool is_text() const { return format() == "text"; }
  [[nodiscard]] bool is_json() const { return format() == "json"; }
  void print(const Model& model, const Trace& trace, const StoryFacts& facts) const;
  [[nodiscard]] std::string format() const { return json_ ? "json" : format_; }
  [[nodiscard]] bool shows_all() const { return all_; }

 private:
  std::string format_ = "text";
  bool json_ = false;
  bool all_ = false;
};

/// Why `followed`, which did not arrive, is not the execution that `record` holds.
std::string divergence_text(const TraceRecord& record, const Followed& followed);

}  // namespace trawl
