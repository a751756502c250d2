#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/trawl_command.hpp"

namespace trawl {
namespace {

using testing::CommandResult;
using testing::run_trawl;
using testing::ScratchFolder;
using Words = std::vector<std::string>;

/// The kind of each property's finding, or else its verdict. Every trace must replay.
std::string outcome(const ScratchFolder& folder, Words arguments) {
  arguments.insert(arguments.begin(), "check");
  arguments.insert(arguments.end(), {"--json", "--threads", "1"});
  const CommandResult result = run_trawl(folder, arguments);
  if (result.status == 2) return result.err;
  Words words;
  const nlohmann::json report = result.json();
  for (const nlohmann::json& property : report["properties"]) {
    const bool found = !property["kind"].is_null() && property["verdict"] != "unknown";
    words.push_back(property[found ? "kind" : "verdict"]);
    if (property["trace"].is_null()) continue;
    EXPECT_EQ(run_trawl(folder, {"replay", property["trace"]}).status, 0);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

TEST(Timing, ConstraintsThatNoRunMeetsAreReported) {
  const std::string exchange = "{a} A->B:x {2..3}\n{b} B->A:y {(2, ms)}\n{a} <-> {b} : ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {exchange + "<= 4ms", "match match match"},
      {exchange + "< 4ms", "impossible impossible impossible"},
      {exchange + "]0..0.004[ s", "impossible impossible impossible"},
      {exchange + "(min=1, max=4000, unit=us)", "match match match"},
      {exchange + "(b.receive - a) in [(1, ms)..(3999, us)]", "impossible impossible impossible"},
      {exchange + "1 <= d <= 4 and b - a.end > 0", "impossible impossible impossible impossible"},
      {exchange + "<= 4 fortnights", "unknown unknown"},
      {"{a} A->B:s\nalt\nB->A:x {> 9}\nelse\nB->A:y {< 9}\nend\n{b} A->B:t\n{a} <-> {b} : 0..9",
       "impossible match match"},
      {"A->B:x {at 5..6}\nA->B:y {at < 5}", "impossible impossible"},
      {"A->B:x {at 5..6}\nC->D:y {at < 5}", "match match"},
      {"{a} A->B:x\n{b} C->D:y {a - b >= 2}", "match"},
      {"loop 3 times {< 20}\nA->B:x {every 10 ms}\nend", "impossible impossible"},
      {"loop 3 times\nA->B:x {every 1 ms and 10..11}\nend\nB->A:y {at <= 12}", "match match match"},
      {"loop\nA->B:x {5..6}\nB->A:y\nend\nopt\nA->B:z {> 2 and < 1}\nend", "match impossible"},
      {"loop\nA->B:x\nend\nA->B:z {> 2 and < 1}", "unknown"},
      {"actor U\nU->A:x {2..3}", "match"},
      {"A->B:x {3 msec}\nA->B:y {≥ 3 ms}\nA->B:z {1..2}", "unknown"},
      {"A->B:x {3–5 ms}\nA->B:z {1..2}", "unknown"},
      {"A->B:x {3-5 ms}\nA->B:z {1..2}", "unknown"},
      {"A->B:x {within 3 MS}\nA->B:z {1..2}", "unknown"},
      {"A->B:x {1000 day}\nA->B:z {1..2}", "unknown"},
      {"A->B:x {1, 2}\nA->B:y {id = 5}\nA->B:w {0x1F}\nA->B:z {1..2}", "match"},
  };
  for (const auto& [text, expected] : cases) {
    const ScratchFolder folder;
    const std::string found = outcome(folder, {folder.write("d.puml", text)});
    EXPECT_EQ(found.substr(found.find(' ') + 1), expected) << text;
  }
}

TEST(Timing, XmiHasIntervalsObservationsAndStereotypes) {
  const std::string frame = R"(<xmi:XMI xmlns:xmi="x" xmlns:uml="u" xmlns:G="g"><uml:Model>
<packagedElement xmi:type="uml:Interaction" name="I"><lifeline xmi:id="A" name="A"/><lifeline xmi:id="B" name="B"/>
<fragment xmi:type="uml:MessageOccurrenceSpecification" xmi:id="s" covered="A"/>
<fragment xmi:type="uml:MessageOccurrenceSpecification" xmi:id="r" covered="B"/>
<message xmi:id="m" name="m" sendEvent="s" receiveEvent="r"/>
<ownedRule xmi:type="uml:DurationConstraint" constrainedElement="m"><specification xmi:type="uml:DurationInterval" min="low"/></ownedRule>
{}</packagedElement>
<packagedElement xmi:type="uml:Duration" xmi:id="low"><expr xmi:type="uml:LiteralString" value="(5, ms) "/></packagedElement>
<packagedElement xmi:type="uml:TimeObservation" name="t1" event="s"/>
<packagedElement xmi:type="uml:TimeObservation" name="t2" event="m" firstEvent="false"/>
</uml:Model>{}</xmi:XMI>)";
  const std::vector<std::pair<std::string, std::string>> limits{
      {R"x(<ownedRule><specification xmi:type="uml:OpaqueExpression"><body>t2[i] - t1[i] &lt;= ({}, ms)</body></specification></ownedRule>)x",
       ""},
      {R"x(<ownedRule xmi:type="uml:TimeConstraint" constrainedElement="r"><specification xmi:type="uml:LiteralString" value="0..{}"/></ownedRule>)x",
       ""},
      {R"x(<ownedComment><body>@I.end - @I.start == {}</body></ownedComment>)x", ""},
      {"", R"x(<G:GaStep base_Message="m"><execTime>(value={}, unit=ms, statQ=max)</execTime></G:GaStep>)x"}};
  for (const auto& [inside, outside] : limits) {
    for (const int limit : {4, 5}) {
      const ScratchFolder folder;
      const std::string text = fmt::format(fmt::runtime(frame), fmt::format(fmt::runtime(inside), limit),
                                           fmt::format(fmt::runtime(outside), limit));
      EXPECT_EQ(outcome(folder, {folder.write("d.uml", text)}),
                limit == 5 ? "holds match match" : "holds impossible impossible")
          << inside << outside;
    }
  }
}

TEST(Timing, AContradictionNamesItsConstraints) {
  const ScratchFolder folder;
  const std::string start =
      "{a} A->B:x {2..3}\nC->D:y {1..9}\nopt\nB->A:z {> 2}\nend\n{b} A->B:w\n{a} <-> {b} : <= ";
  folder.write("d.puml", start + "4");
  EXPECT_THAT(run_trawl(folder, {"info", "d.puml"}).err,
              ::testing::StartsWith("d.puml:7:1: warning: this time constraint cannot be met together with "
                                    "d.puml:1:1 and d.puml:4:1\n"));
  folder.write("d.puml", start + "4.001");
  EXPECT_EQ(run_trawl(folder, {"info", "d.puml"}).err, "");
}

TEST(Diagrams, ConditionsSpeakOfMessagesAndEnds) {
  const ScratchFolder folder;
  const std::string file = folder.write("d.puml", "A->B:x\nA->C:y");
  EXPECT_EQ(outcome(folder, {file, "--invariant", "received(y) -> sent(x)", "--invariant",
                             "received(y) -> finished(B)", "--ltl", "<> finished"}),
            "holds holds holds invariant");
}

TEST(Diagrams, WhatIsLeftOutMakesUnknownOnlyWhatItCouldChange) {
  const std::string ahead = "loop 20 times\nA->B:x\nend\nA->C:y";
  const std::string guarded = R"(<uml:Model xmlns:xmi="x" xmlns:uml="u">
<packagedElement xmi:type="uml:Interaction" name="I"><lifeline xmi:id="A" name="A"/>
<fragment xmi:type="uml:CombinedFragment" interactionOperator="opt"><operand>
<guard><specification xmi:type="uml:LiteralString" value="n != n"/></guard>
<fragment xmi:type="uml:MessageOccurrenceSpecification" xmi:id="s" covered="A"/></operand></fragment>
<message name="x" sendEvent="s"/></packagedElement></uml:Model>)";
  const std::vector<std::tuple<std::string, Words, std::string>> cases{
      {ahead, {"--invariant", "sent(y) -> received(x)"}, "holds unknown"},
      {ahead, {"--invariant", "sent(y) -> received(x)", "-D", "LEAD=30"}, "holds invariant"},
      {"A->B:x\nref over A, B: other\nB->A:y", {"--invariant", "sent(y) -> sent(x)"}, "holds unknown"},
      {"A->B:x {1..2}\nref over A, B: other", {}, "holds unknown"},
      {"A->B:x {> 2 and < 1}\nref over A, B: other", {}, "holds impossible"},
      {guarded, {"--invariant", "!sent(x)"}, "holds unknown"},
      {guarded, {"--invariant", "sent(x) -> finished"}, "holds holds"},
  };
  for (auto [text, arguments, expected] : cases) {
    const ScratchFolder folder;
    arguments.insert(arguments.begin(), folder.write(text == guarded ? "d.uml" : "d.puml", text));
    EXPECT_EQ(outcome(folder, arguments), expected) << text;
  }
}

struct Case {
  std::string model;
  std::string scenario;
  std::string expected;
};

std::string universal(const std::string& parties, const std::string& before, const std::string& main) {
  return fmt::format("{}\nuniversal U {{ prechart {{\n{}\n}} main {{\n{}\n}} }}", parties, before, main);
}

void expect_outcomes(const std::string& extension, const std::vector<Case>& cases) {
  for (const auto& [model, scenario, expected] : cases) {
    const ScratchFolder folder;
    const bool is_chart = scenario.find("main {") != std::string::npos;
    const Words files{folder.write("m" + extension, model), "--against",
                      folder.write(is_chart ? "s.lsc" : "s.puml", scenario)};
    for (const char* reduce : {"all", "none"}) {
      Words arguments = files;
      arguments.insert(arguments.end(), {"--reduce", reduce});
      const std::string found = outcome(folder, arguments);
      EXPECT_THAT(found, ::testing::ContainsRegex(expected)) << model << '\n' << scenario;
    }
  }
}

std::string client_server(const std::string& client, const std::string& server, int room = 2) {
  return fmt::format(
      R"(mtype = {{ ask, yes, no }}; chan up = [{2}] of {{ mtype, byte }}; chan down = [{2}] of {{ mtype, byte }};
byte level;
active proctype c() {{ byte v; {0} }}
active proctype s() {{ byte v; {1} }})",
      client, server, room);
}

