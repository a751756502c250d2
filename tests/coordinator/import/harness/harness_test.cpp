#include <gmock/gmock.h>

#include <chrono>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests/support/trawl_command.hpp"

namespace trawl::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;
using Files = std::vector<std::pair<std::string, std::string>>;

/// `outcome` is "holds", "unknown", "refused", or the kind of a violation. `says` is part of the output.
struct Case {
  std::string name;
  Files files;
  std::string outcome;
  std::string says;
  Words more;
};

class Extraction : public ::testing::Test {
 protected:
  CommandResult trawl(const Words& words) { return run_trawl(folder, words); }
  std::string read(const std::string& file) { return read_file(folder.path() / file); }

  void copy(const std::string& examples) {
    std::filesystem::copy(TRAWL_SOURCE_DIR "/configs/" + examples, folder.path(),
                          std::filesystem::copy_options::recursive);
  }

  void edit(const std::string& file, const std::string& old, const std::string& with) {
    std::string text = read(file);
    ASSERT_THAT(text, HasSubstr(old));
    folder.write(file, text.replace(text.find(old), old.size(), with));
  }

  void expect(Words words, const std::string& outcome, const std::string& says = "") {
    words.insert(words.begin(), "check");
    words.insert(words.end(), {"--json", "--threads", "1"});
    const CommandResult result = trawl(words);
    std::string output = result.out + result.err;
    std::string found = result.status == 2 ? "refused" : result.json()["verdict"].get<std::string>();
    for (const auto& search : found == "violated" ? result.json()["properties"] : nlohmann::json::array()) {
      if (search["verdict"] != "violated") continue;
      found = search["kind"];
      const CommandResult replay = trawl({"replay", search["trace"]});
      EXPECT_EQ(replay.status, 0) << replay.err;
      output += replay.out;
    }
    EXPECT_EQ(found, outcome) << output;
    EXPECT_THAT(output, HasSubstr(says));
  }

  ScratchFolder folder;
};

class Checks : public Extraction, public ::testing::WithParamInterface<Case> {};

TEST_P(Checks, GiveTheirOutcome) {
  const auto& [name, files, outcome, says, more] = GetParam();
  for (const auto& [file, text] : files) folder.write(file, text);
  Words words{files[0].first};
  words.insert(words.end(), more.begin(), more.end());
  expect(words, outcome, says);
}

std::string name_of(const ::testing::TestParamInfo<Case>& info) { return info.param.name; }

const std::string sensor = R"(int level;
int main(void) {
  level = 1;
  if (ready(level) > 0) level = 2;
  beep("x");
  assert(level == 1);
})";

Case table(const std::string& name, const std::string& text, const std::string& outcome,
           const std::string& says = "") {
  return {name, {{"a.c", sensor}, {"a.lut", text}}, outcome, says};
}

INSTANTIATE_TEST_SUITE_P(
    Tables, Checks,
    ::testing::Values(
        table("False", "beep(...\thide\n(ready(level)>0)\tfalse\n", "holds"),
        table("True", "beep(...\thide\n(ready(...\ttrue\n", "assertion", "a.c:6"),
        table("Choice", "beep(...\thide\nready(...\tchoose\n", "assertion"),
        table("AsWrittenWithSpacesAndCrLf",
              "\xEF\xBB\xBF# caf\xE9\r\nbeep(\"x\");  hide\r\n\r\nready(level) > 0   false # why\r\n",
              "holds"),
        table("FirstEntryWins", "beep(...\thide\nready(...\tfalse\n(ready(level)>0)\ttrue\n", "holds"),
        table("AnyValue", "beep(...\thide\nready(...\tfalse\nlevel=1\tchoose\n", "assertion"),
        table("LeftOut", "ready(...\tfalse\n", "unknown", "without 'beep(\\\"x\\\")' at a.c:5:3"),
        table("KeepDoesNotExcuse", "ready(...\tfalse\nbeep(...\tkeep\n", "unknown"),
        table("PromelaStatement", "beep(...\tif :: level = 3 \\\n :: skip fi\nready(...\tfalse\n",
              "assertion", "level = 3"),
        table("PromelaGuard", "beep(...\thide\nready(...\tlevel != 1\n", "holds"),
        table("PromelaElse", "beep(...\tassert(false)\nready(...\tlevel != 1\n", "assertion", "a.c:5"),
        table("Substitute",
              "beep(...\thide\n(ready(level)>0)\tkeep\nSubstitute\tc_expr { (ready(now.level)>0) }\tfalse\n",
              "holds"),
        table("SubstituteOfAPart", "Substitute\tnow.level\tlevel\n", "refused",
              "a.lut:1:12: error: trawl can substitute only"),
        table("NoReplacement", "beep(...\n", "refused", "a.lut:1:1: error: expected a statement"),
        table("FalseStatement", "beep(...\tfalse\n", "refused", "only a condition can be false"),
        table("BadPromela", "beep(...\tlevel = lost\n", "refused",
              "a.lut:1:18: error: 'lost' is not declared"),
        table("EndlessInclude", "Include a.lut\n", "refused", "includes are nested")),
    name_of);

