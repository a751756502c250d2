#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/support/trawl_command.hpp"

namespace trawl::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

std::string example(const std::string& name) {
  return read_file(TRAWL_SOURCE_DIR "/configs/examples/lsc/" + name + ".lsc");
}

std::string with(std::string text, const std::string& old, const std::string& replacement) {
  return text.replace(text.find(old), old.size(), replacement);
}

std::string chart(const std::string& name, const std::string& prechart, const std::string& main) {
  return "universal " + name + " { prechart { " + prechart + " } main { " + main + " } }\n";
}

const std::string cast = "external object u\nobject a, b, c\n";
const std::string phones = "external class u[1..]\nclass a[1..]\nobject c\n";

/// One chart that `go` starts.
std::string on_go(const std::string& main) { return cast + chart("C", "u -> a: go", main); }

std::string set_number(const std::string& condition) {
  return with(example("set-number"), "phone -> memory", condition + " phone -> memory");
}

std::string timed_conversation(const std::string& least) {
  return with(
      with(example("conversation"), "if i < 4 {", "T := Time  if i < 4 { condition Time >= T + " + least),
      "} else", "condition Time <= T + 3 } else");
}

class Charts : public ::testing::Test {
 protected:
  CommandResult run(const std::string& command, const std::string& text, Words options,
                    const std::string& input = "") {
    folder_.write("c.lsc", text);
    options.insert(options.begin(), {command, "c.lsc"});
    if (command == "check") options.insert(options.end(), {"--threads", "1"});
    return run_trawl(folder_, options, input);
  }
  nlohmann::json all_paths(const std::string& text, const std::string& events) {
    return run("simulate", text, {"--events", events, "--all", "--json"}).json();
  }

  ScratchFolder folder_;
};

struct Play {
  std::string text;
  std::string events;
  /// For each path: L, V or D for its verdict, and its length.
  std::string paths;
  /// Part of the text that `simulate` prints.
  std::string shows;
};

