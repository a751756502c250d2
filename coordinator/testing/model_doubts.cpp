#include "coordinator/testing/model_doubts.hpp"

#include "common/model/rewrite.hpp"
#include "coordinator/import/doubts.hpp"
#include "coordinator/import/reservations.hpp"
#include "worker/conformance/watched_model.hpp"

namespace trawl::testing {
namespace {

StmtId report(Builder& build, const std::string& reason, ExprId condition) {
  return build.check(build.negation(condition),
                     build.site(SiteKind::runtime, reason, conformance::doubt_key));
}

/// Live Sequence Charts follow one instance for a class of them, such as `[1..3]`.
StmtId doubt_classes(Builder& build, const Stmt& input) {
  const Model& model = build.model();
  const std::vector<EnumId>& enumerations = model.events[EventId{input.id}].enumerations;
  std::vector<ExprId> merged;
  for (std::size_t i = 0; i < enumerations.size(); ++i) {
    if (enumerations[i] == none<EnumId>) continue;
    for (const auto& [value, name] : model.enumerations[enumerations[i]].names) {
      if (name.starts_with('[') && name.find_first_of(".,") != std::string::npos)
        merged.push_back(build.binary(Op::equal, input.exprs[i], build.constant(value)));
    }
  }
  if (merged.empty()) return none<StmtId>;
  return build.sequence({build.add(input), report(build, "one instance was followed for each class of them",
                                                  build.any(merged))});
}

}  // namespace

Model with_doubts(Model model) {
  weigh_reservations(model, "", true);
  Builder build(model);
  if (model.language == "lsc") {
    rewrite(build, {.statement = [&](StmtId, const Stmt& stmt) {
              const bool is_input =
                  stmt.kind == StmtKind::observe && model.events[EventId{stmt.id}].kind == EventKind::input;
              return is_input ? doubt_classes(build, stmt) : none<StmtId>;
            }});
  }
  std::vector<ExprId> conditions;
  std::vector<StmtId> reports;
  for (const auto& [id, reason] : doubts_of(model)) {
    conditions.push_back(model.predicates[id].condition);
    reports.push_back(report(build, reason, conditions.back()));
  }
  if (!reports.empty()) {
    const StmtId all = build.sequence(reports);
    // A step that stops early, or that has no outcome, would report nothing.
    model.step = build.choice(
        {build.sequence({model.step, all}), build.sequence({build.assume(build.any(conditions)), all})});
    model.interleaved = false;
  }
  const std::string& caveat = model.agenda.caveat;
  if (!caveat.empty()) model.init = build.sequence({report(build, caveat, build.boolean(true)), model.init});
  return model;
}

}  // namespace trawl::testing
