#include <gmock/gmock.h>

#include <csignal>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests/support/trawl_command.hpp"

namespace trawl::testing {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;
using Kinds = std::map<std::string, std::string>;

/// Works in a copy of the examples.
class Protocols : public ::testing::Test {
 protected:
  Protocols() {
    std::filesystem::copy(TRAWL_SOURCE_DIR "/configs/examples/protocols", folder.path(),
                          std::filesystem::copy_options::recursive);
  }

  CommandResult trawl(const Words& words) { return run_trawl(folder, words); }
  std::string read(const std::string& file) { return read_file(folder.path() / file); }
  int shell(const std::string& command) {
    return std::system(("cd '" + folder.path().string() + "' && " + command).c_str());
  }

  void edit(const std::string& file, const std::string& old, const std::string& with) {
    std::string text = read(file);
    ASSERT_THAT(text, HasSubstr(old));
    folder.write(file, text.replace(text.find(old), old.size(), with));
  }

  nlohmann::json report(Words words) {
    words.insert(words.begin(), "check");
    words.insert(words.end(), {"--json", "--threads", "1"});
    return trawl(words).json();
  }

  /// The kind of each violated search, whose trace must replay. With none, the verdict must be `holds`.
  Kinds violations(const Words& words) {
    const nlohmann::json json = report(words);
    Kinds kinds;
    for (const auto& search : json["properties"]) {
      if (search["verdict"] != "violated") continue;
      kinds[search["name"]] = search["kind"];
      EXPECT_EQ(trawl({"replay", search["trace"]}).status, 0) << search;
    }
    EXPECT_EQ(json["verdict"], kinds.empty() ? "holds" : "violated") << json;
    return kinds;
  }

  void expect_refusal(const Words& words, const std::string& message) {
    const CommandResult result = trawl(words);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
  }

  /// A component `C` in Promela, with the methods i.a and i.b, which take a byte, and o.x.
  void component(const std::string& frame, const std::string& code,
                 const std::string& more = "values.int = [1, 2]\n") {
    std::string channels = "chan i_a = [0] of { byte }; chan i_b = [0] of { byte };\n";
    for (const char* port : {"i_a_return", "i_b_return", "o_x", "o_x_return"})
      channels += "chan " + std::string(port) + " = [0] of { bit };\n";
    folder.write("c.pml", channels + code);
    folder.write("C.toml", "frame = '" + frame + "'\nimplementation = 'c.pml'\n" + more);
  }

  ScratchFolder folder;
};

std::string repeated(int count, const std::string& before, const std::string& after,
                     const std::string& separator) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    text.append(i == 0 ? "" : separator).append(before).append(std::to_string(i)).append(after);
  }
  return text;
}

TEST_F(Protocols, ComposeByConsentAndPointAtTheEvent) {
  EXPECT_EQ(violations({"client.bp", "database.bp", "logger.bp"}), Kinds{});
  const std::array<std::string, 3> cases[] = {
      {"!db.start ;\n  (!db.get | !db.get) ; !db.stop", "bad-activity", "other.bp:2:4"},
      {"!db.start ; !db.stop ;\n ?db.stop", "no-activity", "other.bp:2:2"},
      {"!db.start ; !db.drop ; !db.stop", "bad-activity", "other.bp:1:13"},
      {"!db.start ; !db.get* ; ?db.done", "divergence", "other.bp:1:11"},
  };
  for (const auto& [text, kind, where] : cases) {
    folder.write("other.bp", text);
    EXPECT_EQ(violations({"other.bp", "database.bp", "logger.bp"}), (Kinds{{"safety", kind}})) << text;
    EXPECT_EQ(report({"other.bp", "database.bp", "logger.bp"})["properties"][0]["where"], where);
  }
}

TEST_F(Protocols, FollowAWideParallelWithoutExpandingIt) {
  for (const std::string separator : {" | ", " || "}) {
    folder.write("wide.bp", "?i.open ; (" + repeated(64, "?i.m", "", separator) + ")* ; ?i.close");
    folder.write("user.bp", "!i.open ; " + repeated(64, "!i.m", "", " ; ") + " ; !i.close");
    EXPECT_EQ(report({"wide.bp", "user.bp"})["states"], 133);
    EXPECT_EQ(violations({"wide.bp", "user.bp"}), Kinds{});
    EXPECT_EQ(trawl({"diff", "wide.bp", "wide.bp"}).status, 0);
  }
}