Case tabled(const std::string& name, const std::string& body, const std::string& text,
            const std::string& outcome, const std::string& says = "") {
  return {name,
          {{"a.c", "int g, *p;\nint f(void) { return get(); }\nint main(void) { " + body + " }"},
           {"a.lut", text}},
          outcome,
          says};
}

INSTANTIATE_TEST_SUITE_P(
    Values, Checks,
    ::testing::Values(tabled("UnsetPastAGuard", "int x; if (ready()) g = 2; assert(x != 5);",
                             "ready()\tg == 0\n", "assertion"),
                      tabled("UnsetOnOneWay", "long x; x = get(); assert(x < 9);",
                             "x=get()\tif :: x = 1 :: skip fi\n", "assertion"),
                      tabled("SetOnEveryWay", "int x; x = get(); assert(x < 9);",
                             "x=get()\tif :: x = 1 :: x = 8 fi\n", "holds"),
                      tabled("UnsetPointer", "int *q; tick(); *q = 1;", "tick()\tg++\n", "runtime",
                             "uninitialised"),
                      tabled("ReplacedReturn", "assert(f() == 0);", "return get()\tg++\n", "assertion"),
                      tabled("NoChoiceOfAPointer", "p = &g; assert(!p);", "p=&g\tchoose\n", "refused",
                             "only to an integer"),
                      tabled("SubstitutedStatement", "int x = 0; lock(&g, x); assert(g == 1);",
                             "Substitute   c_code { lock(&(now.g),Pp_main->x); }   g = x + 1\n", "holds")),
    name_of);

const std::string counter = R"(int count;
int next(int n) { return n + 1; }
void add(int amount) {
  int old = count;
  count = old + amount;
}
void twice(void) { add(1); assert(count <= 2); }
)";

const std::string two_adders = "%P\ninit { run p_add(1); run p_add(2); _nr_pr == 1; assert(count == 3) }\n";

const std::string workers = R"(#include <pthread.h>
int total;
void *work(void *amount) {
  int old = total;
  pause_here();
  total = old + (long)amount;
  pthread_exit(amount);
}
int main(void) {
  pthread_t a, b;
  void *result;
  pthread_create(&a, 0, work, (void *)1);
  if (SERIAL) pthread_join(a, 0);
  pthread_create(&b, 0, work, (void *)2);
  if (!SERIAL) pthread_join(a, 0);
  pthread_join(b, &result);
  assert(total == 3 && result == (void *)2);
})";

const std::string link = R"(enum kind { DATA = 4, STOP };
struct frame { short number; char *text; };
void sender(void) {
  struct frame out;
  for (out.number = 0; out.number < 3; out.number++) send(out);
}
void receiver(void) {
  struct frame in;
  for (int expected = 0; expected < 3; expected++) {
    receive(&in);
    assert(in.number == expected);
  }
})";

Case harness(const std::string& name, const std::string& source, const std::string& text,
             const std::string& outcome, const std::string& says = "", const Words& more = {}) {
  return {name, {{"a.c", source}, {"a.prx", text}}, outcome, says, more};
}

