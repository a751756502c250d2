#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tests/coordinator/import/statechart/charts.hpp"
#include "tests/support/trawl_command.hpp"

namespace trawl::testing::charts {
namespace {

struct Script {
  std::string name;
  std::string text;
  std::string events;
  /// The outputs, and after a bar the last configuration.
  std::string expected;
  std::string semantics;
};

void play(const std::string& file, const std::vector<Script>& scripts) {
  for (const Script& script : scripts) {
    SCOPED_TRACE(script.name);
    const ScratchFolder folder;
    folder.write(file, script.text);
    std::vector<std::string> words{"simulate", file, "--json", "--events", script.events};
    if (!script.semantics.empty()) words.insert(words.end(), {"--semantics", script.semantics});
    const CommandResult result = run_trawl(folder, words);
    EXPECT_EQ(result.status, 0) << result.err;
    if (result.status > 1) continue;
    const nlohmann::json report = result.json();
    std::string seen;
    for (const auto& step : report["steps"]) {
      for (const auto& action : step) {
        for (const auto& event : action.value("events", nlohmann::json::array())) {
          if (event["kind"] != "output") continue;
          seen += event["name"].get<std::string>();
          for (const auto& value : event["values"]) seen += ':' + value.get<std::string>();
          seen += ' ';
        }
      }
    }
    std::vector<std::string> last = report["configurations"].back();
    std::ranges::sort(last);
    seen += '|';
    for (const std::string& name : last) seen += ' ' + name;
    EXPECT_EQ(seen, script.expected);
  }
}

std::string say(const std::string& word) { return "<send target='#_parent' event='" + word + "'/>"; }

std::string talking(const std::string& id, const std::string& content = "") {
  return tag("state", "id='" + id + "'",
             tag("onentry", "", say("in" + id)) + tag("onexit", "", say("out" + id)) + content);
}

TEST(Scxml, FollowsTheRecommendation) {
  const std::string regions = scxml("<parallel id='p'><state id='l'>" +
                                    talking("A", tag("transition", "event='e' target='B'", say("first"))) +
                                    talking("B") + "</state><state id='r'>" +
                                    talking("C", tag("transition", "event='e' target='D'", say("second"))) +
                                    talking("D") + "</state></parallel>");
  const std::string history =
      "<state id='s'><history id='h' type='%'><transition target='t'/></history><transition event='out' "
      "target='o'/>"
      "<state id='t'><state id='t1'><transition event='go' target='t2'/></state><state "
      "id='t2'/></state></state>"
      "<state id='o'><transition event='back' target='h'/></state>";
  const auto with = [](std::string text, const char* word) {
    return scxml(text.replace(text.find('%'), 1, word));
  };
  play(
      "chart.scxml",
      {{"exits, then effects, then entries", regions, "e", "inA inC outC outA first second inB inD | B D"},
       {"each transition whole", regions, "e", "inA inC outA first inB outC second inD | B D", "rhapsody"},
       {"an inner source preempts an ancestor that an earlier leaf chose",
        scxml(
            "<parallel id='p'><transition event='e' target='x'/><state id='l'/><state id='r'><state id='r1'>"
            "<transition event='e' target='r2'/></state><state id='r2'/></state></parallel><state id='x'/>"),
        "e", "| l r2"},
       {"the earlier of two in conflict stays",
        scxml("<parallel id='p'><state id='l'><transition event='e' target='x'/></state><state id='r'>"
              "<transition event='e' target='y'/></state></parallel><state id='x'/><state id='y'/>"),
        "e", "| x"},
       {"an ancestor's transition fires once, in the turn of the first leaf without its own",
        scxml("<parallel id='p'>" + tag("transition", "event='e'", say("outer")) + "<state id='l'>" +
              tag("transition", "event='e'", say("inner")) +
              "</state><state id='m'/><state id='r'/></parallel>"),
        "e", "inner outer | l m r"},
       {"deep history", with(history, "deep"), "go,out,back", "| t2"},
       {"shallow history", with(history, "shallow"), "go,out,back", "| t1"},
       {"an internal transition keeps its source",
        scxml(talking("S",
                      "<transition event='e' type='internal' target='T'/><transition event='f' "
                      "target='T'/><state id='T'/>")),
        "e,f", "inS outS inS | T"},
       {"eventless before raised before sent",
        scxml("<state id='s'><onentry><send event='sent'/><raise event='raised'/></onentry><transition "
              "target='t'/></state>"
              "<state id='t'><transition event='raised' target='u'/></state><state id='u'><transition "
              "event='sent' target='v'/></state>"
              "<final id='v'/>"),
        "", "| v"},
       {"prefixes, and events that nothing takes",
        scxml("<state id='s'><transition event='key.*' target='t'/></state><state id='t'><transition "
              "event='*' target='u'/></state>"
              "<state id='u'/>"),
        "keyboard,key.up.fast", "| t"},
       {"done events carry data",
        scxml("<state id='s'><final id='f'><donedata><param name='n' expr='7'/></donedata></final>"
              "<transition event='done.state.s' cond='_event.data.n === 7' target='t'/></state><state "
              "id='t'/>"),
        "", "| t"},
       {"cancel stops every copy, and other sends keep their times",
        scxml("<state id='s'><transition event='e'><send event='bad' id='i' delay='1s'/><send event='good' "
              "delay='1.5s'/></transition>"
              "<transition event='stop'><cancel sendid='i'/></transition>" +
              tag("transition", "event='bad'", say("wrong")) +
              tag("transition", "event='good'", say("right")) + "</state>"),
        "e,e,+10ms,e,stop,+1495ms,stop", "right right | s"},
       {"data: texts, arrays, objects, exact division, undefined",
        scxml("<datamodel><data id='t' expr=\"'on'\"/><data id='a' expr='[1, 2, 4]'/><data id='o' "
              "expr='{sum: 0}'/><data id='u'/></datamodel>"
              "<state id='s'><transition event='e' cond=\"t === 'on' &amp;&amp; !(u == 0)\"><assign "
              "location='u' expr='1'/>"
              "<foreach array='a' item='i'><assign location='o.sum' expr='o.sum + i'/></foreach>"
              "<send target='#_parent' event='half'><param name='v' expr='Math.floor(o.sum/2) + "
              "_event.data.k'/></send></transition></state>"),
        "e(10)", "half:13 | s"},
       {"sends that are due together keep their order",
        scxml(
            "<state id='s'><onentry><send event='z' delay='2s'/><send event='x' id='i' delay='1s'/></onentry>"
            "<transition event='e'><cancel sendid='i'/><send event='m' delay='1s'/><send event='a' "
            "delay='1s'/>"
            "<send event='n' delay='1s'/></transition><transition event='x' target='t'/></state>"
            "<state id='t'><onentry><send event='m' delay='1s'/><send event='a' delay='1s'/></onentry>" +
            tag("transition", "event='z'", say("1")) + tag("transition", "event='m'", say("2")) +
            tag("transition", "event='a'", say("3")) + "</state>"),
        "+3s,e", "1 2 3 | t"},
       {"a generated id stands for the latest send",
        scxml("<datamodel><data id='i'/></datamodel><state id='s'><transition event='e'><send event='t' "
              "idlocation='i' delay='1s'/></transition><transition event='stop'><cancel "
              "sendidexpr='i'/></transition>" +
              tag("transition", "event='t'", say("one")) + "</state>"),
        "e,e,stop,+2s,stop", "one | s"},
       {"an error ends its own block, from any depth",
        scxml("<state id='s'><onentry><foreach array='[1, 2]' item='i'>" + say("once") +
              "<if cond='i == 1'><assign location='no.such' expr='1'/></if></foreach>" + say("never") +
              "</onentry><onentry>" + say("next") + "<send event='e' target='nowhere'/>" + say("never") +
              "</onentry><transition event='error.execution' target='t'/></state>"
              "<state id='t'><transition event='error' target='u'/></state><state id='u'/>"),
        "", "once next | u"},
       {"computed events and delays",
        scxml("<datamodel><data id='n' expr=\"'a'\"/><data id='d' expr=\"'1s'\"/></datamodel><state "
              "id='s'><onentry>"
              "<assign location='n' expr=\"'b'\"/><send eventexpr='n' delayexpr='d'/></onentry>"
              "<transition event='a' target='t'/><transition event='b' target='u'/></state><state "
              "id='t'/><state id='u'/>"),
        "+1s,a", "| u"},
       {"undefined variables are equal, and powers",
        scxml(
            "<datamodel><data id='a'/><data id='b'/></datamodel><state id='s'><transition cond='a === b' "
            "target='t'>"
            "<assign location='a' expr='Math.pow(2, 3)'/><assign location='b' expr='8'/></transition></state>"
            "<state id='t'><transition cond='a === b' target='u'/></state><state id='u'/>"),
        "", "| u"},
       {"a field in brackets",
        scxml("<state id='s'><transition event='e' cond=\"_event.data['n'] == 7\" target='t'/></state><state "
              "id='t'/>"),
        "e(7)", "| t"},
       {"dotted ids of regions",
        scxml("<parallel id='p'><state id='r'><state id='x'/></state><state id='r.x'><state "
              "id='y'/></state></parallel>"),
        "", "| x y"}});
}

TEST(Uml, FollowsTheStandard) {
  const std::string branching = edge("A", "k", {"a", "", "x = 1"}) + edge("k", "B", {.guard = "x == 1"}) +
                                edge("k", "C", {.guard = "else"}) + state("A") + state("B") + state("C");
  const std::string waiting = uml(region("A", state("A") + state("B") + edge("A", "B", {.guard = "x == 1"}) +
                                                  edge("A", "A", {"a", "", "x = 1", "kind='internal'"})));
  const std::string inner =
      region("T", state("T", region("T1", state("T1") + state("T2") + edge("T1", "T2", {"a"}))) +
                      pseudo("deep", "deepHistory") + pseudo("shallow", "shallowHistory"));
  const std::string history = uml(region("S", state("S", inner) + state("O") + edge("S", "O", {"b"}) +
                                                  edge("O", "deep", {"a"}) + edge("O", "shallow", {"c"})));
  const std::string split = uml(region(
      "A", state("A") + pseudo("f", "fork") + pseudo("j", "join") + state("Z") +
               state("P", region("L1", state("L1") + state("L2") + state("L3") + edge("L2", "L3", {"b"})) +
                              region("R1", state("R1") + state("R2"))) +
               edge("A", "f", {"a"}) + edge("f", "L2") + edge("f", "R2") + edge("L3", "j") + edge("R2", "j") +
               edge("j", "Z")));
  const std::string submachine = element(
      "packagedElement", "StateMachine", "Sub",
      pseudo("way.in", "entryPoint", "connectionPoint") + pseudo("way.out", "exitPoint", "connectionPoint") +
          region("U", state("U") + loud("V") + edge("way.in", "V", {.effect = "send two"}) +
                          edge("V", "way.out", {"b", "", "send three"})));
  const std::string user =
      element("subvertex", "State", "S",
              code("entry", "send inS") + code("exit", "send outS") +
                  "<connection xmi:id='ref.in' entry='way.in'/><connection xmi:id='ref.out' exit='way.out'/>",
              "submachine='Sub'");
  play(
      "model.uml",
      {{"a choice reads its guards after the effect", uml(region("A", branching + pseudo("k", "choice"))),
        "a", "| B"},
       {"a junction reads them before", uml(region("A", branching + pseudo("k", "junction"))), "a", "| C"},
       {"and so does a choice of Rhapsody's", uml(region("A", branching + pseudo("k", "choice"))), "a", "| C",
        "rhapsody"},
       {"a completion event comes once", waiting, "a", "| A"},
       {"a null transition is tried again", waiting, "a", "| B", "rhapsody"},
       {"a composite completes when all regions do",
        uml(region("P", state("P", region("L", state("L") + final_state("LF") + edge("L", "LF", {"a"})) +
                                       region("R", state("R") + final_state("RF") + edge("R", "RF", {"b"}))) +
                            loud("Z") + edge("P", "Z") +
                            edge("P", "P", {"c", "", "send still", "kind='internal'"}))),
        "a,c,b", "still inZ | Z"},
       {"the inner transition wins, and subtypes match",
        uml(region("S", state("S", region("A", state("A") + state("B") + edge("A", "B", {"a"}))) +
                            state("O") + edge("S", "O", {"a"}))),
        "special", "| B"},
       {"local and external",
        uml(region("S", loud("S", region("A", loud("A"))) + edge("S", "A", {"a", "", "", "kind='local'"}) +
                            edge("S", "A", {"b"}))),
        "a,b", "inS inA outA inA outA outS inS inA | A"},
       {"deep history", history, "a,b,a", "| T2"},
       {"shallow history", history, "a,b,c", "| T1"},
       {"a fork", split, "a", "| L2 R2"},
       {"a join", split, "a,b", "| Z"},
       {"a submachine with its points",
        uml(region("A", state("A") + user + edge("A", "ref.in", {"a", "", "send one"}) +
                            edge("ref.out", "A", {.effect = "send four"})),
            submachine),
        "a,b", "one inS two inV outV three outS four | A"},
       {"deferred events keep their order and values",
        uml(region("A", state("A", "<deferrableTrigger event='on.set'/>") + state("B") +
                            edge("A", "B", {"a"}) + edge("B", "B", {"set", "", "send got(n)"}))),
        "set(1),set(2),a", "got:1 got:2 | B"},
       {"entering again restarts a timer",
        uml(region("A", state("A") + state("B") + edge("A", "A", {"a", "", "send again"}) +
                            edge("A", "B", {"wait"}))),
        "+99,a,+99,a,+100,a", "again again | B"},
       {"a change event",
        uml(region("A", state("A") + loud("B") + edge("A", "A", {"a", "", "x++; send now(x)"}) +
                            edge("A", "B", {"big"}))),
        "a,a", "now:1 now:2 inB | B"},
       {"an activity delays completion",
        uml(region("A", state("A", code("doActivity", "send work")) + loud("B") + edge("A", "B"))),
        "finish.A", "work inB | B"},
       {"terminate", uml(region("A", state("A") + pseudo("end", "terminate") + edge("A", "end", {"a"}))), "a",
        "|"}});
}

TEST(Uml, PortsLeadThroughEnclosingParts) {
  const auto port = [](const std::string& id) { return element("ownedAttribute", "Port", id); };
  const auto part = [](const std::string& id, const std::string& type) {
    return element("ownedAttribute", "Property", id, "", "aggregation='composite' type='" + type + "'");
  };
  const auto connector = [](const std::string& one, const std::string& other) {
    return tag("ownedConnector", "", tag("end", one) + tag("end", other));
  };
  play("model.uml",
       {{"delegation",
         uml_model(
             active_class("Source", port("out"),
                          region("S", state("S") + edge("S", "S", {"a", "", "send set(5) via out"}))) +
             active_class("Sink", port("in"),
                          region("K", state("K") + state("L") +
                                          edge("K", "L", {"set", "n == 5", "send shown(n + 1)"}))) +
             element("packagedElement", "Class", "Box",
                     port("edge") + part("sink", "Sink") +
                         connector("role='edge'", "partWithPort='sink' role='in'")) +
             element("packagedElement", "Class", "All",
                     part("source", "Source") + part("box", "Box") +
                         connector("partWithPort='source' role='out'", "partWithPort='box' role='edge'"))),
         "a", "sink.shown:6 | L S"}});
}

TEST(Rhapsody, ReadsItsOwnFiles) {
  const auto list = [](const std::string& name, const std::string& members) {
    return "- " + name + " = { IRPYRawContainer - size = 1; - value = " + members + " }\n";
  };
  const auto transition = [](const std::string& ends, const std::string& label) {
    return "{ ITransition " + ends + " - _itsLabel = { ILabel " + label + " } }\n";
  };
  const std::string chart =
      list(
          "Transitions",
          transition("- _ofState = GUID root; - _itsSource = ; - _itsTarget = GUID idle;",
                     "- _itsTrigger = NULL;") +
              transition("- _itsSource = GUID idle; - _itsTarget = GUID which;",
                         R"(- _itsTrigger = { IInterfaceItemTrigger - _body = "evGo"; })") +
              transition(
                  "- _itsSource = GUID which; - _itsTarget = GUID busy;",
                  R"(- _itsGuard = { IGuard - _body = "params->speed > count"; } - _itsAction = { IAction - _body = "setCount(params->speed);"; })") +
              transition("- _itsSource = GUID which; - _itsTarget = GUID idle;",
                         R"(- _itsGuard = { IGuard - _body = "else"; })") +
              transition(
                  "- _itsSource = GUID busy; - _itsTarget = GUID idle;",
                  R"(- _itsTrigger = { ITimeout - _time = "50"; } - _itsAction = { IAction - _body = "itsLamp->GEN(evDone(count));"; })")) +
      list("Connectors",
           R"({ IBranch - _id = GUID which; - _parent = GUID root; - _connectorType = Condition; })") +
      list(
          "States",
          R"({ IState - _id = GUID root; - _parent = ; } { IState - _id = GUID idle; - _name = "Idle"; - _parent = GUID root; }
                        { IState - _id = GUID busy; - _name = "Busy"; - _parent = GUID root; })");
  const std::string type = R"(- _typeOf = { IHandle - _name = "int"; })";
  const std::string attribute = R"({ IAttribute - _name = "count"; )" + type +
                                list("ValueSpecifications", R"({ ILiteralSpecification - _value = "3"; })") +
                                "}";
  play("Default.sbs",
       {{"a package",
         "I-Logix-RPY-Archive version 8.7.1 C++ 1\n{ ISubsystem " +
             list("Classes", R"({ IClass - _name = "Motor"; )" + list("Attrs", attribute) +
                                 list("StateCharts", "{ IStateChart " + chart + "}") + "}") +
             list("Events", R"({ IEvent - _name = "evGo"; )" +
                                list("Args", R"({ IArgument - _name = "speed"; )" + type + "}") + "}") +
             "}",
         "evGo(2),evGo(9),+50,evGo(9)", "evDone:9 | Idle"}});
}

TEST(Rhapsody, RefusesAReactionOfTheRootState) {
  const ScratchFolder folder;
  folder.write("a.sbs", R"(I-Logix-RPY-Archive version 8.7.1 C++ 1
    { IClass - _name = "Motor"; - StateCharts = { IRPYRawContainer - size = 1; - value = { IStateChart
      - Transitions = { IRPYRawContainer - size = 1; - value =
        { ITransition - _itsSource = GUID root; - _staticReaction = 1; } }
      - States = { IRPYRawContainer - size = 2; - value = { IState - _id = GUID root; - _parent = ; }
        { IState - _id = GUID idle; - _name = "Idle"; - _parent = GUID root; } } } } })");
  const CommandResult result = run_trawl(folder, {"check", "a.sbs"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, ::testing::ContainsRegex("a.sbs:4:.*reaction of the root state"));
}

TEST(Rhapsody, RefusesAStateWithinAConnector) {
  const ScratchFolder folder;
  folder.write("a.sbs", R"(I-Logix-RPY-Archive version 8.7.1 C++ 1
    { IClass - _name = "Motor"; - StateCharts = { IRPYRawContainer - size = 1; - value = { IStateChart
      - Connectors = { IRPYRawContainer - size = 1; - value =
        { IBranch - _id = GUID which; - _parent = GUID root; - _connectorType = Condition; } }
      - States = { IRPYRawContainer - size = 2; - value = { IState - _id = GUID root; - _parent = ; }
        { IState - _id = GUID idle; - _name = "Idle"; - _parent = GUID which; } } } } })");
  const CommandResult result = run_trawl(folder, {"check", "a.sbs"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, ::testing::ContainsRegex("a.sbs:6:.*pseudostate in line 4"));
}

}  // namespace
}  // namespace trawl::testing::charts
