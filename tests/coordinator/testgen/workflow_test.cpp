#include "tests/support/command_test.hpp"

namespace trawl::testing {
namespace {

/// Workflows lie in a folder below the one where trawl runs, beside the model.
class Workflows : public CommandTest {
 protected:
  Workflows() {
    std::filesystem::create_directory(folder_.path() / "job");
    folder_.write("job/cash_machine.xlia", read_file(examples + "cash_machine.xlia"));
  }

  CommandResult run_text(const std::string& text) {
    folder_.write("job/flow.sew", text);
    return run({"run", "job/flow.sew", "--json"});
  }

  CommandResult run_flow(const std::string& supervisor, const std::string& workers) {
    return run_text(
        "@sew< workflow , 1.0 >:\r\nworkflow {\r\nworkspace [ root = \".\" output = \"out\" ]\r\n"
        "director main 'the objective' {\r\nproject [ source = \".\" model = \"cash_machine.xlia\" ]\r\n"
        "supervisor { " +
        supervisor + " }\r\nworker [ " + workers + " ] } }");
  }

  std::string output(const std::string& name) { return text_of("job/out/" + name); }
};

TEST_F(Workflows, TheSupervisorMapsToTheOptionsOfExplore) {
  const std::pair<std::string, std::vector<std::string>> cases[] = {
      {"limit [ height = 6 node = -1 ]", {"--depth", "6", "--merge", "equal", "--merge-scope", "ancestors"}},
      {"limit [ height = 8 width = 1 ] redundancy [ loop#detection#trivial = false ]",
       {"--depth", "8", "--max-width", "1", "--merge", "none"}},
      {"limit [ height = 8 ] redundancy [ comparer = 'INCLUSION' path_scope = 'CURRENT' ]",
       {"--depth", "8", "--merge-scope", "ancestors"}},
      {"limit [ height = 8 ] queue [ strategy = 'WEIGHT#DFS' ] redundancy [ comparer = 'EQUALITY' ]",
       {"--depth", "8", "--merge", "equal"}}};
  for (auto [supervisor, options] : cases) {
    options.insert(options.begin(), {"explore", "job/cash_machine.xlia", "--reduce", "none", "--json"});
    EXPECT_EQ(run_flow(supervisor, "").json()["per_depth"], run(options).json()["per_depth"]) << supervisor;
  }
}

TEST_F(Workflows, SerialisersWriteTheTreeAndItsLeaves) {
  const CommandResult result = run_flow("limit [ height = 2 ]", R"(
    serializer#symbex#graphviz tree { vfs [ file = "tree.gv" ] }
    serializer#model#graphviz model { vfs [ folder = "pictures" file = "model.gv" ] }
    serializer#symbex#trace#ttcn modules { property [ format = 'TTCN#TITAN' ] vfs [ folder = "ttcn" ] }
    serializer#symbex#trace#basic text {
      trace [ transition = "expire" output#env = "[*]" ]
      format [ testcase#header = "<%1%>" testcase#end = "\n" transition = " %2%.%3%" output = " %3%%4%" ] })");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(output("testcases.txt"), "<1>\n<2> refuse(WRONG_CODE)\n<3> asking.expire refuse(TOO_SLOW)\n");
  EXPECT_THAT(output("tree.gv"), HasSubstr("Teller.expire"));
  EXPECT_THAT(output("pictures/model.gv"), HasSubstr("guard typed == 4711;"));
  EXPECT_THAT(output("ttcn/Tests_cash_machine.ttcn"), HasSubstr("execute(test_003())"));
}

TEST_F(Workflows, ALoopEndsTheSearchAndIsInItsTrace) {
  folder_.write("job/cash_machine.xlia",
                R"(@xlia< system , 1.0 >: system< and > S { @machine: statemachine M {
    @public: port output tick; port output tock;
    @region: state< start > a { transition --> b { output tick; } } state b { transition --> a { output tock; } } } })");
  const CommandResult result =
      run_flow("", R"(serializer#symbex#trace#basic text { vfs [ folder = "all\new\tests" ] })");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(output("all/new/tests/testcases.txt"), "TRACE NUMBER 1\n\toutput M->tick\n\toutput M->tock\n\n");
}

TEST_F(Workflows, TheHeightBoundsASelection) {
  const std::string selection = R"(coverage#behavior b { trace [ transition = "pay" ] })";
  EXPECT_EQ(run_flow("limit [ height = 4 ]", selection).status, 0);
  EXPECT_EQ(run_flow("limit [ height = 3 ]", selection).status, 3);
}

TEST_F(Workflows, CoverageEndsTheSearchAndItsTracesCoverAll) {
  const Json report = run_flow("", R"(coverage#transition all { property [ stop = true slice = true ] }
    serializer#symbex#trace#basic text { trace [ transition = "[*]" ] })")
                          .json();
  EXPECT_EQ(report["coverage"]["fired"], report["coverage"]["total"]);
  EXPECT_THAT(output("testcases.txt"), HasSubstr("checking->swallow"));
}

TEST_F(Workflows, ASelectedTraceGetsItsOfflineVerdict) {
  ASSERT_EQ(run_text(read_file(examples + "cash_machine.sew")).status, 0);
  const auto verdict = [&](const std::string& log) {
    return run_flow("", "test#offline judge { merged_trace [ mergedTraceFile = \"" + log +
                            "\" ] observable [ com = \"[*]\" ] }");
  };
  EXPECT_THAT(read_file(folder_.path() / "job/output/purpose.log"), HasSubstr("refuse(NO_FUNDS)"));
  EXPECT_EQ(verdict("output/purpose.log").status, 0);
  folder_.write("job/late.log", "delta = 1\ninput card\ndelta = 21\noutput refuse(TOO_SLOW)\n");
  EXPECT_EQ(verdict("late.log").status, 1);
}

TEST_F(Workflows, TheGeneratorWritesATesterThatReadsBack) {
  const CommandResult result = run_flow("", R"(path#guided#testcase#generator tester {
    property [ clock_var_name = "watch" message_arg_prefix_name = "$" ]
    trace [ transition = "idle.insert" transition = "expire" ]
    uncontrollable [ input = "Teller->code" ]
    vfs [ file#tc = "tc.xlia" ] })");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err,
              HasSubstr("flow.sew:8:41: note: no counterpart in 'property': message_arg_prefix_name = $"));
  EXPECT_THAT(result.err, Not(HasSubstr("clock_var_name")));
  EXPECT_THAT(output("tc.xlia"), HasSubstr("INC_in"));
  EXPECT_THAT(output("testcase.puml"), HasSubstr("watch"));
  const Json coverage = run({"explore", "job/out/tc.xlia", "--json"}).json()["coverage"];
  EXPECT_EQ(coverage["fired"], coverage["total"]);
}

TEST_F(Workflows, BadOnesGetTheirLineAndCause) {
  const std::pair<CommandResult, const char*> cases[] = {
      {run_flow("limit [ height = deep ]", ""), "flow.sew:6:22: error: expected a whole number"},
      {run_flow("queue [ strategy = 'BEST' ]", ""), "expected BREADTH_FIRST_SEARCH"},
      {run_flow("", "symbex#debugger d { }"),
       "flow.sew:7:10: error: the worker 'symbex#debugger' has no counterpart"},
      {run_flow("", "coverage#behavior b { }"), "needs a 'trace'"},
      {run_flow("limit [ height = 1 ]",
                "serializer#model#graphic m { vfs [ file = \"../cash_machine.xlia\" ] }"),
       "write over the model"},
      {run_text("workflow { director d { project [ model = \"gone.xlia\" ] } }"),
       "there is no file job/gone.xlia"},
      {run_text("workflow { director d { 'open"), "expected a name"},
      {run_text("form avm::x as &avm::config is"), "older FAVM syntax"},
      {run_text(""), "ends too soon"}};
  for (const auto& [result, message] : cases) {
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace trawl::testing
