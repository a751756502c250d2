#pragma once

#include <memory>
#include <span>

#include "coordinator/run/recorded_model.hpp"
#include "coordinator/run/workers/errand.hpp"
#include "coordinator/testing/verdict.hpp"

namespace trawl::testing {

/// A model made ready for the logs of a request, which must outlive it.
class LogJudge {
 public:
  /// `model` is as the request imports it. Throws InputError.
  LogJudge(const VerdictRequest& request, Model model);
  ~LogJudge();

  [[nodiscard]] const RecordedSources& sources() const { return sources_; }

  /// On `threads` threads, or with 0 on as many as there are cores.
  [[nodiscard]] std::vector<LogVerdict> judge(std::span<const std::string> paths,
                                              std::uint32_t threads) const;

 private:
  struct Prepared;
  class Reading;

  const VerdictRequest& request_;
  RecordedSources sources_;
  std::unique_ptr<const Prepared> prepared_;
};

/// One worker's share of `judge_logs`.
Json verdict_errand(const Json& order, const ErrandWorker& worker);

}  // namespace trawl::testing
