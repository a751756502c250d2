#include "coordinator/testing/verdict_words.hpp"

#include <fmt/core.h>

#include "coordinator/export/words.hpp"
#include "coordinator/testing/timed_trace.hpp"

namespace trawl::testing {
namespace {

using Kind = conformance::Judgement::Kind;

struct Reason {
  TestVerdict verdict;
  const char* word;
  const char* message;
};

Reason reason_of(Kind kind) {
  using enum TestVerdict;
  switch (kind) {
    case Kind::accepted: return {pass, "accepted", ""};
    case Kind::accepted_within_step:
      return {pass, "accepted-within-step", "the log ends before the last events of a step"};
    case Kind::unexpected_output:
      return {fail, "unexpected-output", "the model cannot give this output here"};
    case Kind::wrong_values:
      return {fail, "wrong-values", "the model cannot give this output with these values"};
    case Kind::early_output: return {fail, "early-output", "this output comes too early"};
    case Kind::late_output: return {fail, "late-output", "this output comes too late"};
    case Kind::forbidden_silence: return {fail, "forbidden-silence", "an output must come before this time"};
    case Kind::missing_output:
      return {fail, "missing-output", "an output must come after the end of the log"};
    case Kind::unexpected_input:
      return {inconclusive, "unexpected-input", "the model does not say what follows this input"};
    default: return {inconclusive, "undecided", "the log was not followed past this line"};
  }
}

std::string prospect_text(const conformance::Prospect& prospect, const Interface& interface) {
  std::vector<std::string> conditions = prospect.conditions;
  if (!prospect.delay.empty() && prospect.delay != "delta")
    conditions.insert(conditions.begin(), "delta == " + prospect.delay);
  const std::string line = log_line(interface.ports[interface.port_of[prospect.event]], prospect.values);
  return one_line(conditions.empty() ? line : line + " if " + joined(conditions, " && "), 400);
}

}  // namespace

LogVerdict put_verdict(const conformance::Judgement& judgement, const Interface& interface) {
  const Reason reason = reason_of(judgement.kind);
  LogVerdict verdict{.verdict = reason.verdict,
                     .reason = reason.word,
                     .message = reason.message,
                     .events = judgement.events};
  if (reason.verdict == TestVerdict::pass) return verdict;
  verdict.line = judgement.at.line;
  verdict.text = one_line(judgement.at.text);
  if (interface.timed && judgement.kind != Kind::missing_output && judgement.kind != Kind::given_up)
    verdict.message += fmt::format(" (delta = {})", judgement.at.delay.get_str());
  if (!judgement.doubt.empty()) {
    verdict.verdict = TestVerdict::inconclusive;
    verdict.reason = "undecided";
    verdict.message =
        fmt::format("no way through the model was found past this line, but {}", judgement.doubt);
  }
  std::set<std::string> allowed;
  for (const conformance::Prospect& prospect : judgement.allowed)
    allowed.insert(prospect_text(prospect, interface));
  verdict.allowed.assign(allowed.begin(), allowed.end());
  if (judgement.more_allowed) verdict.allowed.emplace_back("...");
  return verdict;
}

}  // namespace trawl::testing