TEST(Against, PromelaMeetsChartsAndDiagrams) {
  const std::string asks = "do :: up!ask,1; down?_,v :: up!ask,2; down?_,v od";
  const std::string echoes = client_server(asks, "do :: up?ask,v; down!yes,v od");
  const std::string answer = universal("object c, s", "c -> s: ask(N)", "s -> c: yes(N)");
  const auto crowd = [](const char* reply) {
    return fmt::format(
        R"(mtype = {{ ask, yes }}; chan up = [2] of {{ mtype, byte }}; chan down[2] = [1] of {{ mtype }};
active [2] proctype c() {{ do :: up!ask,_pid; down[_pid]?yes od }}
active proctype s() {{ byte v; do :: up?ask,v; down[{}]!yes od }})",
        reply);
  };
  const std::string each = universal("class c[0..]\nobject s", "c[i] -> s: ask", "s -> c[i]: yes");
  const auto started = [](const char* reply, const char* starts) {
    return fmt::format(
        R"(mtype = {{ ask, yes, no }}; chan up = [1] of {{ mtype, byte }}; chan down = [1] of {{ mtype, byte }};
proctype c() {{ up!ask,1; down?_,_ }} proctype s() {{ byte v; up?ask,v; {} }} init {{ {} }})",
        reply, starts);
  };
  const std::string pool = R"(chan job = [1] of { byte }; chan done = [0] of { byte };
