#include "coordinator/export/query_report.hpp"

#include <fmt/core.h>

#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

std::string reply_text(const Reply& reply) {
  std::string text = fmt::format("{} {}: {}", name_of(reply.question.kind),
                                 one_line(reply.question.condition), verdict_of(reply));
  if (reply.states > 0) text += " in " + counted(*reply.states, "stored state");
  text += '\n';
  if (!reply.settled()) {
    text += fmt::format("  {}{}\n  To settle it, explore to the end{}.\n",
                        reply.example ? "The count is open: " : "", joined(reply.doubts, "; "),
                        reply.remedy.empty() ? "" : " with " + reply.remedy);
  }
  if (!reply.example) return text;
  if (reply.question.kind != Question::Kind::observe) text += reply.example->narration;
  return text + fmt::format("  trace of {}: trawl replay {}\n", counted(reply.example->steps, "step"),
                            shell_word(reply.example->trace));
}

}  // namespace

std::string name_of(Question::Kind kind) {
  return kind == Question::Kind::observe ? "observe" : kind == Question::Kind::reach ? "reach" : "invariant";
}

std::string verdict_of(const Reply& reply) {
  const bool invariant = reply.question.kind == Question::Kind::invariant;
  if (reply.example) return invariant ? "violated" : "reached";
  if (!reply.doubts.empty()) return "unknown";
  return invariant ? "holds" : "unreachable";
}

std::string query_text(const QueryReport& report) {
  std::string text = fmt::format("run {}: {}\n", report.run, counted(report.states, "stored state"));
  for (const Reply& reply : report.replies) text += reply_text(reply);
  return text;
}

}  // namespace trawl