INSTANTIATE_TEST_SUITE_P(
    Harnesses, Checks,
    ::testing::Values(
        harness("TwoCopies", counter, "%X -a2 twice\n", "holds"),
        harness("ThreeCopies", counter, "// three\n%F a.c\n%X -a3 twice\n%G\nshortest: 1\n%%\n", "assertion"),
        harness("Race", counter, "%X -p add\n" + two_adders, "assertion", "count = old + amount"),
        harness("Inline", counter, "%X -i add\n%P\ninit { p_add(2); p_add(3); assert(count == 5) }\n",
                "holds"),
        harness("Body", counter,
                "%X -n twice\n%P\nactive [3] proctype p() {\n#include \"_modex_twice.pml\"\n}\n",
                "assertion"),
        harness("AtomicCall", "int n; void bump(void) { n = n + 1; }\nvoid run(void) { bump(); }",
                "%X -p run -f bump\n%P\ninit { run p_run(); run p_run(); _nr_pr == 1; assert(n == 2) }\n",
                "holds"),
        harness("SectionWaitsAsAWhole",
                "int busy, trying;\nvoid take(void) { trying = 1; __VERIFIER_assume(!busy); busy = 1; trying "
                "= 0; }\n"
                "void user(void) { take(); assert(!trying); busy = 0; }",
                "%X -a2 user -f take\n%P\nbit unused;\n", "holds"),
        harness("AddressPastTheEnd", "int a[2], *end; int main(void) { int n = 2; end = &a[n]; }", "",
                "runtime", "out of range"),
        harness("Formula", counter, "%X -p add\n%P\ninit { run p_add(4) }\nltl up { <> (count == 4) }\n",
                "holds"),
        harness("MoreC", "int main(void) { int x = 0; set(&x); assert(x == LIMIT); }",
                "%H\n#define LIMIT 7\n%C\nvoid set(int *x) { *x = LIMIT; }\n", "holds"),
        harness("MoreCNamesTheState", "int x; int main(void) { set(); assert(x == 2); }",
                "%C\nvoid set(void) { now.x = now.given; }\n%P\nbyte given = 2;\n", "holds"),
        harness("Filter", "int main(void) { goto ERROR; ERROR: return 0; }",
                "%T sed 's;goto \\(E[A-Z]*\\);assert(!\"\\1\");g'\n", "assertion", "a.c:1"),
        harness("NoProgramIsRun", counter, "%T cat a.c\n", "refused", "runs no program"),
        harness("Deadlock", counter, "%X -a twice\n%L\nadd(1)\tcount > 0\n", "deadlock"),
        harness("NoEnd", counter, "%X -a twice\n%L\nadd(1)\tcount > 0\n%G\nnoend: 1\n", "holds"),
        harness("TextThatSetsNothing", "int main(void) { int x = get(); assert(x != 5); }",
                "%L\nx=get()\tprintf(\"x\")\n", "assertion"),
        harness("Exit", "int main(void) { exit(0); }", "%P\nactive proctype waits() { false }\n", "holds"),
        harness("Threads", workers, "%Q -DSERIAL=0\n%L\npause_here()\tprintf(\"x\")\n", "assertion"),
        harness("JoinedThreads", workers, "%Q -DSERIAL=1\n%L\npause_here()\tprintf(\"x\")\n", "holds"),
        harness("EndlessThreads",
                "#include <pthread.h>\nvoid *f(void *a) { g(); return 0; }\n"
                "int main(void) { pthread_t t; for (;;) pthread_create(&t, 0, f, 0); }",
                "%X -xe2\n%L\ng()\tprintf(\"x\")\n", "unknown", "more than 2 threads"),
        harness("ThreadLocalsStartAfresh",
                "#include <pthread.h>\n_Thread_local int k; void *f(void *a) { assert(k++ == 0); g(); return "
                "0; }\n"
                "int main(void) { pthread_t t; for (int i = 0; i < 2; i++) { pthread_create(&t, 0, f, 0); "
                "pthread_join(t, 0); } }",
                "%L\ng()\tprintf(\"x\")\n", "holds"),
        harness("Loops", "int n; int main(void) { for (;;) { accept: n = !n; } }", "%G\nloops: 1\n", "cycle"),
        harness("Channels", link,
                "%X -L out -a sender\n%X -L in.lut -a receiver\n%L out\nsend(out)\twire!DATA,out.number\n"
                "%L in\nDeclare\tbyte\ts\treceiver\n"
                "receive(...\twire?DATA,s; c_code { Pp_receiver->in.number = Pp_receiver->s; }\n"
                "%P\nchan wire = [0] of { byte, byte };\n",
                "holds"),
        harness("NoSuchFunction", counter, "%X -a thrice\n", "refused",
                "a.prx:1:7: error: a.c defines no function 'thrice'"),
        harness("NoSuchCommand", counter, "%Z\n", "refused", "unknown command '%Z'"),
        Case{"DriverFile",
             {{"a.c", counter},
              {"d.pml", "init { run p_add(1); _nr_pr == 1; assert(c_expr { next(count) } == 2) }"}},
             "holds",
             "",
             {"d.pml"}}),
    name_of);