std::vector<Play> plays() {
  return {
      {example("railcar"), "setDest", "L10", "10  receive car -> cruiser: engage"},
      {example("railcar"), "alert", "L8 L8"},
      {example("railcar"), "setDest,alert", "L18 L18", "contains Journey"},
      {example("railcar-clash"), "setDest", "V1 V1", "Clash: send car -> handler: departReq is out of order"},
      {example("set-number"), "dial(X),click", "L2", "receive phone -> memory: store(X)\n\n"},
      {example("set-number"), "click", "L0"},
      {example("set-number"), "dial(X)", "L0"},
      {example("set-number"), "dial(1),dial(2),click", "L4 L4 L4 L4 L4 L4"},
      {example("redial"), "dial(1),dial(2),click", "L2", "store(2)"},
      {set_number("cold condition N > 0"), "dial(X),click", "L2 L0", "store(X)\n  where X >= 1\n"},
      {set_number("condition N > 0"), "dial(X),click", "L2 V0", "where X <= 0\n"},
      {example("conversation"), "call[1..3]", "L4", "4  receive switch -> chan[1..3]: ack"},
      {example("conversation"), "call[1..]", "L6 L6 L6 L6 L6 L6", "2  receive chan[1..] -> switch: connect"},
      {example("conversation"), "call[1..1000000]", "L6 L6 L6 L6 L6 L6", "chan[4..1000000]: busy"},
      {example("conversation"), "phone[2,7..8] -> chan: call", "L6 L6 L6 L6 L6 L6", "chan[7..8]: busy"},
      {timed_conversation("2"), "call[1..3]", "L4", "t3 - t6 >= -3"},
      {timed_conversation("5"), "call[1..3]", "V4", "Time <= T + 3 is false"},

      {on_go("a => b: m  b => a: n"), "go", "L2"},
      {on_go("send a -> b: m  b -> a: n  receive a -> b: m"), "go", "L4 L4 L4 L4"},
      {on_go("K := 2  if K == 1 { a => b: m } else if K == 2 { a => b: n } else { a => b: o } a => b: p"),
       "go", "L2", "b: n"},
      {on_go("loop 3 { a => b: m }"), "go", "L3"},
      {on_go("K := 0  while K < 2 { a => b: m(K)  K := K + 1 }"), "go", "L2", "m(1)"},
      {on_go("loop { a => b: m }"), "go", "D1", "returns to an earlier state"},
      {on_go("loop { u -> a: n(K)  cold condition K > 0  a => b: m(K) } a => b: end"), "go n(1) n(2) n(0)",
       "L3"},
      {on_go("if true { cold condition false  a => b: m } a => b: n"), "go", "L1", "b: n"},
      {"var x: 0..9\n" + on_go("a -> b: m(x)  x := x + 1 on a"), "go go", "L4",
       "receive a -> b: m(1)\n  leaves x = 2"},
      {"var x: 0..1\n" + on_go("x := x + 1"), "go go", "V0", "x + 1 is not in 0..1"},
      {on_go("a => b: m  forbid a => c: n") + chart("D", "u -> a: go", "a => c: n"), "go", "L2 V1",
       "is forbidden"},
      {on_go("a => b: m") + chart("D", "u -> a: go", "a => b: m"), "go", "L1"},
      {on_go("cold a => b: m  a => c: n") + chart("D", "u -> a: go", "a => c: n"), "go", "L2 L1"},
      {on_go("hot u -> a: more"), "go", "V0", "send u -> a: more never happens"},
      {on_go("u -> a: more"), "go", "L0"},
      // A hot location makes the cut hot, though its event is not enabled.
      {on_go("u -> b: more  a => b: m"), "go", "V0", "a => b: m never happens"},
      {on_go("u -> b: more  a => b: m"), "go more", "L1"},
      {on_go("u -> a: more  a => b: m"), "go", "L0"},
      {on_go("send u -> a: more  hot receive u -> a: more"), "go", "V0",
       "receive u -> a: more never happens"},
      {on_go("send u -> a: more  receive u -> a: more"), "go", "L0"},
      {on_go("a -> b: m  cold condition false on a"), "go", "V1", "is sent, and never received"},
      {on_go("a --> b: m  cold condition false on a"), "go", "L1"},

      {on_go("a => b: m"), "send go, receive go", "L1"},
      {on_go("a => b: m"), "send go", "V0", "never received"},
      {on_go("a => b: m"), "cold send u -> a: go", "L0"},
      {on_go("a => b: m"), "receive go", "V0", "was not sent"},
      {example("conversation"), "send call[1..3], receive call[2], receive call[1,3]", "L8",
       "chan[1,3]: ack"},
      {cast + chart("C", "u -> a: go  T := Time  u -> a: stop", "condition Time < T + 5"), "go,+4.5,stop",
       "L0"},
      {cast + chart("C", "u -> a: go  T := Time  u -> a: stop", "condition Time < T + 5"), "go,+5,stop",
       "V0"},
      {on_go("T := Time  condition Time > T + 2  a => b: late") +
           chart("D", "u -> a: go", "T := Time  a => c: soon  condition Time < T + 1"),
       "go", "V2 V1 L2"},

      {phones + chart("C", "u[i] -> a[i]: go", "a[i] => c: note(2 * i)"), "go[3,900]", "L2 L2", "note(1800)"},
      {phones + chart("C", "u[i] -> a[j]: go", "cold condition j > 5  a[j] => u[i]: m"),
       "u[1..2] -> a[4..]: go", "L1", "a[6..] => u[1..2]: m"},
      {"external object u\nclass a[1..4]\n" + chart("C", "u -> a[1]: dial(N)", "a[1] => a[N]: ring"),
       "dial[1](3)", "L1", "a[1] => a[3]: ring"},
      {"var n: int\n" + phones + chart("C", "u[i] -> a[i]: go", "n := n + 1"), "go[1..100]", "L0", "n = 100"},
      // Instance 1 needs one order and instance 2 the other.
      {phones + chart("C", "u[i] -> a[i]: go", "a[i] => a[i]: m  c => u[i]: n") +
           chart("D", "a[i] => a[i]: m  condition true  c => u[i]: n", "condition i != 1") +
           chart("E", "c => u[i]: n  condition true  a[i] => a[i]: m", "condition i != 2"),
       "go[1..2]", "", "6 legal paths"},
  };
}