TEST_F(Protocols, RefuseBadTextWithItsPlace) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "bad.bp:1:1: error: expected '!', '?', '(' or NULL, but found the end"},
      {"?i.a ;\n(!i.b", "bad.bp:2:6: error: expected ')'"},
      {"?a", "bad.bp:1:3: error: expected '.'"},
      {"?i.a ?i.b", "bad.bp:1:6: error: expected ';'"},
      {std::string(5000, '('), "nested deeper than the limit"},
      {"?i.a + !i.b", "bad.bp:1:6: error: no environment for the form '?a + !b'"},
      {"?i.c{!i.a* ; ?i.b}", "bad.bp:1:10: error: no environment for the form '!a* ; ?b'"},
  };
  for (const auto& [text, message] : cases) {
    folder.write("bad.bp", text);
    expect_refusal({"env", "bad.bp"}, message);
  }
  folder.write("bad.bp", repeated(40, "?i.m", "{!o.x}", " | "));
  expect_refusal({"check", "bad.bp"}, "limit of 100000 states");
}

TEST_F(Protocols, ShrinkByTheFourRules) {
  const std::pair<std::string, std::string> cases[] = {
      {"?i.a*", "NULL + !i.a ; !i.a"},
      {"?i.a ; (?i.b + ?i.c)", "!i.a ; !i.b + !i.a ; !i.c"},
      {"(?i.a + ?i.b + ?i.c) | (?i.x + ?i.y)", "!i.a | !i.x + !i.b | !i.y + !i.c | !i.x"},
      {"?i.a | ?i.b | ?i.c", "(!i.a | !i.b) ; !i.c + (!i.b | !i.c) ; !i.a"},
      {"?i.a{!o.x* ; (!o.y + !o.z)}", "!i.a{?o.x* ; (?o.y + ?o.z)}"},
      {"?i.a{!o.x} + ?i.a{!o.y} + ?i.b*", "!i.a{?o.x + ?o.y} + !i.b*"},
  };
  for (const auto& [frame, expected] : cases) {
    folder.write("frame.bp", frame);
    folder.write("made.bp", trawl({"env", "frame.bp"}).out);
    folder.write("expected.bp", expected);
    EXPECT_EQ(trawl({"diff", "made.bp", "expected.bp"}).status, 0) << read("made.bp");
  }
  folder.write(
      "frame.bp",
      repeated(9, "(?i.a", " + ?i.b + ?i.c + ?i.d + ?i.e + ?i.f + ?i.g + ?i.h + ?i.i + ?i.j)", " ; "));
  EXPECT_THAT(trawl({"env", "frame.bp", "--alternative", "999999998"}).out,
              HasSubstr("!i.j ; !i.i  # 999999998"));
}

