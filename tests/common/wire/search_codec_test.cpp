#include "common/wire/search_codec.hpp"

#include <capnp/any.h>
#include <gmock/gmock.h>

#include <random>

#include "common/errors.hpp"
#include "common/wire/message.hpp"

namespace trawl {
namespace {

using namespace std::string_literals;

std::vector<Word> copy_of(const WordBuffer& words) { return {words.begin(), words.end()}; }

/// Every field differs from its default, and neighbours of one type differ from each other.
Model full_model() {
  Model model{"name", "language"};
  model.sources.add("first.pml", "one\n");
  const Position at{model.sources.add("second.pml", "one\ntwo\n"), 2, 3};
  const MachineId machine{0};
  const EnumId colours = model.enumerations.add({{{-1, "red"}, {4, "green"}}});
  const VarId cell =
      model.variables.add({"a[]", Sort::text, {-2, 5}, {3, 4}, Role::queue, machine, colours, at});
  const SiteId site = model.sites.add({SiteKind::outgrown, at, "message", 9});
  model.literals = {"with\0nul"s};
  const ExprId one = model.exprs.add({.op = Op::literal});
  const ExprId two = model.exprs.add({.value = INT64_MIN});
  const ExprId three = model.exprs.add({Op::forall, Sort::boolean, {one, two, none<ExprId>}, cell, site, 6});
  model.links.add({"idle"});
  model.links.add({"link", Link::Kind::all, 3});
  model.init = model.stmts.add({});
  model.step = model.stmts.add({StmtKind::accept, 1, site, {two, one}, {model.init}, {0}});
  model.when_stuck = model.stmts.add({StmtKind::choice});
  model.routines.add({"routine", model.step, at});
  model.machines.add({"p", "P", cell, {{"idle", at, model.step, true}}, true, at});
  model.transitions.add({machine, 1, 2, "label", at, false});
  model.events.add({EventKind::send, "event", machine, {none<EnumId>, colours}});
  const FormulaId atom = model.formulas.add({Formula::Kind::atom, three});
  const FormulaId next = model.formulas.add({Formula::Kind::next, none<ExprId>, atom});
  model.formulas.add({Formula::Kind::release, none<ExprId>, atom, next, "p V X p"});
  model.predicates.add({"other", one});
  model.recurrence = model.predicates.add({"predicate", three});
  model.properties = {{"ltl:p", Property::Kind::invariant, next, machine, three, at}};
  model.interleaved = true;
  model.deadlock = site;
  model.valid_end = one;
  model.accepting = two;
  model.progress = three;
  model.summary = {{"states", 4}};
  model.warnings = {"warning"};
  return model;
}

Start full_start() {
  const PredicateId first{0};
  const PredicateId second{1};
  const SearchOptions options{Merge::equal,
                              true,
                              "dfs",
                              1,
                              2,
                              3,
                              4,
                              true,
                              false,
                              true,
                              {{TransitionId{0}}, {}},
                              {{"width", {-5}}},
                              {{first, second}},
                              {{second}, 6, 7, 8}};
  const Witness witness{node_id(3, 4), {5, 6}, 1, 7};
  const Results results{
      1, 2, 3, {4, -5}, {1, 0}, {{"open.why", 6}}, {{{Subject::Kind::milestones, 1, 2}, witness}}};
  const Checkpoint from{9,
                        Ending::outgrown,
                        results,
                        {{"nodes", 1, 2}},
                        {{node_id(1, 2), 3}},
                        {{1, 2, 3, 4, 5}},
                        "MPI",
                        1.5,
                        0.5,
                        3,
                        2};
  return {"/folder", {full_model(), options}, from, {1, 2, 3, false}};
}

TEST(SearchCodec, KeepsEveryField) {
  const Start start = full_start();
  const Start decoded = decode_start(encode(start).words());
  EXPECT_EQ(copy_of(encode(decoded)), copy_of(encode(start)));
  EXPECT_EQ(decoded.job.options, start.job.options);
  const Model& model = decoded.job.model;
  EXPECT_EQ(model.sources.line(model.variables[VarId{0}].position), "two");
  EXPECT_EQ(model.literals, start.job.model.literals);
  EXPECT_EQ(decoded.from->results.witnesses.begin()->second.stored, node_id(3, 4));

  const Progress progress{"saving", 1, 2, 3, 4, 5, {{1, 2, 3, 4, 5}}, {6}, 7};
  EXPECT_EQ(copy_of(encode(decode_progress(encode(progress).words()))), copy_of(encode(progress)));
  EXPECT_FALSE(decode_start(encode(Start{}).words()).from);
}

TEST(SearchCodec, RefusesIdsOutsideTheirTables) {
  const std::vector<void (*)(Job&)> faults{
      [](Job& job) { job.model.step = StmtId{3}; },
      [](Job& job) { job.model.stmts[StmtId{0}].children = {StmtId{0}}; },
      [](Job& job) {
        job.model.stmts[StmtId{0}] = {StmtKind::fire, 1};
      },
      [](Job& job) { job.model.stmts[StmtId{1}].keys = {-1}; },
      [](Job& job) { job.model.exprs[ExprId{1}].operands[2] = ExprId{2}; },
      [](Job& job) { job.model.exprs[ExprId{0}].value = 1; },
      [](Job& job) { job.model.exprs[ExprId{0}].op = Op{200}; },
      [](Job& job) { job.model.sites[SiteId{0}].position.file = FileId{2}; },
      [](Job& job) { job.options.jump.milestones = {PredicateId{2}}; },
  };
  for (const auto fault : faults) {
    Job job = full_start().job;
    fault(job);
    EXPECT_THROW(decode_job(encode(job).words()), Failure);
  }
}

TEST(SearchCodec, RefusesTimesThatNoRunTakes) {
  for (const double seconds : {1e195, std::numeric_limits<double>::quiet_NaN()})
    EXPECT_THROW(decode_progress(encode(Progress{.seconds = seconds}).words()), Failure);
}

TEST(SearchCodec, ASmallMessageCannotPoseAsHuge) {
  capnp::MallocMessageBuilder message;
  auto lists = message.initRoot<capnp::AnyPointer>().initAsAnyStruct(0, 4).getPointerSection();
  lists[3].initAs<capnp::List<capnp::Void>>(10'000);  // As many workers, in no space at all.
  EXPECT_THROW(decode_checkpoint(to_words(message).words()), Failure);
}

TEST(SearchCodec, MeetsDamageWithAFailureAtWorst) {
  const std::vector<Word> whole = copy_of(encode(full_start()));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(decode_start(std::span(whole).first(size)), Failure);
  }
  std::mt19937_64 random(1);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<Word> words = whole;
    words[random() % words.size()] ^= Word{1} << random() % 64;
    try {
      decode_start(words);
    } catch (const Failure&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace trawl