/// The last two statements undo what the first ones bring about.
Case temporal(const std::string& name, const std::string& assertion, const std::string& outcome,
              const std::string& says = "", const std::string& text = "") {
  Files files{{"a.c", "int x, y;\nint main(void) { int local = 0; for (int i = 0; i < 2; i++) {\nx = 1; " +
                          assertion + "; if (i == 0) y = 1; x = 0; y = 0; } }"}};
  if (!text.empty()) files.emplace_back("a.prx", text);
  return {name, files, outcome, says};
}

INSTANTIATE_TEST_SUITE_P(
    TemporalAssertions, Checks,
    ::testing::Values(
        temporal("Response", "assert_r(x == 0)", "holds", "ltl:assert_r_3"),
        temporal("ResponseAtOnce", "assert_r(x == 1)", "holds"),
        temporal("OnlyTheFirstIsAnswered", "assert_r(y)", "cycle"),
        temporal("Precedence", "if (i == 0) assert_p(x, y)", "holds"),
        temporal("PrecedenceEndsEarly", "assert_p(x, y)", "claim"),
        temporal("NeverReleased", "assert_p(y < 2, x == 5)", "holds"),
        temporal("UnderPromela", "assert_r(y)", "cycle", "", "%P\nbit unused;\n"),
        temporal("AnsweredByPromela", "assert_r(y)", "holds", "", "%P\ninit { timeout; y = 1 }\n"),
        temporal("Local", "assert_r(local)", "refused", "a.c:3:17: error: a temporal assertion")),
    name_of);

Case embedded(const std::string& name, const std::string& text, const std::string& outcome,
              const std::string& says = "") {
  return {name, {{"a.pml", text}, {"a.h", "static int twice(void) { return 2 * now.x; }\n"}}, outcome, says};
}

