#include "tests/support/command_test.hpp"

namespace trawl::testing {
namespace {

using ::testing::ElementsAre;
using Labels = std::vector<std::string>;

const std::string dimmer = read_file(TRAWL_SOURCE_DIR "/configs/examples/edits/dimmer-1.xlia");

const std::string relay = R"(chan c = [1] of { byte };
byte seen, other;
active proctype Source() {
  byte i;
  do
  :: i < 2 -> i++; c!i
  :: i == 2 -> break
  od
}
active proctype Sink() {
  byte v;
end: do
  :: c?v -> seen = v
  od
}
active proctype Idler() { other = 1; other = 2 }
)";

std::string swapped(const std::string& text, const std::string& first, const std::string& second) {
  return replaced(replaced(replaced(text, first, "\1"), second, first), "\1", second);
}

nlohmann::json diff(const std::string& extension, const std::string& before, const std::string& after) {
  const ScratchFolder folder;
  const CommandResult result = run_trawl(folder, {"diff", folder.write("old" + extension, before),
                                                  folder.write("new" + extension, after), "--json"});
  nlohmann::json json = result.json();
  EXPECT_EQ(result.status, json["equal"] ? 0 : 1);
  return json;
}

Labels labels(const nlohmann::json& list) {
  Labels found;
  for (const auto& entry : list) found.push_back(entry["label"]);
  return found;
}

TEST(Diff, AnEditedGuardHasItsDependentsItsImpactAndAnInputSequence) {
  const auto json = diff(".xlia", dimmer, replaced(dimmer, "x == 1", "x == 2"));
  EXPECT_THAT(labels(json["edited"]), ElementsAre("t3"));
  EXPECT_TRUE(json["added"].empty() && json["removed"].empty() && json["other"].empty());
  EXPECT_THAT(labels(json["dependent"]), ElementsAre("t2", "t5"));
  EXPECT_EQ(json["dependent"][0]["relation"], "affects");
  EXPECT_EQ(json["dependent"][0]["dependence"], "data");
  EXPECT_EQ(json["dependent"][1]["relation"], "affected");
  EXPECT_EQ(json["dependent"][1]["dependence"], "control");
  EXPECT_EQ(json["paths"], 9);
  EXPECT_EQ(json["changed_paths"], 2);
  EXPECT_THAT(json["difference"]["inputs"].get<Labels>(), ElementsAre(HasSubstr("set("), HasSubstr("go")));
}

TEST(Diff, TheInputSequenceHitsTheOneValueThatDiffers) {
  const auto json = diff(".xlia", replaced(dimmer, "n > 0", "n > 700"), replaced(dimmer, "n > 0", "n > 701"));
  EXPECT_THAT(json["difference"]["inputs"].get<Labels>(), ElementsAre(HasSubstr("set(701)")));
}

TEST(Diff, AnEditThatNoRunShowsIsStillListed) {
  const auto json = diff(".xlia", dimmer, replaced(dimmer, "x == 1", "x < 2"));
  EXPECT_THAT(labels(json["edited"]), ElementsAre("t3"));
  EXPECT_TRUE(json["difference"].is_null());
  EXPECT_TRUE(json["difference_complete"]);
}

TEST(Diff, OrderAndLayoutAreNoChange) {
  const std::string t3 = "transition t3 --> C { input go; guard x == 1; }";
  const std::string t4 = "transition t4 --> A { input back; x = 0; }";
  const std::string c = "state C {\n      transition t5 --> A { input reset; x = 0; }\n    }";
  for (const std::string& text :
       {swapped(dimmer, t3, t4), swapped(dimmer, "var int x = 0;", "var int y = 0;"),
        replaced(replaced(dimmer, c, ""), "state B", c + " state B"),
        replaced(dimmer, "guard x == 1;", "\r\n// why\n guard (1==x) ;")}) {
    EXPECT_TRUE(diff(".xlia", dimmer, text)["equal"]) << text;
  }
  for (const std::string& text : {swapped(relay, ":: i < 2 -> i++; c!i", ":: i == 2 -> break"),
                                  replaced(relay, "seen, other", "other; /* moved */\n\nbyte seen")}) {
    EXPECT_TRUE(diff(".pml", relay, text)["equal"]) << text;
  }
}

TEST(Diff, TheOrderOfConnectorsChannelsProcessesAndTimersIsNoChange) {
  const std::string pair = R"(@xlia< system , 1.0 >:
system< and > S { @machine:
  statemachine P { @public: port output a(int); port output b(int);
    @region: state< start > A { transition t1 --> A { output a(1); } transition t2 --> A { output b(2); } } }
  statemachine Q { @public: port input a(int); port input b(int); @private: var int x = 0;
    @region: state< start > A { transition u1 --> A { input a(x); } transition u2 --> A { input b(x); } } }
@com:
  connect< rdv > { output P->a; input Q->a; }
  connect< buffer: fifo<2> > { output P->b; input Q->b; }
})";
  EXPECT_TRUE(diff(".xlia", pair,
                   swapped(pair, "< rdv > { output P->a; input Q->a; }",
                           "< buffer: fifo<2> > { output P->b; input Q->b; }"))["equal"]);
  EXPECT_FALSE(diff(".xlia", pair, swapped(pair, "input Q->a", "input Q->b"))["equal"]);

