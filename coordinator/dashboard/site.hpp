#pragma once

#include "coordinator/campaign/reports.hpp"
#include "coordinator/campaign/runner.hpp"
#include "coordinator/dashboard/server.hpp"

namespace trawl::dashboard {

/// The page and all that it asks for. No request names a file: checks and runs are looked up in their lists.
class Site {
 public:
  /// Without a `runner` it shows only the store.
  Site(campaign::Runner* runner, std::string store) : runner_(runner), store_(std::move(store)) {}

  Answer answer(const Query& query);

 private:
  Answer act(const Query& query);
  const campaign::Retelling& retelling(const std::string& name);
  Answer trace(const Query& query);
  Answer chart(const Query& query);
  Answer cut(const Query& query);

  campaign::Runner* runner_;
  std::string store_;
  /// The trace that was asked for last, and the text of its file.
  std::optional<campaign::Retelling> told_;
  std::string told_from_;
};

/// Answers the paths under /api/run. Empty for any other.
std::optional<Answer> answer_on_runs(const Query& query, const std::string& store);

}  // namespace trawl::dashboard