TEST_F(Charts, PlayOutFindsEveryPath) {
  for (const Play& play : plays()) {
    SCOPED_TRACE(play.text + play.events);
    const nlohmann::json report = all_paths(play.text, play.events);
    std::string paths;
    for (const nlohmann::json& path : report["paths"]) {
      paths += static_cast<char>(std::toupper(path["verdict"].get<std::string>()[0])) +
               path["length"].dump() + ' ';
    }
    EXPECT_EQ(report["legal_paths"], std::ranges::count(paths, 'L'));
    EXPECT_TRUE(report["complete"]);
    if (!play.paths.empty()) {
      EXPECT_EQ(paths, play.paths + ' ');
      EXPECT_EQ(report["violations"], std::ranges::count(paths, 'V'));
    }
    if (play.shows.empty()) continue;
    const CommandResult text = run("simulate", play.text, {"--events", play.events, "--all"});
    EXPECT_THAT(text.out, HasSubstr(play.shows));
    EXPECT_EQ(text.status, report["legal_paths"] > 0 ? 0 : 1);
  }
}

TEST_F(Charts, PathsAreCountedWithoutBeingWalked) {
  std::string text = cast;
  for (const std::string name : {"m", "n", "o"})
    text += chart(name, "u -> a: go", "loop 10 { a => b: " + name + " }");
  const nlohmann::json report = all_paths(text, "go");
  EXPECT_EQ(report["legal_paths"], 5'550'996'791'340);  // 30! / 10!^3
  EXPECT_EQ(report["paths"].size(), 20);

  const CommandResult endless = run("simulate", on_go("K := 0  loop { a => b: m(K)  K := K + 1 }"),
                                    {"--events", "go", "--steps", "100"});
  EXPECT_EQ(endless.status, 3);
  EXPECT_THAT(endless.out, HasSubstr("1 unfinished path"));
}

TEST_F(Charts, ALongTimedPathKeepsTheNamesOfItsTimes) {
  std::string events;
  for (int round = 0; round < 200; ++round) events += "call[1] ";
  const nlohmann::json path = all_paths(timed_conversation("2"), events)["paths"][0];
  EXPECT_EQ(path["length"], 800);
  EXPECT_EQ(path["constraints"].back(), "t1197 - t1200 >= -3");
  EXPECT_THAT(path.dump(), Not(HasSubstr("$")));
}

