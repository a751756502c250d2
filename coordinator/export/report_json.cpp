#include <nlohmann/json.hpp>

#include "coordinator/export/json.hpp"
#include "coordinator/export/model_summary.hpp"
#include "coordinator/export/reports.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/export/worker_figures.hpp"

namespace trawl {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json discovery_json(const Discovery& discovery) {
  Json json{{"kind", text_or_null(discovery.kind)},
            {"message", text_or_null(discovery.message)},
            {"where", text_or_null(discovery.where)},
            {"trace", text_or_null(discovery.trace)}};
  if (!discovery.trace.empty()) json["steps"] = discovery.steps;
  return json;
}

Json tally_json(const Tally& tally, const char* reached_key) {
  Json gaps = Json::array();
  for (const Gap& gap : tally.gaps) {
    gaps.push_back({{"file", gap.file}, {"line", gap.line}, {"machine", gap.machine}, {"label", gap.label}});
  }
  return {{reached_key, tally.reached()}, {"total", tally.total}, {"missed", std::move(gaps)}};
}

Json coverage_json(const Coverage& coverage) {
  Json json = tally_json(coverage.transitions, "fired");
  json["scope"] = coverage.scope == CoverageScope::model ? "model" : "instance";
  json["exact"] = coverage.exact;
  if (coverage.states) json["states"] = tally_json(*coverage.states, "reached");
  return json;
}

Json search_json(const SearchReport& search, const Request& request) {
  const Results& results = search.last.results;
  Json json{{"states", results.states},
            {"transitions", transition_count(results)},
            {"complete", search.complete},
            {"reason", text_or_null(joined(search.reasons, "; "))},
            {"search_seconds", search.last.seconds},
            {"workers", workers_json(search.last.workers, last_start_seconds(search.last))},
            {"transport", search.last.transport},
            {"counters", results.counters},
            {"violations", Json::array()},
            {"observed", Json::array()}};
  if (request.max_depth != unlimited && !request.checks()) {
    std::vector<std::int64_t> per_depth = results.per_depth;
    per_depth.resize(request.max_depth + 1);
    json["per_depth"] = per_depth;
  }
  if (const auto& alternatives = search.alternatives) {
    json["alternatives"] = {
        {"total", alternatives->total}, {"begun", alternatives->begun}, {"violated", alternatives->violated}};
  }
  if (!search.free_choices.empty()) json["free_choices"] = search.free_choices;
  if (!search.assumptions.empty()) json["assumptions"] = search.assumptions;
  if (!request.route.waypoints.empty()) {
    json["verdict"] = search.route ? "reached" : "unknown";
    json["through"] = search.route ? discovery_json(*search.route) : Json();
  }
  if (const auto& reuse = search.reuse) {
    json["reused"] = reuse->kept;
    json["retried"] = reuse->retried;
    json["reused_run"] = text_or_null(reuse->run);
    json["afresh"] = text_or_null(reuse->afresh);
  }
  if (const auto share = share_without_z3(results.counters)) json["settled_without_z3"] = *share;
  for (const Discovery& violation : search.violations)
    json["violations"].push_back(discovery_json(violation));
  for (const Observation& seen : search.observations) {
    json["observed"].push_back({{"condition", seen.condition},
                                {"states", seen.states},
                                {"trace", seen.example ? Json(seen.example->trace) : Json()}});
  }
  return json;
}

Json check_json(const RunReport& report) {
  Json properties = Json::array();
  std::uint64_t states = 0;
  for (const SearchReport& search : report.searches) {
    Json json = search_json(search, report.request);
    json["name"] = search.property;
    json["verdict"] = name_of(search.verdict);
    json["vacuous"] = search.vacuous;
    if (search.quick) json["quick"] = true;
    if (search.coverage) json["coverage"] = coverage_json(*search.coverage);
    json.update(discovery_json(search.violations.empty() ? Discovery{} : search.violations[0]));
    for (const Observation& seen : search.observations) {
      if (seen.example && seen.example->kind == "match") json.update(discovery_json(*seen.example));
    }
    properties.push_back(std::move(json));
    states += search.last.results.states;
  }
  return {{"verdict", name_of(report.verdict())}, {"states", states}, {"properties", std::move(properties)}};
}

}  // namespace

std::string report_json(const RunReport& report) {
  const SearchReport& first = report.searches[0];
  Json json = report.request.checks() ? check_json(report) : search_json(first, report.request);
  json["command"] = report.request.command;
  json["model"] = report.request.import.path;
  json["run"] = report.name;
  json["seconds"] = report.seconds;
  json["resumable"] = report.resumable();
  if (report.request.reuse) {
    std::uint64_t kept = 0;
    for (const SearchReport& search : report.searches) kept += search.reuse ? search.reuse->kept : 0;
    json["reused"] = kept;
  }
  if (report.resumed_from) json["resumed_from"] = *report.resumed_from;
  if (first.coverage) json["coverage"] = coverage_json(*first.coverage);
  return json_text(json);
}

std::string summary_json(const ModelSummary& summary) {
  Json json = summary.counts;
  json["name"] = summary.name;
  json["language"] = summary.language;
  json["files"] = summary.files;
  json["machine_names"] = summary.machines;
  json["variable_names"] = summary.variables;
  json["property_names"] = summary.properties;
  json["symbolic"] = !summary.state_bytes;
  if (summary.state_bytes) json["state_bytes"] = *summary.state_bytes;
  return json_text(json);
}

}  // namespace trawl
