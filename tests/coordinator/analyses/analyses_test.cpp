#include "tests/support/command_test.hpp"

namespace trawl::testing {
namespace {

const std::string warehouse = TRAWL_SOURCE_DIR "/configs/examples/warehouse.xlia";
const std::string tower = TRAWL_SOURCE_DIR "/configs/bench/tower.xlia";

/// One machine whose only state has these transitions.
std::string looping(const std::string& transitions) {
  return "@xlia< system , 1.0 >:\nsystem< and > S { @machine: statemachine M {\n"
         "@public: port input ask(int); port output tell(int);\n@private: var int x = 0;\n"
         "@region: state< start > s { " +
         transitions + " } } }";
}

/// A sender and a receiver of two signals, which share one buffer.
std::string buffered(const std::string& buffer, const std::string& sender, const std::string& receiver) {
  return "@xlia< system , 1.0 >:\nsystem< and > S { @property: buffer " + buffer +
         " box;\n@machine: statemachine A { @public: port output a; port output b;\n@region: " + sender +
         " }\nstatemachine B { @public: port input a; port input b;\n@region: state< start > s { " +
         receiver +
         " } }\n@com: connect< buffer: box > { output A->a; input B->a; }\n"
         "connect< buffer: box > { output A->b; input B->b; } }";
}

constexpr const char* counter = R"(byte x, unread;
active proctype P() {
end:
  do
  :: d_step { x < 5; x++; unread = x }
  :: d_step { x == 5; x = 0; unread = 0 }
  od
})";

class Analyses : public CommandTest {
 protected:
  Json tree(Words words) {
    words.insert(words.begin(), {"export", "--format", "json"});
    return run(words).json()["nodes"];
  }
};

std::vector<Json> cut_by(const Json& nodes, const std::string& filter) {
  std::vector<Json> found;
  for (const Json& node : nodes) {
    if (!node["cut"].is_null() && node["cut"]["filter"] == filter) found.push_back(node);
  }
  return found;
}

TEST_F(Analyses, DecideLivelockAndSynchronisation) {
  const std::string b_then_a =
      "state< start > s { transition --> t { output b; } } state t { transition --> t { output a; } }";
  const std::string takes_a = "transition --> s { input a; }";
  const std::string takes_both = takes_a + " transition --> s { input b; }";
  const struct {
    std::string file, text, property;
    int status;
    std::string says;
  } cases[] = {
      {"m.xlia", looping("transition --> s { input ask(x); } transition --> s { output tell(x); }"),
       "livelock", 0},
      {"m.xlia", looping("transition --> s { input ask(x); } transition spin --> s { guard x == 7; }"),
       "livelock", 1, "spin"},
      {"m.xlia", looping("transition --> s { input ask(x); } transition --> s { guard x > 0; x--; }"),
       "livelock", 3, "repeat for ever"},
      {"m.pml", counter, "livelock", 1, "cycle"},
      {"m.pml", "active proctype P() { skip }", "livelock", 0},
      {"m.xlia", buffered("fifo< 2 >", b_then_a, takes_both), "synchronisation", 0},
      {"m.xlia", buffered("fifo< 2 >", b_then_a, takes_a), "synchronisation", 1, "in box"},
      {"m.xlia", buffered("multiset< 2 >", b_then_a, takes_both), "synchronisation", 0},
      // The other messages pass the one that is stuck, which must not count as a proof.
      {"m.xlia", buffered("multiset< 2 >", b_then_a, takes_a), "synchronisation", 3, "not first in"},
      {"m.xlia", buffered("lifo< 2 >", b_then_a, takes_a), "synchronisation", 3, "not first in"},
      {"m.pml", "chan c[2] = [2] of {byte}; active proctype P() { c[0]!1; c[1]!2; c[0]?_ }",
       "synchronisation", 1, "in c[1]"},
      {"m.pml", "chan c = [2] of {byte}; active proctype P() { c!1; c!2; do :: c?_; c!3 od }",
       "synchronisation", 0},
      {"m.pml", "chan c = [2] of {byte}; active proctype P() { c!1; do :: c!2; c??2 od }", "synchronisation",
       3, "not first in"},
      {"m.pml", "active proctype P() { chan c = [1] of {byte}; c!1 }", "synchronisation", 1,
       "never be received"},
  };
  for (const auto& [file, text, property, status, says] : cases) {
    SCOPED_TRACE(text);
    folder_.write(file, text);
    const Json found = json({"check", file, "--property", property}, status)["properties"][0];
    EXPECT_THAT(status == 1 ? replay(found["trace"]) : found.dump(), HasSubstr(says));
  }
}

TEST_F(Analyses, ACutGraphShowsNoBadSynchronisation) {
  folder_.write("m.pml", "chan c = [1] of {byte}; active proctype P() { c!1; skip; skip; c?_ }");
  json({"check", "m.pml", "--property", "synchronisation", "--depth", "2"}, 3);
  json({"check", "m.pml", "--property", "synchronisation", "--merge", "none"}, 3);
  json({"check", "m.pml", "--property", "synchronisation", "--threads", "3"}, 0);
}

TEST_F(Analyses, HitOrJumpFindsPathsThatReplay) {
  const Json path = json({"explore", warehouse, "--through", "decline", "--through", "Store.ship!",
                          "--through", "stock < 0", "--through", "Store.ready.restock"},
                         0);
  EXPECT_EQ(path["verdict"], "reached");
  EXPECT_THAT(replay(path["through"]["trace"]), ::testing::ContainsRegex("decline.*serve.*restock"));

  Words deep{"explore", tower};
  for (int floor = 0; floor < 10; ++floor) deep.insert(deep.end(), {"--through", "climb"});
  EXPECT_GE(json(deep, 0)["through"]["steps"], 40);
}

TEST_F(Analyses, HitOrJumpKeepsTheOrderUnlessToldOtherwise) {
  folder_.write("m.pml", "bool done; active proctype P() { skip; first: skip; done = true; last: skip }");
  Words words{"explore", "m.pml", "--through", "done", "--through", "P.first", "--jump-trials", "5"};
  EXPECT_EQ(json(words, 3)["verdict"], "unknown");
  EXPECT_THAT(run(words).out, HasSubstr("unknown"));
  words.emplace_back("--any-order");
  replay(json(words, 0)["through"]["trace"]);
}

TEST_F(Analyses, ReachAndObserveGiveTracesThatReplay) {
  const Json report =
      json({"explore", warehouse, "--observe", "output(Desk.refuse)", "--reach", "stock == -7"}, 0);
  EXPECT_THAT(replay(report["observed"][0]["trace"]), HasSubstr("refuse!"));
  EXPECT_THAT(replay(report["observed"][1]["trace"]), HasSubstr("stock = -7"));
}

TEST_F(Analyses, QueryAnswersFromStoredStates) {
  folder_.write("m.pml", counter);
  json({"explore", "m.pml", "--reduce", "none"}, 0);
  const Json answers = json({"query", "--observe", "unread > 2", "--reach", "x == 9", "--invariant",
                             "x == unread", "--invariant", "x < 4"},
                            1)["answers"];
  EXPECT_EQ(answers[0]["states"], 3);
  EXPECT_EQ(answers[1]["verdict"], "unreachable");
  EXPECT_EQ(answers[2]["verdict"], "holds");
  EXPECT_EQ(answers[3]["verdict"], "violated");
  EXPECT_THAT(replay(answers[3]["trace"]), HasSubstr("x = 4"));

  json({"explore", warehouse, "--reduce", "none"}, 0);
  const Json symbolic = json({"query", "--reach", "stock == -7", "--invariant", "stock <= 10"}, 0)["answers"];
  EXPECT_THAT(replay(symbolic[0]["trace"]), HasSubstr("stock = -7"));
  EXPECT_EQ(symbolic[1]["verdict"], "holds");
}

TEST_F(Analyses, QueryClaimsNothingThatTheRunLeftOut) {
  folder_.write("m.pml", counter);
  json({"explore", "m.pml"}, 0);
  for (const char* invariant : {"unread == 0", "unread == x"}) {
    const Json answer = json({"query", "--invariant", invariant}, 3)["answers"][0];
    EXPECT_EQ(answer["verdict"], "unknown");
    EXPECT_TRUE(answer["states"].is_null());
  }
  json({"explore", "m.pml", "--reduce", "none", "--depth", "2"}, 0);
  EXPECT_THAT(json({"query", "--invariant", "x < 4"}, 3)["answers"][0]["reason"], HasSubstr("depth"));
  json({"query", "--invariant", "x < 2"}, 1);

  const std::string fischer = TRAWL_SOURCE_DIR "/configs/bench/fischer.xlia";
  json({"explore", fischer, "-DN=2", "--reduce", "none"}, 0);
  EXPECT_THAT(json({"query", "--reach", "p1.x < 0"}, 3)["answers"][0]["reason"], HasSubstr("clocks"));
  json({"query", "--invariant", "inside <= 1"}, 0);
  EXPECT_THAT(run({"query", "--reach", "fired(p1.ask)"}).err, HasSubstr("--observe 'fired(p1.ask)'"));
}

TEST_F(Analyses, QueryProvesNothingFromARunAlongChanges) {
  const std::string old =
      "byte x, y; active proctype A() { if :: x = 1 :: x = 2 fi }\nactive proctype B() { y = 1 }";
  folder_.write("old.pml", old);
  folder_.write("new.pml", replaced(old, "y = 1", "y = 2"));
  json({"explore", "new.pml", "--changed-since", "old.pml", "--reduce", "none"});
  EXPECT_THAT(json({"query", "--invariant", "x != 2"}, 3)["answers"][0]["reason"], HasSubstr("old.pml"));
}

TEST_F(Analyses, WhatAModelLeavesOutIsDoubtedAndNeverTakenForACondition) {
  folder_.write("m.c", "int g; void absent(int); int main(void) { absent(1); g = 1; return 0; }");
  const Json sought = json({"explore", "m.c", "--reduce", "none", "--reach", "g == 2"}, 3);
  EXPECT_EQ(sought["observed"][0]["condition"], "g == 2");
  EXPECT_EQ(sought["observed"][0]["states"], 0);

  const Json whole = json({"explore", "m.c", "--reduce", "none", "--observe", "g < 0"});
  EXPECT_EQ(whole["complete"], false);
  EXPECT_EQ(whole["coverage"]["exact"], false);
  const Json answers = json({"query", "--reach", "g == 1", "--invariant", "g < 2"}, 3)["answers"];
  EXPECT_THAT(answers[1]["reason"], HasSubstr("'absent' is called"));
  EXPECT_THAT(replay(answers[0]["trace"]), HasSubstr("g = 1"));
}

TEST_F(Analyses, QueryDoubtsValuesThatLiveOnlyWithinAStep) {
  folder_.write("m.c", "int g; int main(void) { g = 1; g = 0; return g; }");
  json({"explore", "m.c", "--reduce", "none"});
  json({"query", "--invariant", "g != 1"}, 3);
}

TEST_F(Analyses, TheTreeShowsStepsAndPathConditions) {
  folder_.write("m.xlia", looping("transition get --> s { input ask(x); guard x > 3; output tell(x + 1); }"));
  const Json nodes = tree({"m.xlia", "--merge", "none", "--depth", "2"});
  ASSERT_EQ(nodes.size(), 3);
  EXPECT_EQ(nodes[2]["parent"], 1);
  EXPECT_EQ(nodes[2]["fired"], Json{"M.get"});
  EXPECT_EQ(nodes[2]["inputs"], Json{"ask?x#1"});
  EXPECT_EQ(nodes[2]["outputs"], Json{"tell!x#1 + 1"});
  EXPECT_EQ(nodes[2]["path_condition"], Json(Words{"x#0 >= 4", "x#1 >= 4"}));
  EXPECT_EQ(nodes[2]["cut"]["filter"], "depth");
}

TEST_F(Analyses, TheTreeSaysWhatCutEachLeaf) {
  folder_.write("m.xlia", looping("transition any --> s { input ask(x); } transition one --> s { x = 1; }"));
  const Json merged = tree({"m.xlia"});
  ASSERT_EQ(cut_by(merged, "merge").size(), 3);
  for (const Json& leaf : cut_by(merged, "merge")) {
    EXPECT_EQ(leaf["cut"]["into"], 1);
    EXPECT_THAT(leaf["cut"]["reason"], HasSubstr(leaf["fired"][0] == "M.any" ? "equal" : "within"));
  }
  EXPECT_EQ(cut_by(tree({"m.xlia", "--max-width", "1"}), "width").size(), 2);
  EXPECT_EQ(cut_by(tree({"m.xlia", "--avoid", "M.x == 5"}), "avoid").size(), 1);
  EXPECT_EQ(tree({"m.xlia", "--merge", "none", "--limit", "20"}).size(), 20);

  for (const Json& node : tree({warehouse})) {
    EXPECT_TRUE(node["cut"].is_null() || node["cut"]["into"].is_number()) << node;
  }

  folder_.write("m.pml", "byte x; active [3] proctype P() { do :: x = (x + _pid) % 5; skip od }");
  const Json run = json({"explore", "m.pml", "--reduce", "none", "--threads", "2"}, 0);
  const Json whole = tree({"--limit", "10000"});
  EXPECT_EQ(whole.size(), run["transitions"]);
  EXPECT_EQ(whole.size() - cut_by(whole, "merge").size(), run["states"]);
}

TEST_F(Analyses, ExportsKeepTextAsText) {
  folder_.write("a\"b.pml", R"(active proctype P() { printf("<b>&lt;\N\" ]; x [") })");
  const CommandResult picture = run({"export", "a\"b.pml", "--format", "svg"});
  EXPECT_THAT(picture.out, HasSubstr(R"(&lt;b&gt;&amp;lt;\N\&quot; ]; x [)")) << picture.err;
  EXPECT_THAT(picture.out, Not(HasSubstr("<b>")));

  EXPECT_EQ(run({"export", warehouse, "-o", "copy.xlia"}).status, 0);
  const auto per_depth = [&](const std::string& file) {
    return json({"explore", file, "--merge", "none", "--reduce", "none", "--depth", "4"}, 0)["per_depth"];
  };
  EXPECT_EQ(per_depth("copy.xlia"), per_depth(warehouse));
}

TEST_F(Analyses, BadUsageIsRefused) {
  json({"explore", warehouse, "--through", "serve"}, 0);
  const std::pair<Words, std::string> cases[] = {
      {{"explore", warehouse, "--through", "nothing"}, "read as a condition"},
      {{"explore", warehouse, "--through", "serve", "--depth", "3"}, "--depth"},
      {{"explore", warehouse, "--any-order"}, "need --through"},
      {{"query"}, "needs --observe"},
      {{"query", "--reach", "true"}, "no stored states"},
      {{"export", "--depth", "2"}, "keeps its own options"},
      {{"export", "gone.xlia"}, "no such file"},
      {{"export", warehouse, "-o", "tree.png"}, "names no format"},
  };
  for (const auto& [words, cause] : cases) {
    const CommandResult result = run(words);
    EXPECT_EQ(result.status, 2) << cause;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace trawl::testing