TEST_F(Charts, TheFirstLegalPathComesAfterTheViolationsBeforeIt) {
  const std::string text = on_go("a => c: n") + chart("D", "u -> a: go", "a => b: m  forbid a => c: n");
  folder_.write("inputs.txt", "\xEF\xBB\xBF# caf\xE9\r\ngo\r\n\r\n");
  const CommandResult result = run("simulate", text, {"--inputs", "inputs.txt"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, ::testing::ContainsRegex("violation 1.*the cut is at hot a => b: m.*legal path 1"));
}

TEST_F(Charts, InputsCanBeGivenOneByOne) {
  const CommandResult result = run("simulate", example("railcar"), {"--interactive", "--json", "--all"},
                                   "alert\n:next\n:next\nnonsense\nalert\n:undo\nreceive setDest\nsetDest\n");
  for (const char* part : {"legal path 2", "no other legal path", "the inputs are alert, setDest",
                           "back to 1 input", "taken back"})
    EXPECT_THAT(result.err, HasSubstr(part));
  EXPECT_EQ(result.json()["legal_paths"], 2);
  EXPECT_EQ(result.json()["paths"][0]["length"], 18);
}

TEST_F(Charts, CheckTriesEveryInputSequence) {
  const std::string avoidable = on_go("a => c: n") + chart("D", "u -> a: go", "a => b: m  forbid a => c: n");
  const auto for_values = [](const std::string& type, const std::string& second) {
    return "message go(" + type + ")\n" + cast + chart("C", "u -> a: go(N)", "a => b: m  a => c: n") +
           chart("D", "u -> a: go(N)", "if N == 7 { " + second + " }");
  };
  const std::string lock =
      "var held: bool\nexternal class u[1..N]\nobject c\n" +
      chart("C", "u[i] -> c: take", "cold condition !held  held := true  c => u[i]: grant");
  const std::vector<std::pair<std::string, std::string>> cases{
      {example("railcar"), "holds holds holds"},
      {example("railcar-clash"), "violated holds"},
      {example("redial"), "holds holds"},
      {example("conversation"), "holds holds"},
      {with(example("redial"), "phone -> memory", "condition N > 0 phone -> memory"), "violated holds"},
      {example("set-number"), "unknown unknown"},
      {with(example("conversation"), "if i < 4", "condition i != 123456789  if i < 4"), "violated holds"},
      {timed_conversation("2"), "holds holds"},
      {timed_conversation("5"), "violated holds"},
      {cast + chart("C", "u -> a: go  T := Time  u -> a: stop", "condition Time < T + 5"), "violated holds"},
      {avoidable, "holds holds"},
      {cast + chart("C", "u -> a: go  T := Time  a => b: m  u -> a: stop", "condition Time < T + 5") +
           chart("D", "u -> a: go", "a => b: m"),
       "violated holds"},
      {for_values("0..9", "a => c: n  a => b: m"), "violated holds"},
      {for_values("int", "a => c: n  a => b: m"), "violated holds"},
      {for_values("int", "a => c: o  forbid a => c: n"), "holds holds"},
      {on_go("a => b: m") + chart("D", "a => b: m", "b => c: n") + chart("E", "b => c: n", "a => b: m"),
       "holds violated"},
      {on_go("a => b: m") + "existential E { a => b: m  a => b: never }", "holds holds violated"},
      {cast + "class k[1..]\n" + chart("C", "u -> a: go", "a => k[i]: m"), "unknown unknown"},
      {"const N = 3\n" + lock, "holds holds"},
      {"const N = 1000\n" + with(lock, "held := true", ""), "unknown unknown"},
  };
  for (const auto& [text, expected] : cases) {
    SCOPED_TRACE(text);
    const nlohmann::json report = run("check", text, {"--json"}).json();
    std::string verdicts;
    for (const nlohmann::json& property : report["properties"]) {
      verdicts += property["verdict"].get<std::string>() + ' ';
      if (property["trace"].is_string()) {
        EXPECT_EQ(run_trawl(folder_, {"replay", property["trace"]}).status, 0);
      }
    }
    EXPECT_EQ(verdicts, expected + ' ');
  }
}

TEST_F(Charts, OnlyInputsWithNoLegalPathAtAllAreAContradiction) {
  // After `go`, x is 1 or 2, as play-out chooses.
  const std::string choice =
      "var x: 0..2\n" + on_go("a => b: m  x := 1") + chart("D", "u -> a: go", "a => b: n  x := 2");
  const std::string not_one = chart("E", "u -> a: p", "condition x != 1");
  const auto safety = [&](const std::string& more) {
    return run("check", choice + not_one + more, {"--property", "safety", "--json"}).json()["properties"][0];
  };
  EXPECT_EQ(safety("")["verdict"], "holds");
  EXPECT_EQ(safety(chart("F", "u -> a: q(N)", ""))["verdict"], "unknown");
  EXPECT_EQ(safety(chart("F", "u -> a: q", "condition x != 2"))["message"],
            "the inputs 'u -> a: go, u -> a: p, u -> a: q' have no legal path");
  EXPECT_THAT(safety("var n: 0..5\n" + chart("F", "u -> a: q", "n := n + 1"))["message"],
              HasSubstr("n + 1 is not in 0..5"));
}

TEST_F(Charts, TheLargeExampleIsConsistent) {
  EXPECT_GE(run("info", example("station"), {"--json"}).json()["charts"], 30);
  const CommandResult result =
      run("check", example("station"), {"--invariant", "credit < FARE + 2", "--property", "safety"});
  EXPECT_EQ(result.status, 0) << result.out;
}

TEST_F(Charts, WorkersAgreeOnAContradiction) {
  const nlohmann::json report = run("check", example("railcar-clash"), {"--json", "--workers", "2"}).json();
  EXPECT_EQ(report["properties"][0]["message"], "the last input leaves the charts no legal way on");
  EXPECT_EQ(report["properties"][0]["steps"], 2);
  const CommandResult picture =
      run_trawl(folder_, {"replay", report["properties"][0]["trace"], "--format", "svg"});
  EXPECT_THAT(picture.out, HasSubstr(">cut</text>"));
  EXPECT_THAT(picture.out, HasSubstr("is out of order"));
}

TEST_F(Charts, PicturesMarkHotAndCold) {
  const std::string picture = run("export", example("conversation"), {"--format", "svg"}).out;
  EXPECT_THAT(picture, HasSubstr("fill=\"#1f5fa8\">call</text>"));
  EXPECT_THAT(picture, HasSubstr("fill=\"#c0262d\">connect</text>"));
  EXPECT_THAT(picture, HasSubstr("if i &#60; 4"));
  EXPECT_THAT(picture, Not(HasSubstr(">cut<")));
  EXPECT_THAT(run("simulate", example("railcar-clash"), {"--events", "setDest", "--format", "svg"}).out,
              HasSubstr(">cut<"));
  EXPECT_THAT(run("simulate", example("conversation"), {"--events", "call", "--format", "msc"}).out,
              HasSubstr("busy([4..])"));
}

TEST_F(Charts, BadInputIsRefusedWithItsPlace) {
  const std::vector<std::array<std::string, 3>> cases{
      {on_go("\nreceive a -> b: m  b -> a: n  send a -> b: m"), "go",
       "c.lsc:4:1: error: the order of C is cyclic"},
      {on_go("\na -> z: m"), "go", "c.lsc:4:6: error: unknown lifeline 'z'"},
      {on_go("\ncondition K > 0"), "go", "c.lsc:4:11: error: the variable 'K' is unbound"},
      {on_go("\na -> b: m(K)"), "go", "c.lsc:4:11: error: the variable 'K' is unbound"},
      {on_go("K := 1 on a  b -> c: m(K)"), "go", "'K' is unbound"},
      {on_go("if true { K := 1 } a -> b: m(K)"), "go", "'K' is unbound"},
      {on_go("send a -> b: m"), "go", "has no 'receive a -> b: m'"},
      {on_go("a -> b: m  a => b: m"), "go", "this message is asynchronous on line 3"},
      {on_go("a -> b: m(1)  a -> b: m"), "go", "has 0 arguments here"},
      {on_go("condition 1"), "go", "expected true or false"},
      {on_go("if true on a { b -> c: m }"), "go", "'b' is not among the lifelines"},
      {cast + chart("C", "condition true", ""), "go", "must begin with a message"},
      {cast + chart("C", "condition true on u  u -> a: go  b -> c: m", ""), "go",
       "must begin with a message"},
      {cast + chart("C", "hot u -> a: go", ""), "go", "only the main chart"},
      {"", "go", "the file has no chart"},
      {phones + chart("C", "u[i] -> a[i]: go", "a[i] => c: note(i)"), "go[1..]",
       "a copy for each value of 'i'"},
      {example("conversation"), "call[0]", "<--events>:1:1: error: [0] does not lie within [1..]"},
      {example("railcar"), "setDest(1)", "too many arguments"},
      {example("station"), "tap[1](vaild)", "expected one of valid, expired, stolen"},
  };
  for (const auto& [text, events, message] : cases) {
    const CommandResult result = run("simulate", text, {"--events", events});
    EXPECT_EQ(result.status, 2) << text;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace trawl::testing
