#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "common/search/counters.hpp"
#include "coordinator/export/reports.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/export/worker_figures.hpp"

namespace trawl {
namespace {

constexpr std::size_t gaps_shown = 10;
constexpr std::size_t depths_shown = 30;

std::string row(std::string_view key, std::string_view value) {
  return fmt::format("  {:<13}{}\n", key, value);
}

std::string headline(const Discovery& discovery, const std::string& property = "") {
  // Its name stands next to this already.
  if (discovery.message == property + " is violated")
    return "false after " + counted(discovery.steps, "step");
  const std::size_t named = discovery.message.starts_with(property + ": ") ? property.size() + 2 : 0;
  return fmt::format("{}{}", one_line(discovery.message.substr(named)),
                     discovery.where.empty() ? "" : " at " + one_line(discovery.where));
}

std::string trace_text(const std::string& title, const Discovery& discovery) {
  return fmt::format("{}\n{}  trace of {}: trawl replay {}\n\n", title, discovery.narration,
                     counted(discovery.steps, "step"), shell_word(discovery.trace));
}

/// `told` holds the narrations so far: a failed assertion turns up again under each property.
std::string traces_text(const SearchReport& search, const Request& request, std::set<std::string>& told) {
  std::string text;
  for (const Discovery& violation : search.violations) {
    if (violation.trace.empty()) continue;
    const bool is_new = violation.narration.empty() || told.insert(violation.narration).second;
    if (is_new) text += trace_text(search.property + ": " + headline(violation, search.property), violation);
  }
  if (!request.reach.empty() && !search.observations.empty() && search.observations.back().example) {
    text += trace_text("reached " + one_line(request.reach), *search.observations.back().example);
  }
  for (const std::string& condition : search.free_choices)
    text += row("free choice", '[' + one_line(condition) + ']');
  for (const Observation& seen : search.observations) {
    if (search.property.starts_with("exists:") && seen.example && seen.example->kind == "match")
      text += trace_text(headline(*seen.example), *seen.example);
  }
  if (search.route) text += trace_text("reached " + one_line(search.route->message), *search.route);
  return text;
}

std::string tally_text(const Tally& tally, std::string_view noun, const Coverage& coverage, bool all) {
  std::string text =
      row("coverage", fmt::format("{} of {}, per {}", grouped(tally.reached()), counted(tally.total, noun),
                                  coverage.scope == CoverageScope::model ? "model" : "instance"));
  if (tally.gaps.empty() || !(all || coverage.exact)) return text;
  text +=
      coverage.exact ? "  never reached:\n" : "  not reached by this search, which did not see everything:\n";
  for (std::size_t i = 0; i < tally.gaps.size(); ++i) {
    if (i == gaps_shown && !all) {
      return text + fmt::format("    and {} more; --coverage lists them\n", grouped(tally.gaps.size() - i));
    }
    const Gap& gap = tally.gaps[i];
    text += fmt::format("    {}:{}  {}  {}\n", one_line(gap.file), gap.line, one_line(gap.machine),
                        one_line(gap.label, 80));
  }
  return text;
}

std::string workers_text(const Checkpoint& checkpoint) {
  if (checkpoint.workers.size() < 2) return "";
  return row("workers", fmt::format("{}, over {}", checkpoint.workers.size(), checkpoint.transport)) +
         worker_lines(checkpoint.workers, last_start_seconds(checkpoint));
}

std::string alternatives_text(const AlternativesReport& alternatives) {
  std::string text = fmt::format("{} of {} begun", grouped(alternatives.begun), grouped(alternatives.total));
  const std::vector<std::uint64_t>& violated = alternatives.violated;
  if (!violated.empty()) text += fmt::format("; {} violated:", grouped(violated.size()));
  for (std::size_t i = 0; i < violated.size() && i <= gaps_shown; ++i) {
    text += i < gaps_shown ? fmt::format(" #{}", violated[i]) : " ...";
  }
  return row("alternatives", text);
}

std::string reuse_text(const Reuse& reuse) {
  const std::string from = reuse.run.empty() ? "" : " of run " + one_line(reuse.run);
  if (!reuse.afresh.empty())
    return row("reused", fmt::format("nothing{}; started afresh, since {}", from, one_line(reuse.afresh)));
  return row("reused", fmt::format("{}{}, with {} expanded again", counted(reuse.kept, "state"), from,
                                   grouped(reuse.retried)));
}

/// What `check` and `explore` both say below the first line of a search.
std::string details_text(const SearchReport& search, bool all_gaps) {
  std::string text;
  for (const std::string& premise : search.vacuous) {
    text += fmt::format("  warning: the premise {} is never true, so the formula may hold for that alone\n",
                        one_line(premise));
  }
  for (const Observation& seen : search.observations) {
    if (seen.example && seen.example->kind == "match") {
      text += row("shown by", "trawl replay " + shell_word(seen.example->trace));
      continue;
    }
    text +=
        row("observed", fmt::format("{} in {}{}", one_line(seen.condition), counted(seen.states, "state"),
                                    seen.example ? ": trawl replay " + shell_word(seen.example->trace) : ""));
  }
  if (search.last.results.counters.contains("solver.equal_only")) {
    text += row("merging", "equal states only, since this model's steps make subsumption unsound");
  }
  if (search.alternatives) text += alternatives_text(*search.alternatives);
  if (search.reuse) text += reuse_text(*search.reuse);
  text += workers_text(search.last);
  if (const auto& coverage = search.coverage) {
    text += tally_text(coverage->transitions, "transition", *coverage, all_gaps);
    if (coverage->states) text += tally_text(*coverage->states, "state", *coverage, all_gaps);
  }
  return text;
}

/// Whether the property failed only because assertions and run-time errors count under every property.
bool fails_by_the_way(const SearchReport& search) {
  const std::string& name = search.property;
  const bool has_own_question = name.starts_with("ltl:") || name.starts_with("invariant:") ||
                                name.starts_with("chart:") || name.starts_with("exists:") ||
                                name == "accept" || name == "progress";
  return has_own_question && !search.violations.empty() &&
         std::ranges::all_of(search.violations, [](const Discovery& violation) {
           return violation.kind == "assertion" || violation.kind == "runtime";
         });
}

/// What the searches that saw everything took for granted.
std::string assumptions_text(const RunReport& report) {
  std::set<std::string> told;
  std::string text;
  for (const SearchReport& search : report.searches) {
    for (const std::string& assumption : search.assumptions) {
      if ((search.complete || search.verdict == Verdict::holds) && told.insert(assumption).second)
        text += row("assumed", one_line(assumption));
    }
  }
  return text;
}

std::string check_text(const RunReport& report, bool all_gaps) {
  std::size_t width = 0;
  for (const SearchReport& search : report.searches) width = std::max(width, search.property.size());
  std::string text;
  for (const SearchReport& search : report.searches) {
    std::vector<std::string> remarks;
    if (search.violations.size() == 1) remarks.push_back(headline(search.violations[0], search.property));
    if (search.violations.size() > 1) remarks.push_back(counted(search.violations.size(), "violation"));
    if (search.verdict == Verdict::unknown || report.request.keep_going) {
      remarks.insert(remarks.end(), search.reasons.begin(), search.reasons.end());
    }
    text += fmt::format("{:<{}}  {:<8}  {}{}({}, {})\n", search.property, width, name_of(search.verdict),
                        joined(remarks, "; "), remarks.empty() ? "" : " ",
                        counted(search.last.results.states, "state"), duration_text(search.last.seconds));
    if (fails_by_the_way(search)) text += "  note: this error counts under every property; mend it first\n";
    text += details_text(search, all_gaps);
  }
  return text + assumptions_text(report);
}

std::string explore_text(const RunReport& report, bool all_gaps) {
  const SearchReport& search = report.searches[0];
  const Results& results = search.last.results;
  std::string text =
      fmt::format("{}: {} ({})\n", one_line(report.request.import.path),
                  search.complete ? "complete" : "not complete: " + joined(search.reasons, "; "),
                  duration_text(search.last.seconds));
  text += row("states", grouped(results.states)) + row("transitions", grouped(transition_count(results)));
  std::vector<std::string> depths;
  for (const std::int64_t count : results.per_depth) {
    if (depths.size() <= depths_shown)
      depths.push_back(depths.size() < depths_shown ? grouped(count) : "...");
  }
  if (!depths.empty()) text += row("per depth", joined(depths, " "));
  if (const auto share = share_without_z3(results.counters)) {
    text += row("guards", fmt::format("{:.1f}% settled without Z3", 100 * *share));
  }
  text += assumptions_text(report);
  for (const Discovery& violation : search.violations) text += row("found", headline(violation));
  if (!search.violations.empty()) text += row("", "'trawl check --keep-going' confirms each with a trace");
  return text + details_text(search, all_gaps);
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  return verdict == Verdict::holds ? "holds" : verdict == Verdict::violated ? "violated" : "unknown";
}

std::optional<double> share_without_z3(const Counters& counters) {
  const auto count = [&](const char* name) { return static_cast<double>(count_of(counters, name)); };
  if (count("solver.guards") == 0) return std::nullopt;
  return 1 - count("solver.z3_guards") / count("solver.guards");
}

std::string resume_hint(const RunReport& report) {
  return fmt::format("The run is saved. To go on: trawl resume {}{}", shell_word(report.name),
                     report.store == Resources{}.store ? "" : " --store " + shell_word(report.store));
}

std::string report_text(const RunReport& report, bool all_gaps) {
  std::string text;
  if (report.resumed_from) {
    text += fmt::format("resumed {} from {}\n", report.name, counted(*report.resumed_from, "state"));
  }
  std::set<std::string> told;
  for (const SearchReport& search : report.searches) text += traces_text(search, report.request, told);
  text += report.request.checks() ? check_text(report, all_gaps) : explore_text(report, all_gaps);
  return report.resumable() ? text + resume_hint(report) + '\n' : text;
}

std::string lcov_text(const Coverage& coverage) {
  std::string text;
  for (const auto& [file, lines] : coverage.lines) {
    text += fmt::format("TN:\nSF:{}\n", one_line(std::filesystem::absolute(file).string(), SIZE_MAX));
    std::size_t hit = 0;
    for (const auto& [line, count] : lines) {
      text += fmt::format("DA:{},{}\n", line, count);
      hit += count > 0;
    }
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", lines.size(), hit);
  }
  return text;
}

}  // namespace trawl