active proctype boss() { do :: job!1; done?_ od }
active [2] proctype w() { do :: job?_; done!1 od })";
  expect_outcomes(
      ".pml",
      {
          {echoes, answer, "holds"},
          {client_server(asks, "do :: up?ask,v; down!yes,v od", 0), answer, "holds"},
          {client_server(asks, "do :: up?ask,v; down!yes,1 od"), answer, "claim|cycle"},
          {client_server("up!ask,1", "up?ask,v; if :: down!yes,v; :: skip fi; down?_,_"), answer, "cycle"},
          {client_server("up!ask,1; up!ask,1; down?yes,_", "up?ask,v; up?ask,v; down!yes,v"), answer,
           "claim"},
          {client_server(asks, "do :: atomic { up?ask,v; down!no,v; up!no,v; up?_,_ } od"),
           universal("object c, s", "c -> s: ask", "s -> c: yes\nforbid s -> c: no"), "claim"},
          {client_server(asks, "do :: up?ask,v; level = v; down!yes,v od"),
           universal("object c, s\nvar level: int", "s -> c: yes(N)", "hot condition level == N on c"),
           "holds"},
          {client_server(asks, "do :: up?ask,v; level = 1; down!yes,v od"),
           universal("object c, s\nvar level: int", "s -> c: yes(N)", "hot condition level == N on c"),
           "claim"},
          {crowd("v"), universal("class c[0..]\nobject s", "c[i] -> s: ask", "hot condition i < 2 on s"),
           "holds"},
          {crowd("0"), each, "claim|cycle"},
          {crowd("v"), "c -> s: ask\nc <- s: yes", "match"},
          {crowd("0"), "c_1 -> s: ask\nc_1 <- s: yes", "impossible"},
          {pool, universal("object boss\nclass w[1..]", "boss -> w[i]: job", "w[i] -> boss: done"), "holds"},
          {echoes, "object c, s\nexistential E { main {\nc -> s: ask(2)\ns -> c: yes(2)\n} }", "match"},
          {echoes, "object c, s\nexistential E { main {\nc -> s: ask(3)\n} }", "impossible"},
          {echoes, "loop 3\nc -> s: ask(2)\ns -> s: think\nalt\ns -> c: no\nelse\ns -> c: yes\nend\nend",
           "match"},
          {echoes, "c -> s: ask\nc -> s: ask\ns -> c: yes", "impossible"},
          {echoes, "group strict\nc -> s: ask\nelse\ns -> c: yes(1)\nend", "match"},
          {echoes, "c -> s: ask\ngroup neg\ns -> c: no\nend", "^match holds"},
          {echoes, "c -> s: ask(1)\ngroup neg\ns -> c: yes\nend", "^match invariant"},
          {echoes, "group neg\nc -> s: ask(1)\ns -> c: yes(1)\nc -> s: ask(3)\nend", "^holds"},
          {echoes, "c -> s: ask\ngroup neg\ns -> s: think\nend", "s.puml:2:1: error: this 'neg' holds no"},
          {echoes, "c -> s: ask\nref over c, s: other\nc -> s: ask\ns -> c: yes", "unknown"},
          {echoes, "par\ncritical\ns -> c: yes\nend\nelse\ncritical\nc -> s: ask\nend\nend", "match"},
          {"active proctype c() { skip }", "c -> s: ask", "this model has none"},
          {echoes, "c -> sever: ask", "s.puml:1:1: error: 'sever' is no machine of the model"},
          {echoes, "c -> s: ask {1..2}", "no time passes in the model"},
          {started("down!yes,v", "run c(); run s()"), answer, "holds"},
          {started("down!no,v", "run s(); run c()"), answer, "cycle"},
          {started("down!yes,v", "run c(); run s(); run s()"), answer, "unknown"},
          {crowd("v"), answer, "declare it as a class"},
      });
}

