#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/coordinator/import/statechart/charts.hpp"
#include "tests/support/trawl_command.hpp"

namespace trawl::testing::charts {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

std::string example(const std::string& name) {
  return TRAWL_SOURCE_DIR "/configs/examples/statecharts/" + name;
}

CommandResult run_on(const ScratchFolder& folder, const std::string& text, Words words) {
  const std::string file = text.find("<scxml") != std::string::npos ? "chart.scxml" : "model.uml";
  folder.write(file, text);
  words.insert(words.begin() + 1, file);
  return run_trawl(folder, words);
}

/// "holds", "unknown", or the first violated property and its kind. Every trace must replay.
std::string outcome_of(const ScratchFolder& folder, const CommandResult& result) {
  const nlohmann::json report = result.json();
  for (const auto& property : report["properties"]) {
    if (property["verdict"] != "violated") continue;
    EXPECT_EQ(run_trawl(folder, {"replay", property["trace"]}).status, 0);
    return property["name"].get<std::string>() + ' ' + property["kind"].get<std::string>();
  }
  return report["verdict"];
}

std::string two_states(const std::string& edges) {
  return uml(region("A", state("A") + state("B") + edge("B", "A", {"c"}) + edges));
}

std::string worked_example(const std::string& guard, bool with_dim) {
  return uml(region("A", state("A") + state("B") + state("C") +
                             (with_dim ? edge("A", "A", {"dim", "", "if (k <= 0) y = 0; else y = 1;"}) : "") +
                             edge("A", "B", {"set", "", "if (n > 0) x = 1; else x = 2;"}) +
                             edge("B", "C", {"a", guard}) + edge("B", "A", {"b", "", "x = 0"}) +
                             edge("C", "A", {"c", "", "x = 0"})),
             signal("dim", integer("k")));
}

TEST(ChartChecks, GiveTheRightVerdicts) {
  struct Case {
    std::string name;
    std::string text;
    std::string expected;
    Words options;
  };
  const std::string racing =
      uml(region("P", state("P", region("L", state("L") + edge("L", "L", {"a", "", "x = 1"})) +
                                     region("R", state("R") + edge("R", "R", {"a", "", "x = 2"})))));
  const std::string timeout = scxml(
      "<state id='s'><onentry><raise event='own'/></onentry><transition event='own' target='t'/></state>"
      "<state id='t'><transition event='own' target='u'/><transition event='e'/></state><final id='u'/>");
  const std::string due_together = scxml(
      "<state id='s'><onentry><send event='z' delay='1s'/><send event='a' delay='1s'/></onentry>"
      "<transition event='a' target='swapped'/><transition event='z' target='t'><send "
      "event='m'/></transition></state>"
      "<state id='t'><transition event='a' target='overtaken'/><transition event='m' target='end'/></state>"
      "<final id='swapped'/><final id='overtaken'/><final id='end'/>");
  const std::vector<Case> cases{
      {"sound", two_states(edge("A", "B", {"set", "n > 0"}) + edge("A", "A", {"set", "n <= 0"})), "holds"},
      {"overlap", two_states(edge("A", "B", {"set", "n >= 0"}) + edge("A", "A", {"set", "n <= 0"})),
       "determinism invariant"},
      {"a fallback is no overlap",
       scxml("<state id='s'><transition event='e' cond='_event.data > 0'/><transition event='e'/></state>"),
       "holds"},
      {"deadlock by data", two_states(edge("A", "B", {"a", "x < 2", "x++"})), "safety deadlock"},
      {"a final state is none",
       scxml("<state id='s'><transition event='e' target='f'/></state><final id='f'/>"), "holds"},
      {"endless step",
       scxml("<state id='s'><transition event='e' target='t'/></state><state id='t'><transition "
             "target='t'/></state>"),
       "safety runtime"},
      {"endless with a new unknown in each round",
       scxml("<state id='s'><onentry><send event='out' target='#_parent'><param name='p' expr='measure()'/>"
             "</send></onentry><transition cond='again()' target='s'/></state>"),
       "safety runtime"},
      {"endless completions", uml(region("A", state("A") + state("B") + edge("A", "B") + edge("B", "A"))),
       "completion cycle"},
      {"endless messages",
       two_states(edge("A", "A", {"a", "", "send b"}) + edge("A", "A", {"b", "", "send b"})),
       "completion cycle"},
      {"no way out of a choice",
       two_states(pseudo("k", "choice") + edge("A", "k", {"set"}) + edge("k", "B", {.guard = "n > 0"})),
       "safety runtime"},
      {"an assertion", two_states(edge("A", "B", {"set", "", "assert(n != 41)"})), "safety assertion"},
      {"regions fire in one order", racing, "invariant:1 invariant", {"--invariant", "x != 1"}},
      {"and in the other", racing, "invariant:1 invariant", {"--invariant", "x != 2"}},
      {"regions in conflict exclude each other",
       uml(region("P", state("P", region("L", state("L") + edge("L", "L", {"a", "", "x = 1"})) +
                                      region("R", state("R"))) +
                           state("Z") + edge("R", "Z", {"a", "x == 0", "y = 1"}) + edge("Z", "Z", {"b"}))),
       "holds",
       {"--invariant", "x + y < 2"}},
      {"a timer is not late", two_states(edge("A", "B", {"wait"})), "holds", {"--ltl", "[] <> In('B')"}},
      {"raised events are the chart's own", timeout, "holds", {"--invariant", "!In('u')"}},
      {"unless they are external",
       timeout,
       "invariant:1 invariant",
       {"--invariant", "!In('u')", "--external", "own"}},
      {"actions in formulas",
       two_states(edge("A", "B", {"a", "", "send ok", "name='go'"})),
       "holds",
       {"--ltl", "[] (fired(go) <-> output(ok))"}},
      {"a free choice can be true",
       two_states(edge("A", "B", {"a", "ready()"})),
       "invariant:1 invariant",
       {"--invariant", "!active(B)"}},
      {"equal opaque texts agree",
       two_states(edge("A", "B", {"a", "ready() && !ready()"}) + edge("A", "A", {"b"})),
       "holds",
       {"--invariant", "!active(B)"}},
      {"opaque code that nothing reads", two_states(edge("A", "B", {"a", "", "blink()"})), "holds"},
      {"opaque code hides a proof", two_states(edge("A", "B", {"a", "x == 0", "blink()"})), "unknown"},
      {"and a deadlock after it", two_states(edge("A", "B", {"a", "x == 0", "x = 1; reset()"})), "unknown"},
      {"and a false invariant",
       two_states(edge("A", "B", {"a", "", "x = measure()"})),
       "unknown",
       {"--invariant", "x < 5"}},
      {"sends that pile up",
       scxml("<state id='s'><transition event='e'><send event='t' delay='1s'/></transition><transition "
             "event='t'/></state>"),
       "unknown"},
      {"an event may be called done",
       scxml("<state id='s'><transition event='done' target='t'/></state><final id='t'/>"),
       "invariant:1 invariant",
       {"--invariant", "!In('t')"}},
      {"opaque code can raise an error",
       scxml("<state id='s'><transition event='e'><script>run()</script></transition>"
             "<transition event='error.execution' target='t'/></state><final id='t'/>"),
       "unknown",
       {"--invariant", "!In('t')"}},
      {"an opaque guard with an effect",
       two_states(edge("A", "B", {"a", "y++ > 0"})),
       "unknown",
       {"--invariant", "y == 0"}},
      {"a parameter that the event lacks", two_states(edge("A", "B", {"a", "n == 0"})), "unknown"},
      {"a parameter hides an attribute",
       uml(region("A", state("A") + edge("A", "A", {"put", "", "this.x = x"})),
           signal("put", tag("ownedAttribute", "name='x' type='Integer'"))),
       "invariant:1 invariant",
       {"--invariant", "x != 7"}},
      {"the earlier send comes first", due_together, "holds", {"--invariant", "!In('swapped')"}},
      {"and the later one need not wait for what that sends",
       due_together,
       "invariant:1 invariant",
       {"--invariant", "!In('overtaken')"}},
      {"a fault in a condition whose assignment nothing reads",
       two_states(edge("A", "B", {"a", "", "if (6 / x > 1) y = 1; x = 1;"})), "safety runtime"},
      {"the condition of an assignment that is read",
       two_states(edge("A", "B", {"a", "", "if (x > 0) y = 1; x = 1;"})),
       "invariant:1 invariant",
       {"--invariant", "y == 0"}},
      {"another initial value",
       two_states(edge("A", "B", {"a", "x == 0"})),
       "safety deadlock",
       {"-D", "x=1"}}};
  for (const Case& each : cases) {
    SCOPED_TRACE(each.name);
    const ScratchFolder folder;
    Words words{"check", "--json", "--threads", "1"};
    words.insert(words.end(), each.options.begin(), each.options.end());
    EXPECT_EQ(outcome_of(folder, run_on(folder, each.text, words)), each.expected);
  }
}

TEST(ChartChecks, NameWhatIsNeverReachedAndWhatIsOpaque) {
  const ScratchFolder folder;
  const std::string text = two_states(edge("A", "B", {"set", "n > 5 && n < 3", "", "name='dead'"}) +
                                      edge("A", "A", {"a", "door is shut"}));
  const nlohmann::json report = run_on(folder, text, {"check", "--json"}).json();
  EXPECT_EQ(report["verdict"], "holds");
  EXPECT_EQ(report["properties"][0]["free_choices"], nlohmann::json({"door is shut"}));
  EXPECT_EQ(report["coverage"]["exact"], true);
  EXPECT_THAT(report["coverage"]["missed"].dump(), HasSubstr("\"dead\""));
  EXPECT_EQ(report["coverage"]["states"]["missed"].size(), 1);
  EXPECT_EQ(report["coverage"]["states"]["missed"][0]["label"], "B");
  EXPECT_THAT(run_on(folder, text, {"export", "--format", "chart-dot"}).out,
              HasSubstr("label=\"B\\l\", fillcolor=\"#ffd6d6\""));
}

TEST(ChartChecks, SayWhatAProofAssumes) {
  const ScratchFolder folder;
  const std::string text = two_states(edge("A", "A", {"a", "", "send b"}) + edge("A", "B", {"b"}));
  const nlohmann::json property = run_on(folder, text, {"check", "--json"}).json()["properties"][0];
  EXPECT_EQ(property["verdict"], "holds");
  EXPECT_THAT(
      property["assumptions"].get<Words>(),
      ::testing::ElementsAre(HasSubstr("only charts send b;"), HasSubstr("queued messages is 1 or more")));
  EXPECT_THAT(run_on(folder, text, {"check"}).out, HasSubstr("only charts send b;"));
  EXPECT_THAT(run_on(folder, two_states(edge("A", "B", {"a"})), {"check"}).out,
              ::testing::Not(HasSubstr("assumed")));
}

TEST(ChartChecks, MessagesCanCross) {
  const ScratchFolder folder;
  for (const auto& [own, other] : {std::pair("left", "right"), std::pair("right", "left")}) {
    const std::string to_other = std::string("' target='#_scxml_") + other + "'/>";
    std::string states = "<state id='idle'><transition event='call' target='waiting'><send event='ring";
    states.append(to_other).append("</transition><transition event='ring'><send event='answer");
    states.append(to_other).append("</transition></state>");
    states.append("<state id='waiting'><transition event='answer' target='idle'/></state>");
    folder.write(own + std::string(".scxml"), scxml(states));
  }
  EXPECT_EQ(outcome_of(folder, run_trawl(folder, {"check", "left.scxml", "right.scxml", "--json"})),
            "safety deadlock");
  EXPECT_EQ(outcome_of(folder,
                       run_trawl(folder, {"check", "left.scxml", "right.scxml", "--json", "--backlog", "1"})),
            "holds");
}

TEST(ChartChecks, TheFirstVersionOfEachExampleHasItsFault) {
  const std::vector<std::tuple<std::string, std::string, Words>> examples{
      {"cruise_control/v%.scxml",
       "invariant:1 invariant",
       {"--property", "invariant:1", "--invariant", "setSpeed <= 180"}},
      {"lane_guidance/v%.uml", "determinism invariant", {}},
      {"air_quality/v%.uml", "safety deadlock", {}}};
  for (const auto& [pattern, fault, options] : examples) {
    for (const char* version : {"1", "2", "3"}) {
      const ScratchFolder folder;
      Words words{"check", example(std::string(pattern).replace(pattern.find('%'), 1, version)), "--json",
                  "--threads", "1"};
      words.insert(words.end(), options.begin(), options.end());
      EXPECT_EQ(outcome_of(folder, run_trawl(folder, words)), *version == '1' ? fault : "holds") << words[1];
    }
  }
}

// A tree's nodes are its root and the children of the nodes that no other subsumes.
TEST(ChartSearch, BuildsTheSymbolicTree) {
  const ScratchFolder folder;
  for (const auto& [text, nodes, expanded] :
       {std::tuple(worked_example("x == 1", true), 17, 8), std::tuple(worked_example("x == 2", true), 17, 8),
        std::tuple(worked_example("x == 1", false), 7, 4)}) {
    // The subtype of `a` would double its transitions.
    std::string plain = text;
    plain.erase(plain.find("<generalization general='a'/>"), 29);
    const nlohmann::json report =
        run_on(folder, plain, {"explore", "--json", "--reduce", "none", "--threads", "1"}).json();
    EXPECT_EQ(report["transitions"], nodes);
    EXPECT_EQ(report["states"], expanded);
  }
}

TEST(ChartExport, FlattensToAMealyMachine) {
  const ScratchFolder folder;
  const std::string text =
      uml(region("S", state("S", code("exit", "y = x") + region("A", state("A"))) +
                          state("B", code("entry", "send hello(y)")) +
                          edge("A", "A", {"set", "n > x", "x = n"}) + edge("S", "B", {"set"})));
  EXPECT_EQ(run_on(folder, text, {"export", "--format", "mealy"}).out, R"(variables: x, y
start
  -> s0
s0: A
  -> s0  set?n#2 [x - n#2 <= -1] / x = n#2
  -> s1  set?n#2 [x - n#2 >= 0] / y = x; hello!x
s1: B
)");
  EXPECT_EQ(run_on(folder, text, {"export", "--format", "mealy-json"}).json()["transitions"][2]["made_from"],
            nlohmann::json({"M.S -> B on set"}));
}

TEST(ChartImport, TheOrderOfAFileIsNoChange) {
  const ScratchFolder folder;
  const std::string first = edge("A", "B", {"a", "x<2", "x++"});
  const std::string second = edge("A", "A", {"b"});
  folder.write("old.uml", uml(region("A", state("A") + state("B") + first + second)));
  folder.write("new.uml", uml(region("A", second + state("B") + edge("A", "B", {"a", " x  <  2 ", "x ++ ;"}) +
                                              state("A"))));
  EXPECT_EQ(run_trawl(folder, {"diff", "old.uml", "new.uml"}).status, 0);
}

TEST(ChartImport, RefusesBadInputWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {scxml("\n<state id='s'>"), "chart.scxml:2:17: error: this is no XML"},
      {scxml("\n<state id='s'><transition target='t'/></state>"),
       "chart.scxml:2:35: error: there is no state 't'"},
      {scxml("<state id='s'/>\n<state id='s'/>"), "chart.scxml:2:2: error: the id 's' is already"},
      {scxml("<state id='s'><transition target='s t'/></state><state id='t'/>"),
       "'s' and 't' cannot be active together"},
      {scxml("<state id='s'><onenter/></state>"), "<onenter> cannot stand in <state>"},
      {scxml("<state id='s'><transition cond=\"In('z')\"/></state>"), "there is no state 'z'"},
      {"<!DOCTYPE scxml [<!ENTITY e SYSTEM 'other.txt'>]>" + scxml("<state id='&e;'/>"),
       "entities are never expanded or loaded"},
      {uml(region("A", state("A") + edge("A", "gone"))),
       "'target' refers to 'gone', which no element has as its id"},
      {uml(region("A", element("subvertex", "State", "A", "", "submachine='M.machine'"))),
       "is a submachine of itself"},
      {uml(region("A", state("A") + pseudo("j", "junction") + edge("A", "j", {"a"}) + edge("j", "j"))),
       "'j' lies on a cycle of junctions"}};
  for (const auto& [text, message] : cases) {
    const ScratchFolder folder;
    const CommandResult result = run_on(folder, text, {"info"});
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST(ChartImport, CountsWhatIsDrawnInALatin1File) {
  const ScratchFolder folder;
  const nlohmann::json summary = run_on(folder,
                                        scxml("<state id='ferm\xE9'>\r\n<state id='a'/><history "
                                              "id='h'/><transition event='e' target='h'/></state>"),
                                        {"info", "--json"})
                                     .json();
  EXPECT_EQ(summary["states"], 2);
  EXPECT_EQ(summary["transitions"], 1);
  EXPECT_THAT(summary["machine_names"].dump(), HasSubstr("ferm\xC3\xA9"));
}

}  // namespace
}  // namespace trawl::testing::charts
