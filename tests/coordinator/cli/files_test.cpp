// Files as people save them give the clean file's result, or a message that names the cause.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "common/source/text.hpp"
#include "tests/support/trawl_command.hpp"

namespace trawl::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

struct Format {
  std::string file;
  /// `~` is a blank that may be a no-break space.
  std::string text;
  /// `%` stands for its text.
  std::string comment;
  /// `@` stands for the file.
  Words command;
  /// Part of the output that depends on all of the text.
  std::string result;
  /// Its standard allows neither Latin-1 nor no-break spaces.
  bool strict = false;
};

constexpr const char* echo = R"(@xlia< system , 1.0 >:
system S { statemachine M {
@declaration: var string s; port input ask(string); port output say(string);
@machine:
  state<start> a { transition --> b { input~ask(s); } }
  state b { transition --> a { output say(s); } }
} @com: connect<env> { input M->ask; output M->say; } }
)";

constexpr const char* charts = R"(external object user
object car
universal Go { prechart { user~-> car: go } main { car -> user: gone } }
)";

const std::vector<Format> formats{
    {"m.pml", "#define N \\\n 2\ninit {\n assert(N~== 3)\n}\n", "// %", {"check", "@"}, "violated"},
    {"included.pml", "#define N~4\n", "/* % */", {"simulate", "includes.pml"}, "four 4"},
    {"m.xlia", echo, "// %", {"verdict", "@", "plain.log"}, "pass: 2 events"},
    {"m.scxml",
     "<?xml version='1.0' encoding='ISO-8859-1'?>\n<scxml xmlns='http://www.w3.org/2005/07/scxml'>\n"
     "<state id='a'><transition event='e' cond='1_000/2~== 500' target='b'/></state>\n<final "
     "id='b'/></scxml>\n",
     "<!-- % -->",
     {"simulate", "@", "--events", "e", "--json"},
     "\"b\""},
    {"m.puml",
     "@startuml\na -> b : x\n~b~-> a : y\n@enduml\n",
     "' %",
     {"info", "@", "--json"},
     "\"lifelines\": 2"},
    {"m.lsc", charts, "// %", {"simulate", "@", "--events", "go"}, "gone"},
    {"inputs.txt", "go,~go\n", "# %", {"simulate", "plain.lsc", "--inputs", "@"}, "of length 4"},
    {"m.bp", "?a.x ;~?a.y\n", "# %", {"diff", "@", "plain.bp"}, "equal"},
    {"m.toml", "name = 'A'\nframe~= '?a.x ; ?a.y'\n", "# %", {"env", "@"}, "!a.y", true},
    {"m.fractal",
     "<definition name='A'>\n<protocol value='?a.x ;~?a.y'/>\n</definition>\n",
     "<!-- % -->",
     {"env", "@"},
     "!a.y"},
    {"campaign.toml",
     "[[model]]\nfile~= 'includes.pml'\n[[property]]\nname = 'p'\ncheck = 'safety'\n",
     "# %",
     {"campaign", "@"},
     "holds",
     true},
    {"m.sew",
     "workflow { director d { project [ model = \"plain.xlia\" ]\n"
     "worker [ serializer#model#graphviz w { vfs~[ file = \"a.gv\" ] } ] } }\n",
     "// %",
     {"run", "@"},
     "a.gv"},
    {"m.h", "#define N~4\n", "// %", {"check", "includes.c"}, "violated"},
    {"m.lut", "assert(N~!= 4)\thide\n", "# %", {"check", "includes.c", "@"}, "holds"},
    {"m.prx", "%X -x\n%L\nassert(N~!= 4)\thide\n", "// %", {"check", "includes.c", "@"}, "holds"},
    {"m.log",
     "input~ask(\"a\")\noutput say(\"a\")\n",
     "# %",
     {"verdict", "plain.xlia", "@"},
     "pass: 2 events",
     true},
    {"m.csv",
     "Bench 7;;\n;;\nPort;Text;\nask~;a;\n;;\n\"say\";a;\n",
     "# %",
     {"verdict", "plain.xlia", "@"},
     "pass: 2 events",
     true},
    {"m.jsonl",
     "{\"input\":~\"ask\", \"v\": \"a\"}\n",
     "# %",
     {"verdict", "plain.xlia", "@"},
     "pass: 1 event",
     true},
    {"m.json",
     "{\n\"events\": [{\"input\": \"ask\", \"v\": \"a\"},\n{\"output\": \"say\",\n\"v\": \"b\"}]}\n",
     "",
     {"verdict", "plain.xlia", "@"},
     ":3: fail"},
};

std::string with_blanks(const std::string& text, std::string_view blank = " ") {
  return replace_all(text, "~", blank);
}