TEST(Against, XliaHasTimePortsAndRendezvous) {
  const std::string timer = R"(@xlia< system , 1.0 >:
timed system< and > T { statemachine M { port input go(int); port output done(int); var clock urational c; var int v = 0;
  state< start > idle { transition --> busy { input go(v); c := 0; } }
  state busy { transition --> idle { tguard 2 <= c <= 5; output done(v + 1); } } }
@com: connect< env > { input M->go; output M->done; } })";
  const auto within = [](int limit) {
    return fmt::format(
        "external object u\nobject M\nuniversal U {{ prechart {{\nu -> M: go(N)\nT := Time on M\n}} main {{\n"
        "cold M -> u: done(N + 1)\nhot condition Time <= T + {} on M, u\n}} }}",
        limit);
  };
  const std::string relay = R"(@xlia< system , 1.0 >:
system< and > R {
  statemachine C { port input q; state< start > a { transition --> a { input q; } } }
  statemachine B { port input p; port output q; state< start > a { transition --> a { input p; output q; } } }
  statemachine A { port output p; state< start > a { transition --> a { output p; } } }
@moe: @schedule{ |i| }
@com: connect< rdv > { output A->p; input B->p; } connect< rdv > { output B->q; input C->q; } })";
  const std::string deaf = R"(@xlia< system , 1.0 >:
system< and > D { @property: buffer fifo< 2 > b;
  statemachine A { port output p; port output q; state< start > a { transition --> a { output p; } transition --> a { output q; } } }
  statemachine B { port input p; port input q; state< start > a { transition --> a { input p; } } }
@moe: @schedule{ |i| }
@com: connect< buffer: b > { output A->p; input B->p; } connect< buffer: b > { output A->q; input B->q; } })";
  expect_outcomes(
      ".xlia", {{deaf, universal("object A, B", "A -> B: p", "cold A -> B: p\nforbid A -> B: q"), "claim"}});
  expect_outcomes(".xlia", {
                               {timer, within(5), "holds"},
                               {timer, within(4), "claim"},
                               {timer, "{a} -> M: go(1)\n{b} M -> : done(2)\n{a} <-> {b} : >= 5", "match"},
                               {timer, "{a} -> M: go\n{b} M -> : done\n{a} <-> {b} : < 2", "impossible"},
                               {relay, universal("object A, B, C", "A -> B: p", "B -> C: q"), "holds"},
                               {relay, "A -> B: p\nB -> C: q\nA -> B: p", "match"},
                               {relay, "A -> B: p\nA -> B: p\nB -> C: q", "impossible"},
                           });
}