TEST_F(Protocols, DiffShowsAShortestCompleteTrace) {
  folder.write("old.bp", "(?i.a^ ; ?i.a^)* ; !i.b^");
  folder.write("new.bp", "?i.a^* ; !i.b^");
  const CommandResult result = trawl({"diff", "old.bp", "new.bp", "--json"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.json(),
            nlohmann::json::parse(R"({"equal": false, "only_in": "new.bp", "trace": ["?i.a^", "!i.b^"]})"));
}

TEST_F(Protocols, ExamplesHoldAndTheTwinFailsOnlyByARace) {
  for (const char* file : {"database.toml", "database.fractal", "airport.toml"})
    EXPECT_EQ(violations({file}), Kinds{}) << file;
  EXPECT_EQ(trawl({"info", "airport.toml", "--json"}).json()["components"], 20);
  EXPECT_EQ(violations({"database-race.toml"}), (Kinds{{"Database:shrunk", "assertion"}}));
  const auto searches = report({"database-race.toml", "--keep-going"})["properties"];
  EXPECT_EQ(searches[0]["alternatives"],
            nlohmann::json::parse(R"({"total": 10, "begun": 10, "violated": [3, 6, 7, 8, 9]})"));
  EXPECT_EQ(searches[1]["verdict"], "violated");
  EXPECT_EQ(report({"database-race.toml", "--part", "Database:shrunk:1"})["verdict"], "unknown");
  edit("database.bp", "||", "+");
  EXPECT_EQ(violations({"database-race.toml"}), Kinds{});
}

TEST_F(Protocols, FindAFaultAtEachLevelOfTheAirport) {
  const std::array<std::string, 5> faults[] = {
      {"airport.toml", "?desk.enter{!police.alert + NULL} ||", "?desk.enter{!police.alert} ||",
       "Airport:comply", "bad-activity"},
      {"airport.toml", "?list.add* | ?list.find*", "(?list.add || ?list.find)*", "Airport:compose",
       "bad-activity"},
      {"airport.toml", "?store.write* | ?store.read*", "(?store.write + ?store.read)*", "Records:compose",
       "bad-activity"},
      {"airport.toml", "?gate.board{!list.find}*", "?gate.board{!list.find ; !list.find}*", "Boarding:comply",
       "bad-activity"},
      {"airport/gate.pml", "; CALL(door_shut, 0, _)", "", "Boarding.Gate:full", "bad-activity"},
      {"airport/store.pml", "atomic { !locked -> locked = true }", "!locked -> locked = true",
       "Records.Store:full", "assertion"},
      {"airport/journal.pml", "% 3", "% 4", "Records.Journal:full", "runtime"},
  };
  for (const auto& [file, old, with, part, kind] : faults) {
    const std::string before = read(file);
    edit(file, old, with);
    EXPECT_EQ(violations({"airport.toml", "--part", part}), (Kinds{{"safety", kind}})) << with;
    folder.write(file, before);
  }
}

TEST_F(Protocols, RefuseAWrongArchitectureByName) {
  const std::array<std::string, 3> cases[] = {
      {R"(, "Database.log -> Logger.log")", "", "method Database.log.start is unbound"},
      {"frame = \"logger.bp\"", "frame = '!log.start ; ?log.stop'",
       "two emitters: Database.log.start and Logger.log.start"},
      {"frame = \"client.bp\"", "", "database.toml:5:13: error: component 'Client' has no frame"},
      {"frame = \"client.bp\"", "frame = 'gone.bp'", "there is no file gone.bp"},
      {"frame = \"client.bp\"", "frame = '!db.start ; ;'", "database.toml:6:22: error: expected"},
      {"Logger.log", "Loger.log", "has no component 'Loger'"},
      {"implementation", "implemention", "unknown key 'implemention'"},
      {"db.insert.int", "db.insrt.int", "never mentions db.insrt"},
      {"[1, 3, 5, 12]", "[true]", "this value is no int"},
      {"name = ", "name ", "database.toml:2:"},
  };
  const std::string before = read("database.toml");
  for (const auto& [old, with, message] : cases) {
    edit("database.toml", old, with);
    expect_refusal({"check", "database.toml"}, message);
    folder.write("database.toml", before);
  }
  folder.write("loop.fractal",
               R"(<definition name="loop"><component name="a" definition="loop"/></definition>)");
  expect_refusal({"check", "loop.fractal"}, "does one contain itself?");
  edit("database.fractal", "model=", "modle=");
  expect_refusal({"check", "database.fractal"}, "<content> has no attribute 'modle'");
}

TEST_F(Protocols, CheckCodeAgainstItsFrame) {
  const std::array<std::string, 3> cases[] = {
      {"(?i.a || ?i.b)*", "do :: i_a?_ -> i_a_return!0 :: i_b?_ -> i_b_return!0 od", ""},
      {"(?i.a + ?i.b)*", "do :: i_a?_ -> i_a_return!0 od", "no-activity"},
      {"?i.a*", "do :: i_a?1 -> i_a_return!0 od", "no-activity"},
      {"?i.a || ?i.b", "i_a?_; i_b?_; i_a_return!0; i_b_return!0", "no-activity"},
      {"?i.a^ ; ?i.b ; !i.a$", "i_a?_; i_b?_; i_b_return!0; i_a_return!0", ""},
      {"?i.a{!o.x}", "i_a?_; i_a_return!0", "bad-activity"},
      {"?i.a{!o.x}", "i_a?_; o_x!0; o_x_return?_; i_a_return!0; i_a_return!0", "bad-activity"},
      {"?i.a", "i_a?_; do :: n = 1 - n od", "divergence"},
      {"?i.a*", "do :: i_a?_ -> n++; assert(n < 3); i_a_return!0 od", "assertion"},
  };
  for (const auto& [frame, code, kind] : cases) {
    component(frame, "active proctype c() { byte n; " + code + " }");
    const Kinds kinds = violations({"C.toml"});
    EXPECT_EQ(kinds.empty() ? "" : kinds.begin()->second, kind) << code;
    EXPECT_EQ(violations({"C.toml", "--part", "C:full"}).size(), kinds.size()) << code;
  }
}

TEST_F(Protocols, TakeArgumentsFromTheNarrowestSetOrLeaveThemUnknown) {
  const std::string code =
      "active proctype c() { byte n; do :: i_a?n -> if :: n == 77 -> assert(false) :: else fi; i_a_return!0 "
      "od }";
  const std::pair<std::string, bool> cases[] = {
      {"values.int = [1]", false},
      {"values = {int = [1], i.int = [77]}", true},
      {"values = {i.int = [77], i.a.int = [1]}", false},
      {"", true},
  };
  for (const auto& [values, fails] : cases) {
    component("?i.a*", code, values);
    EXPECT_EQ(violations({"C.toml"}).size(), fails) << values;
  }
  component("?i.a*", code, trawl({"env", "C.toml", "--format", "values"}).out);
  EXPECT_THAT(read("C.toml"), HasSubstr("[values.i.a]"));
  EXPECT_EQ(violations({"C.toml"}).size(), 1);
  component("?i.a{!o.x}", "active proctype c() { bit b; i_a?_; o_x!0; o_x_return?b; do :: b = 1 - b od }",
            "values.i.int = [1]");
  EXPECT_EQ(violations({"C.toml"}), (Kinds{{"C:full", "divergence"}}));
  component("?i.a*", "active proctype c() { do :: i_a?_ -> i_a_return!0 od }", "");
  EXPECT_EQ(violations({"C.toml"}), Kinds{});
  component("?i.a*", "active proctype c() { byte n; do :: i_a?n -> n != 9; i_a_return!0 od }", "");
  EXPECT_EQ(violations({"C.toml", "--part", "C:full"}), (Kinds{{"safety", "no-activity"}}));
}

TEST_F(Protocols, SayHoldsOnlyOfWhatIsDecided) {
  const std::string serve = "do :: i_a?n -> i_a_return!0 :: i_b?_ -> i_b_return!0 od }";
  const std::string one_way = "do :: i_a?_ -> n = 0 :: i_b?_ -> n++; assert(n < 4) od }";
  // The frame, the code, the values, and the verdict and reason of the last search.
  const std::array<std::string, 5> cases[] = {
      {"?i.b | ?i.a*", serve, "", "holds", ""},
      {"?i.a* ; ?i.b", serve, "", "holds", ""},
      {"?i.a*", "do :: i_a?n -> do :: n == 7 :: else -> break od; i_a_return!0 od }", "", "unknown",
       "divergence is undecided"},
      {"(?i.a{!o.x})* ; ?i.a", "do :: i_a?n -> o_x!0; o_x_return?_; i_a_return!0 od }", "", "unknown",
       "divergence is undecided"},
      {"(?i.a^ ; ?i.b^)*", one_way, "values.int = [1]", "unknown", "can pile up"},
      {"?i.a^ ; ?i.b^ ; ?i.b^", one_way, "values.int = [1]", "holds", ""},
      {"?i.a*", serve + "ltl p { <> (c:n == 9) }", "values.int = [1]", "unknown", "not checked"},
  };
  for (const auto& [frame, code, values, verdict, reason] : cases) {
    component(frame, "active proctype c() { byte n; " + code, values);
    const nlohmann::json json = report({"C.toml"});
    EXPECT_EQ(json["verdict"], verdict) << frame << code;
    EXPECT_THAT(json["properties"].back()["reason"].dump(), HasSubstr(reason));
  }
  for (const std::size_t faults : {0, 1}) {
    component("?i.a*", "byte n; active proctype c() { " + serve + "ltl p { [] (n > 0 -> n != 2) }",
              faults == 0 ? "values.int = [1]" : "values.int = [2]");
    EXPECT_EQ(violations({"C.toml"}).size(), faults);
  }
}

TEST_F(Protocols, SupplyWhatTheTypesOfXliaAllowAndNoLess) {
  folder.write("C.toml", "frame = '?i.a*'\nimplementation = 'c.xlia'");
  const std::pair<std::string, std::size_t> cases[] = {
      {"n >= 0 && size <= 1", 0}, {"n > 0", 1}, {"size == SMALL", 1}};
  for (const auto& [guard, faults] : cases) {
    folder.write("c.xlia", R"(@xlia< system , 1.0 >: system C { @property: type Size enum { SMALL, LARGE }
      @machine: statemachine M { @public: port input i_a(uint, Size); port output i_a_return;
        @private: var int n = 0; var Size size = SMALL;
        @region: state< start > s { transition t --> s { input i_a(n, size); guard()" +
                               guard + "); output i_a_return; } } } }");
    EXPECT_EQ(violations({"C.toml"}).size(), faults) << guard;
  }
}

TEST_F(Protocols, ReadAndWriteRegularAssumptions) {
  folder.write("frame.bp", "(?i.a ; (?i.b + NULL))* | ?i.c*");
  folder.write("full.bp", trawl({"env", "frame.bp", "--full"}).out);
  folder.write("full.beg", trawl({"env", "frame.bp", "--full", "--format", "bandera"}).out);
  EXPECT_THAT(read("full.beg"), HasSubstr("T1: i.c()*"));
  EXPECT_EQ(trawl({"diff", "full.bp", "full.beg"}).status, 0);
  EXPECT_EQ(violations({"frame.bp", "full.beg"}), Kinds{});
  expect_refusal({"env", "database.bp", "--full", "--format", "bandera"},
                 "database.bp:2:1: error: regular assumptions");

  edit("database-race.toml", "[values]", "environment = 'two-threads.beg'\n[values]");
  EXPECT_EQ(violations({"database-race.toml"}), (Kinds{{"Database:assumed", "assertion"}}));
  edit("two-threads.beg", "db.insert(key", "db.insert(7");
  EXPECT_EQ(violations({"database-race.toml"}), (Kinds{{"Database:full", "assertion"}}));
}

TEST_F(Protocols, ExportADriverModelThatFindsTheSameRace) {
  for (const bool full : {false, true}) {
    for (const std::string part : {"Records.Store", "CheckIn.Desk", "Baggage.Belt"}) {
      Words words{"env",      "airport.toml", "--component", part,
                  "--format", "promela",      "--output",    part + ".pml"};
      if (full) words.emplace_back("--full");
      ASSERT_EQ(trawl(words).status, 0);
      EXPECT_EQ(violations({part + ".pml"}), Kinds{}) << part;
    }
  }
  EXPECT_EQ(shell("spin -a Records.Store.pml > spin.txt"), 0) << read("spin.txt");
  edit("airport/store.pml", "atomic { !locked -> locked = true }", "!locked -> locked = true");
  EXPECT_EQ(violations({"Records.Store.pml"}), (Kinds{{"safety", "assertion"}}));
}

TEST_F(Protocols, ExportAJavaDriverThatRuns) {
  ASSERT_EQ(trawl({"env", "database-race.toml", "--format", "java", "--output", "java", "--alternative", "3"})
                .status,
            0);
  folder.write("Verify.java", R"(package gov.nasa.jpf.vm;
    public class Verify { public static int getInt(int low, int high) { return high; } })");
  folder.write("DatabaseImpl.java", R"(class DatabaseImpl implements Db {
    private final Log log;
    private final java.util.concurrent.Phaser both = new java.util.concurrent.Phaser(2);
    private int inserts;
    DatabaseImpl(Log log) { this.log = log; }
    public void start() { log.start(); System.out.println("start"); }
    public void insert(int key, String value) {
      if (inserts++ == 0) System.out.println("insert " + key + " " + value); else both.arriveAndAwaitAdvance();
    }
    public String get(int key) { both.arriveAndAwaitAdvance(); System.out.println("get " + key); return ""; }
    public void stop() { log.stop(); System.out.println("stop"); }
  })");
  ASSERT_EQ(shell("javac -d classes java/*.java *.java 2> log.txt && timeout 60 java -cp classes EnvDriver > "
                  "log.txt 2>&1"),
            0)
      << read("log.txt");
  EXPECT_EQ(read("log.txt"), "start\ninsert 10 EFGH1234\nget 12\nstop\n");
  folder.write("java/Db.java", "interface Db {}");
  expect_refusal({"env", "database-race.toml", "--format", "java", "--output", "java"},
                 "will not replace it");
}

TEST_F(Protocols, ResumeAKilledRoundWithEachAlternativeBegunOnce) {
  ASSERT_EQ(shell(TRAWL_SOURCE_DIR "/configs/bench/make_protocols.py uneven 3 . > /dev/null"), 0);
  const nlohmann::json whole = report({"uneven.toml", "--part", "Service:shrunk"})["properties"][0];
  TrawlProcess killed(folder, {"check", "uneven.toml", "--part", "Service:shrunk", "--store", "killed",
                               "--threads", "1", "--no-native", "--checkpoint", "0.01"});
  const auto is_saved = [&] { return shell("ls killed/*/*/checkpoint* > /dev/null 2>&1") == 0; };
  for (int tries = 0; tries < 2000 && !is_saved(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  killed.signal(SIGKILL);
  killed.wait();
  const nlohmann::json resumed = trawl({"resume", "--store", "killed", "--threads", "2", "--json"}).json();
  EXPECT_GT(resumed["resumed_from"], 0);
  EXPECT_EQ(resumed["states"], whole["states"]);
  EXPECT_EQ(resumed["properties"][0]["alternatives"],
            nlohmann::json::parse(R"({"total": 1000, "begun": 1000, "violated": []})"));
}

}  // namespace
}  // namespace trawl::testing