INSTANTIATE_TEST_SUITE_P(
    EmbeddedC, Checks,
    ::testing::Values(
        embedded("Variables",
                 "typedef R { byte a[2]; bit b }; R r[2]; byte x = 3; hidden int h; unsigned u : 3;\n"
                 "init { short l = -2; c_code { struct R *p = &now.r[1]; p->a[1] = now.x + Pinit->l; now.u = "
                 "9; h = 5; };\n"
                 "assert(r[1].a[1] == 1 && u == 1 && h == 5) }",
                 "holds"),
        embedded("State",
                 "c_decl { typedef struct { int n; } Box; }\nc_state \"Box box\" \"Global\" \"{4}\"\n"
                 "c_state \"int mine\" \"Local p\" \"7\"\n"
                 "active [2] proctype p() { c_code { now.box.n++; Pp->mine += Pp->_pid; };\n"
                 "assert(c_expr { Pp->mine } == 7 + _pid && c_expr { now.box.n > 4 }) }",
                 "holds"),
        embedded("Tracked",
                 "c_code { int n; int bump(void) { return ++n; } }\nc_track \"&n\" \"sizeof(int)\"\n"
                 "init { do :: c_expr { n < 3 } -> c_code { bump(); } :: else -> break od; assert(c_expr { n "
                 "} == 2) }",
                 "assertion"),
        embedded("InlineParametersStayOutside",
                 "byte x, y; inline set(x) { c_code { now.x = 1; }; x = 2 }\ninit { set(y); assert(x == 1 && "
                 "y == 2) }",
                 "holds"),
        embedded(
            "Lazy",
            "c_code { int *p; }\nbit set; init { if :: set && c_expr { *p } -> assert(false) :: else fi }",
            "holds"),
        embedded("ElseForSomeValues",
                 "c_code { int n; int id(int v) { return v; } }\n"
                 "init { c_code { n = __VERIFIER_nondet_int(); }; if :: c_expr { id(n) > 0 } :: else -> "
                 "assert(false) fi }",
                 "assertion"),
        embedded("NullPointer", "c_code { int *p; }\ninit { c_code { *p = 1; } }", "runtime", "a.pml:2"),
        embedded("Precondition", "byte x; init { c_code [now.x > 0] { now.x--; } }", "assertion"),
        embedded(
            "Header",
            "byte x = 4;\nc_code {\n\\#include \"a.h\"\n}\ninit { x = c_expr { twice() }; assert(x == 8) }",
            "holds"),
        embedded("Formula", "c_code { int n; }\ninit { c_code { n = 1; } }\nltl f { [] c_expr { n == 0 } }",
                 "claim"),
        embedded("CompilerError", "init {\n  c_code { lost = 1; }\n}", "refused",
                 "a.pml:2:12: error: use of undeclared identifier"),
        embedded("LinkedFunction", "c_decl { void step(int); }\ninit { c_code { step(1); } }", "refused",
                 "'step'"),
        embedded("UntrackedButCarried",
                 "c_code { int n; }\nhidden byte h;\ninit { c_code { n = 1; h = 2; }; assert(c_expr { n + h "
                 "} == 3) }",
                 "holds"),
        embedded("NeverRun", "init { c_code { system(\"true\"); } }", "refused", "'system'")),
    name_of);

// The counts are those of Spin 6.5.2, with -o1 -o2 -o3 and -DNOREDUCE.
TEST_F(Extraction, EmbeddedCHasTheStatesOfSpin) {
  const std::vector<std::pair<std::string, int>> models{
      {R"(byte x, y; short z;
c_code { int f(int v) { int w[2]; w[0] = v; w[1] = v + 1; return w[v & 1]; } }
proctype w(byte n) { c_code { now.x = (now.x + f(Pw->n)) % 5; };
  if :: c_expr { (f)(now.x) > 2 } -> y++ :: else -> c_code [now.y < 9] { now.z -= 3; } fi;
 d_step { c_code { int t = now.x; now.x = now.y; now.y = t; }; z++ } }
init { run w(1); run w(2); run w(3) })",
       1463},
      {R"(c_code { int cnt; int tab[2]; int nx(void) { return cnt = (cnt + 1) % 4; } }
c_track "&cnt" "4"
c_track "tab" "8"
hidden byte h;
byte g;
active [2] proctype p() { do
  :: c_code { int *p = &tab[Pp->_pid]; *p = nx(); }
  :: g = c_expr { tab[0] > tab[1] ? cnt : 0 }
  :: d_step { h = g; c_code { now.g = h / 2; } } od })",
       112}};
  for (const auto& [text, states] : models) {
    folder.write("a.pml", text);
    const nlohmann::json report =
        trawl({"check", "a.pml", "--reduce", "none", "--threads", "1", "--json"}).json();
    EXPECT_EQ(report["properties"][0]["states"], states) << text;
  }
}

TEST_F(Extraction, TheTableFollowsTheSource) {
  folder.write("a.c", sensor);
  ASSERT_EQ(trawl({"extract", "a.c"}).status, 0);
  EXPECT_THAT(read("a.lut"), ::testing::ContainsRegex("level=1\t+keep\n\\(ready\\(level\\)>0\\)\t+warn"));
  EXPECT_THAT(read("a.xlia"), HasSubstr("// Incomplete: "));
  expect({"a.xlia"}, "assertion", "assert(level == 1), from a.c:6:3");
  EXPECT_THAT(trawl({"extract", "a.c"}).out, HasSubstr("The table fits"));

  edit("a.c", "level = 2", "level += 3");
  const std::string before = read("a.lut");
  const nlohmann::json changes = trawl({"extract", "a.c", "--json"}).json();
  ASSERT_EQ(changes["add"].size() + changes["delete"].size(), 2) << changes;
  EXPECT_EQ(changes["add"][0]["text"], "level+=3");
  EXPECT_EQ(changes["delete"][0]["text"], "level=2");
  EXPECT_EQ(read("a.lut"), before);
  trawl({"extract", "a.c", "--update"});
  EXPECT_THAT(read("a.lut"), HasSubstr("# level=2"));
  EXPECT_THAT(trawl({"extract", "a.c"}).out, HasSubstr("The table fits"));

  folder.write("a.xlia", "mine");
  EXPECT_EQ(trawl({"extract", "a.c"}).status, 2);
  EXPECT_EQ(read("a.xlia"), "mine");
}