class SavedFiles : public ::testing::Test {
 protected:
  SavedFiles() {
    folder_.write("includes.pml", "#include \"included.pml\"\ninit { printf(\"four %d\\n\", N) }\n");
    folder_.write("includes.c",
                  "#include <assert.h>\n#include \"m.h\"\nint main(void) { assert(N != 4); }\n");
    folder_.write("plain.xlia", with_blanks(echo));
    folder_.write("plain.lsc", with_blanks(charts));
    folder_.write("plain.bp", "?a.x ; ?a.y");
    folder_.write("plain.log", "input ask(\"a\")\noutput say(\"a\")\n");
  }

  /// All that the command prints.
  std::string output(const Words& command) {
    const CommandResult result = run_trawl(folder_, command);
    return result.out + result.err;
  }

  std::string output(const Format& format, const std::string& text) {
    Words command = format.command;
    std::string name = format.file;
    if (const auto named = std::ranges::find(command, "@"); named != command.end()) {
      std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
      *named = name = "l'\u00E9t\u00E9 $1 " + name;
    }
    folder_.write(name, text);
    return output(command);
  }

  ScratchFolder folder_;
};

TEST_F(SavedFiles, EveryFormatIsReadOrRefusedWithTheCause) {
  for (const Format& format : formats) {
    SCOPED_TRACE(format.file);
    EXPECT_THAT(output(format, std::string("\xFF\xFE/\0/\0", 6)), HasSubstr("UTF-"));
    EXPECT_THAT(output(format, with_blanks(format.text, no_break_space)),
                HasSubstr(format.strict ? "a no-break space" : format.result));
    const std::string comment = replace_all(format.comment, "%", format.strict ? "caf\u00E9" : "caf\xE9");
    const std::string windows = replace_all(with_blanks(format.text) + " \t\n\n" + comment, "\n", "\r\n");
    EXPECT_THAT(output(format, "\xEF\xBB\xBF" + windows), HasSubstr(format.result));
  }
}

TEST_F(SavedFiles, WhatWouldBeMisreadIsRefused) {
  struct Case {
    std::string file;
    std::string text;
    Words command;
    std::string cause;
  };
  const Words judge{"verdict", "plain.xlia", "a.csv"};
  const std::vector<Case> cases{
      {"a.csv", "", judge, "the log is empty"},
      {"a.csv", "time,port,v\n#DIV/0!,ask,a\n", judge, "neither a number nor a date"},
      {"a.csv", "port,v\nask,caf\u00E9\nsay,caf\xE9\n", judge, "saved as UTF-8"},
      {"a.csv", "A title\nask,a\n", judge, "no column 'port'"},
      {"a.json", "{\n\"steps\": []}", {"verdict", "plain.xlia", "a.json"}, "no array 'events'"},
      {"a.xlia",
       replace_all(with_blanks(echo), "say(s)", "say(\"caf\xE9\")"),
       {"verdict", "a.xlia", "plain.log"},
       "save the model as UTF-8"},
      {"a.sew", "workflow { workspace [ output = \u201Cout\u201D ] }", {"run", "a.sew"}, "a curly quote"},
      {"a.lut", "puts(\u201Ca\u201D)\thide", {"check", "includes.c", "a.lut"}, "a curly quote"},
      {"a.pml", "init { int x = 2 \u2013 1 }", {"check", "a.pml"}, "a dash"},
      {"a.toml", std::string("\xFF\xFE[\0", 4), {"campaign", "a.toml"}, "UTF-16"},
      {"hosts", "\r\n", {"explore", "plain.bp", "--hostfile", "hosts"}, "names no host"},
  };
  for (const Case& each : cases) {
    folder_.write(each.file, each.text);
    const CommandResult result = run_trawl(folder_, each.command);
    EXPECT_EQ(result.status, 2) << each.text;
    EXPECT_THAT(result.err, HasSubstr(each.cause));
  }
}

TEST_F(SavedFiles, TheParentOfALinkIsThatOfItsTarget) {
  folder_.write("real/shared.iuml", "a -> b : right");
  folder_.write("shared.iuml", "a -> b : wrong");
  folder_.write("real/inner/m.puml", "@startuml\n!include ../shared.iuml\n@enduml");
  fs::create_directory_symlink("real/inner", folder_.path() / "link");
  EXPECT_THAT(output({"simulate", "link/m.puml"}), HasSubstr("right"));
  EXPECT_EQ(run_trawl(folder_, {"check", "link/m.puml"}).status, 0);
  fs::remove(folder_.path() / "link");
  EXPECT_EQ(run_trawl(folder_, {"resume"}).status, 0);
}

TEST_F(SavedFiles, ASuiteInJsonIsJudged) {
  ASSERT_EQ(run_trawl(folder_, {"testgen", "plain.xlia", "--out", "suite", "--format", "json"}).status, 0);
  const nlohmann::json report = run_trawl(folder_, {"verdict", "plain.xlia", "suite", "--json"}).json();
  EXPECT_EQ(report["verdict"], "pass");
  EXPECT_GE(report["logs"][0]["events"], 2);
}

}  // namespace
}  // namespace trawl::testing
