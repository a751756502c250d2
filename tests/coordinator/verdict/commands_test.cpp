#include <fmt/core.h>
#include <sys/wait.h>

#include "coordinator/run/workers/mpirun.hpp"
#include "tests/support/child_output.hpp"
#include "tests/support/command_test.hpp"

namespace trawl::testing {
namespace {

TEST(Verdict, ReportsAsTextAndJunit) {
  const ScratchFolder folder;
  const std::string model = examples + "dispatch.xlia";
  const CommandResult piped =
      run_trawl(folder, {"verdict", model, "-"}, read_file(examples + "dispatch.log"));
  EXPECT_EQ(piped.status, 1);
  EXPECT_EQ(piped.out,
            "-:12: fail: this output comes too late (delta = 21/2)\n    output quote(48)\n"
            "  after 5 events, the model allows:\n    output quote(48) if 4 <= delta <= 10\n");

  folder.write("a<&.log", "output refused");
  folder.write("b.log", "input order(1)\ninput order(1)");
  folder.write("c.log", "input order(1)");
  const CommandResult all = run_trawl(folder, {"verdict", model, ".", "gone.log", "--junit", "out.xml"});
  EXPECT_EQ(all.status, 2);
  EXPECT_THAT(all.err, HasSubstr("gone.log: error: cannot read"));
  EXPECT_THAT(all.out, HasSubstr("4 logs: 1 pass, 1 fail, 1 inconclusive, 1 with errors"));
  const std::string xml = read_file(folder.path() / "out.xml");
  EXPECT_THAT(xml, HasSubstr(R"(tests="4" failures="1" errors="1" skipped="1")"));
  EXPECT_THAT(xml, HasSubstr("a&lt;&amp;.log"));

  for (const Words& usage : {Words{"--hide", "nothing"}, {"--component", "Nobody"}, {"--tolerance", "-1"}}) {
    const CommandResult refused = run_trawl(folder, {"verdict", model, "c.log", usage[0], usage[1]});
    EXPECT_EQ(refused.status, 2) << refused.err;
  }
}

TEST(Verdict, WorkersAndThreadsGiveTheSameReport) {
  const ScratchFolder folder;
  for (int i = 0; i < 12; ++i)
    folder.write(fmt::format("{}\xE9.log", i),
                 fmt::format("input order(3)\ndelta = {}\noutput quote(15)", i));
  folder.write("bad.log", "input order(\xE9)");
  const std::string model = examples + "dispatch.xlia";
  const CommandResult alone = run_trawl(folder, {"verdict", model, ".", "--threads", "1"});
  EXPECT_THAT(alone.out, HasSubstr("5 pass, 7 fail"));
  for (const char* option : {"--threads", "--workers"}) {
    const CommandResult shared = run_trawl(folder, {"verdict", model, ".", option, "3"});
    EXPECT_EQ(shared.out, alone.out);
    EXPECT_EQ(shared.err, alone.err);
  }
}

TEST(Verdict, JoinsTheJobItIsStartedIn) {
  const ScratchFolder folder;
  const MpiScratch scratch;
  CommandLine command = mpirun_command({.workers = 2}, "", scratch);
  command.arguments.erase(command.arguments.end() - 4, command.arguments.end());
  command.arguments.insert(command.arguments.end(),
                           {TRAWL_BINARY, "verdict", examples + "dispatch.xlia", examples + "dispatch.log",
                            folder.write("good.log", "input order(1)")});
  ChildProcess job(command);
  EXPECT_THAT(output_of(job), ::testing::Contains("2 logs: 1 pass, 1 fail, 0 inconclusive").Times(1));
  EXPECT_EQ(job.status(), W_EXITCODE(1, 0));
}

TEST(Project, ShowsWhatTheSystemAsksOfAComponent) {
  const ScratchFolder folder;
  const CommandResult result =
      run_trawl(folder, {"project", examples + "dispatch.xlia", "Pricer", "--depth", "2"});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, R"(Pricer: 2 behaviours of up to 2 events

   1. after d1: input ask(v1)
      after d2: output answer(5 * v1)
      where 1 <= d2 <= 3 && 1 <= v1 <= 9

   2. after d1: input ask(v1)
      after d2: output answer(4 * v1)
      where 4 <= d2 <= 8 && 10 <= v1 <= 20
)");
  const CommandResult whole =
      run_trawl(folder, {"project", examples + "dispatch.xlia", "Desk", "Pricer", "--json"});
  EXPECT_THAT(whole.out, HasSubstr("quote"));
  EXPECT_THAT(whole.out, ::testing::Not(HasSubstr("answer")));
}

TEST(Project, CountsAMulticastOnceAndListsWhereBehavioursEnd) {
  const ScratchFolder folder;
  const auto receiver = [](const char* name) {
    return fmt::format(
        "statemachine {} {{ @public: port input m(int); @private: buffer fifo< 1 > q; var int y = 0; "
        "@region:\n"
        "state< start > s {{ transition --> s {{ input m(y); }} }} }}\n",
        name);
  };
  const std::string model = folder.write(
      "cast.xlia",
      "@xlia< system , 1.0 >:\nsystem< and > S {\n@machine:\nstatemachine A { @public: port input a(int); "
      "port output m(int);\n"
      "@private: var int x = 0; @region:\nstate< start > s { transition --> t { input a(x); } }\n"
      "state t { transition --> u { guard x > 0; output m(x); } }\nstate u { } }\n" +
          receiver("B") + receiver("C") +
          "@com:\nconnect< multicast > { output A->m; input< buffer: B.q > B->m; input< buffer: C.q > C->m; "
          "}\n}\n");
  const CommandResult result = run_trawl(folder, {"project", model, "A"});
  EXPECT_EQ(result.out, R"(A: 2 behaviours of up to 4 events

   1. input a(v1)

   2. input a(v1)
      output m(v1)
      where v1 >= 1
)") << result.err;
}

}  // namespace
}  // namespace trawl::testing