TEST_F(Extraction, TheExchangeHasItsRaceUnderBothDrivers) {
  copy("campaigns/exchange");
  for (const std::string driver : {"orderly.prx", "restless.c"}) {
    expect({"exchange.c", driver}, "assertion", "state[number] == IDLE");
    expect({"exchange.c", driver, "-D", "RACE=0"}, "holds");
  }
  EXPECT_THAT(trawl({"extract", "exchange.c"}).out, HasSubstr("The table fits"));
}

TEST_F(Extraction, AWatchedCampaignExtractsAgain) {
  folder.write("a.c", "int main(void) { int x = 1; assert(x == 1); }");
  TrawlProcess watching(folder,
                        {"campaign", "a.c", "--watch", "--html", "report.html", "--json", "--threads", "1"});
  const auto await = [&](const std::string& text) {
    for (int i = 0; i < 1200 && read("report.html").find(text) == std::string::npos; ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    EXPECT_THAT(read("report.html"), HasSubstr(text));
  };
  await("1 proved");
  folder.write("a.lut", "x=1\tchoose\ngone()\thide\n");
  await("1 violated");
  watching.signal(SIGINT);
  watching.wait();
  const nlohmann::json table = trawl({"campaign", "a.c", "--json"}).json()["table"];
  EXPECT_EQ(table["add"][0]["text"], "assert((x==1))");
  EXPECT_EQ(table["delete"][0]["where"], "a.lut:2");
}

TEST_F(Extraction, AComponentInCFollowsItsFrame) {
  copy("examples/protocols");
  expect({"database-c.toml"}, "holds");
  expect({"database-c.toml", "-D", "RACE"}, "assertion", "key = new_key");
  ASSERT_EQ(trawl({"env", "database-c.toml", "--full", "--format", "c", "--output", "driver.c"}).status, 0);
  expect({"driver.c"}, "holds");
  expect({"driver.c", "-D", "RACE"}, "assertion");

  edit("database.c", "{ log_stop(); }", "{ log_start(); }");
  expect({"database-c.toml"}, "bad-activity", "log.start^");
  edit("database.c", "void db_stop(void) { log_start(); }", "");
  expect({"database-c.toml"}, "refused", "no function db_stop");
}

TEST_F(Extraction, FilesInCapitalsAreFoundBesideEachOther) {
  folder.write("H.C", "#include <assert.h>\nint g; void f(void) { assert(g); } int main(void) { return 0; }");
  folder.write("H.PRX", "%X -a f\n");
  expect({"H.C"}, "assertion");
  expect({"H.PRX"}, "assertion");
}

TEST_F(Extraction, AComponentGetsEveryValueOfItsTypes) {
  folder.write("a.toml", "frame = '?i.set{!o.ask}'\nimplementation = 'a.c'\n");
  const std::string head =
      "enum mode { OFF = 3, ON };\n_Bool o_ask(const char *);\nvoid i_set(long n, enum mode m) {\n";
  folder.write("a.c", head + "_Bool yes = o_ask(\"x\"); assert(m == OFF || m == ON); }");
  expect({"a.toml"}, "holds");
  folder.write("a.c", head + "_Bool yes = o_ask(\"x\"); assert(n != 1L << 40 || m == OFF || !yes); }");
  expect({"a.toml"}, "assertion");
  EXPECT_THAT(trawl({"env", "a.toml", "--format", "c"}).out, Not(HasSubstr("void i_set(")));
}

}  // namespace
}  // namespace trawl::testing