TEST(Against, DefinesReachScenariosAndModels) {
  const ScratchFolder folder;
  folder.write("m.xlia", R"(@xlia< system , 1.0 >:
system< and > T { @property: const int SENT = 1;
  statemachine M { port output out(int); state< start > a { transition --> a { output out(SENT); } } }
@com: connect< env > { output M->out; } })");
  folder.write(
      "s.lsc",
      "const SOUGHT = 2\nobject M\nexternal object u\nexistential E { main {\nM -> u: out(SOUGHT)\n} }");
  folder.write("s.puml", "!ifndef SOUGHT\n!define SOUGHT 2\n!endif\nM -> : out(SOUGHT)");
  for (const char* file : {"s.lsc", "s.puml"}) {
    EXPECT_EQ(outcome(folder, {"m.xlia", "--against", file}), "impossible");
    EXPECT_EQ(outcome(folder, {"m.xlia", "--against", file, "-D", "SOUGHT=1"}), "match");
    EXPECT_EQ(outcome(folder, {"m.xlia", "--against", file, "-D", "SOUGHT=3", "-D", "SENT=3"}), "match");
    EXPECT_THAT(outcome(folder, {"m.xlia", "--against", file, "-D", "OTHER=3"}),
                ::testing::HasSubstr("OTHER"));
  }
}

TEST(Against, AStatechartTakesTheArgumentsThatWereSent) {
  const ScratchFolder folder;
  folder.write("a.scxml", R"(<scxml name="A"><state id="s"><transition event="go" target="t">
<send event="put" target="#_B"><param name="n" expr="1"/></send>
<send event="put" target="#_B"><param name="n" expr="2"/></send></transition></state><final id="t"/></scxml>)");
  folder.write("b.scxml", R"(<scxml name="B"><state id="s"><transition event="put"/></state></scxml>)");
  const std::vector<std::array<std::string, 3>> cases{
      {"s.puml", "-> A: go\nA -> B: put(1)\nA -> B: put(2)", "match"},
      {"s.puml", "A -> B: put(2)\nA -> B: put(1)", "impossible"},
      {"s.lsc", universal("object A, B", "A -> B: put(N)", "hot condition N < 3 on B"), "holds"},
      {"s.lsc", universal("object A, B", "A -> B: put(N)", "hot condition N < 2 on B"), "claim"}};
  for (const auto& [file, text, expected] : cases)
    EXPECT_EQ(outcome(folder, {"a.scxml", "b.scxml", "--against", folder.write(file, text)}), expected)
        << text;
}

TEST(Against, ADiagramIsAModelToo) {
  const std::string model = "actor U\nU -> A: x\npar\nA -> B: y\nelse\nA -> U: z\nend";
  expect_outcomes(".puml", {{model, model, "match"}, {model, "A -> B: y\nU -> A: x", "impossible"}});
}

TEST(Against, ASearchResumesWithOtherThreadsAndWithoutItsFiles) {
  const ScratchFolder folder;
  folder.write("m.pml",
               client_server("do :: up!ask,v; down?_,_; v++ od",
                             "short n; do :: up?ask,v; n = (n + 1) % 101; assert(n >= 0); down!yes,v od"));
  const std::string charts =
      folder.write("s.lsc", universal("object c, s", "c -> s: ask(N)", "s -> c: yes(N)") +
                                "\nexistential E { main {\ns -> c: yes(200)\n} }");
  EXPECT_EQ(
      run_trawl(folder, {"check", "m.pml", "--against", "s.lsc", "--time", "1ms", "--threads", "1"}).status,
      3);
  std::filesystem::remove(charts);
  const CommandResult resumed = run_trawl(folder, {"resume", "--json", "--threads", "2"});
  EXPECT_EQ(resumed.status, 0) << resumed.out << resumed.err;
  EXPECT_EQ(run_trawl(folder, {"replay", resumed.json()["properties"][1]["trace"]}).status, 0);
}

}  // namespace
}  // namespace trawl