  const std::string asker = "active proctype A() { do :: c!1; d?1 od }\n";
  const std::string teller = "active proctype B() { byte v; do :: c?v; d!v od }\n";
  for (const std::string capacity : {"0", "1"}) {
    const std::string type = " = [" + capacity + "] of { byte };\n";
    const std::string text =
        std::string("chan c").append(type).append("chan d").append(type).append(asker).append(teller);
    EXPECT_TRUE(diff(".pml", text, swapped(text, "chan c", "chan d"))["equal"]) << capacity;
    EXPECT_TRUE(diff(".pml", text, swapped(text, asker, teller))["equal"]) << capacity;
    EXPECT_FALSE(diff(".pml", text, swapped(text, "c!1", "d?1"))["equal"]) << capacity;
  }

  const std::string on = R"(<state id="on"><onentry><send event="x" delay="1s"/></onentry>
    <transition event="x" target="off"/><transition event="push" target="off"/></state>)";
  const std::string off = R"(<state id="off"><onentry><send event="y" delay="2s"/></onentry>
    <transition event="y" target="on"/></state>)";
  const std::string chart =
      R"(<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0" initial="on">)" + on + off + "</scxml>";
  EXPECT_TRUE(diff(".scxml", chart, swapped(chart, on, off))["equal"]);
}

TEST(Diff, StatementsMayChangePlacesOnlyIfNeitherSeesTheOther) {
  const auto with = [](const std::string& code) { return replaced(dimmer, "back; x = 0;", "back; " + code); };
  EXPECT_TRUE(diff(".xlia", with("x = n; y = n;"), with("y = n; x = n;"))["equal"]);
  EXPECT_FALSE(diff(".xlia", with("x = n; y = x;"), with("y = x; x = n;"))["equal"]);
  EXPECT_FALSE(diff(".xlia", with("x = 1; x = 2;"), with("x = 2; x = 1;"))["equal"]);
  EXPECT_FALSE(diff(".xlia", with("x = 1; guard x > 0;"), with("guard x > 0; x = 1;"))["equal"]);
}

TEST(Diff, ListsEachKindOfEdit) {
  struct Case {
    const std::string& text;
    std::string before, after;
    Labels added, removed, edited, other;
  };
  const std::vector<Case> cases{
      {dimmer, "t4 --> A", "t4 --> C", {}, {}, {"t4"}, {}},
      {dimmer,
       "state C {",
       "state D; state C { transition t6 --> D;",
       {"t6"},
       {},
       {},
       {"state Panel.D is added"}},
      {dimmer, "transition t4 --> A { input back; x = 0; }", "", {}, {"t4"}, {}, {}},
      {dimmer, "int y = 0", "int y = 5", {}, {}, {}, {"the initial value of Panel.y is changed"}},
      {relay, "seen = v", "seen = v + 1", {}, {}, {"seen = v + 1"}, {}},
      {relay, "other = 1;", "other = 1; other = 7;", {"other = 7"}, {}, {}, {}},
      {relay, "other = 1;", "", {}, {"other = 1"}, {}, {}}};
  for (const Case& edit : cases) {
    const auto json = diff(&edit.text == &relay ? ".pml" : ".xlia", edit.text,
                           replaced(edit.text, edit.before, edit.after));
    SCOPED_TRACE(json.dump());
    EXPECT_EQ(labels(json["added"]), edit.added);
    EXPECT_EQ(labels(json["removed"]), edit.removed);
    EXPECT_EQ(labels(json["edited"]), edit.edited);
    EXPECT_EQ(json["other"].get<Labels>(), edit.other);
    EXPECT_FALSE(json["difference"].is_null());
  }
}

TEST(Diff, DependenceCrossesAChannelAndSparesAnUnrelatedProcess) {
  for (const std::string& text : {relay, replaced(relay, "[1]", "[0]")}) {
    const auto json = diff(".pml", text, replaced(text, "c!i", "c!i + 1"));
    std::map<std::string, std::string> kinds;
    for (const auto& entry : json["dependent"]) kinds[entry["label"]] = entry["dependence"];
    EXPECT_EQ(kinds["c?v"], "communication") << json;
    EXPECT_TRUE(kinds.contains("seen = v"));
    EXPECT_FALSE(kinds.contains("other = 1"));
  }
}

TEST(Diff, AChoiceControlsWhatFollowsItUpToTheJoinButNoFurther) {
  const std::string text = R"(byte a, b, c, d, e;
    init { a = 2; if :: a > 0 -> b = 1; if :: c = 1 :: c = 2 fi; b = 2 :: a == 0 -> d = 1 fi; e = 2; e = 3 })";
  EXPECT_THAT(labels(diff(".pml", text, replaced(text, "a > 0", "a > 1"))["dependent"]),
              ::testing::UnorderedElementsAre("a = 2", "b = 1", "c = 1", "c = 2", "b = 2"));
  EXPECT_THAT(labels(diff(".pml", text, replaced(text, "b = 2", "b = 3"))["dependent"]),
              ::testing::UnorderedElementsAre("a = 2", "a > 0"));
}

TEST(Diff, AStepThatShowsNothingNeedsNoMatch) {
  const auto json = diff(".pml", relay, replaced(relay, "other = 1;", "other = 1; skip;"));
  EXPECT_EQ(json["added"].size(), 1U);
  EXPECT_TRUE(json["difference"].is_null()) << json;
}

}  // namespace
}  // namespace trawl::testing
