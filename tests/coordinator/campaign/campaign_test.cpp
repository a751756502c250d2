#include <csignal>
#include <fstream>
#include <pugixml.hpp>
#include <thread>

#include "coordinator/campaign/campaign_file.hpp"
#include "tests/support/command_test.hpp"

namespace trawl::testing {
namespace {

constexpr const char* head = "[[model]]\nfile = 'm.pml'\n";

std::string counter(int top) {
  return "byte x; active proctype p() { do :: x < " + std::to_string(top) + " -> x++ :: x > 0 -> x-- od }\n";
}

/// 2^40 states, with x = 9 near the start.
constexpr const char* vast =
    "byte a, b, c, d, e, x; active proctype p() { do :: a++ :: b++ :: c++ :: d++ :: e++ :: x < 9 -> x++ od "
    "}\n";

std::string property(const std::string& name, const std::string& keys) {
  return "[[property]]\nname = '" + name + "'\n" + keys + '\n';
}

std::map<std::string, Json> by_name(const Json& report) {
  std::map<std::string, Json> rows;
  for (const Json& row : report.at("properties")) rows[row.at("name")] = row;
  return rows;
}

class CampaignTest : public CommandTest {
 protected:
  CommandResult campaign(std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"campaign", "c.toml", "--json", "--threads", "1"});
    return run(more);
  }
  void write(const std::string& model, const std::string& properties) {
    folder_.write("m.pml", model);
    folder_.write("c.toml", head + properties);
  }
  /// Waits for the ledger to hold `text`.
  bool ledger_shows(const std::string& text) {
    for (int look = 0; look < 1500; ++look) {
      std::error_code error;
      for (const auto& entry :
           std::filesystem::directory_iterator(folder_.path() / ".trawl/campaigns", error)) {
        const auto ledger = entry.path() / "ledger.jsonl";
        if (exists(ledger) && read_file(ledger).find(text) != std::string::npos) return true;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return false;
  }
};

TEST_F(CampaignTest, PatternsMeanWhatTheirScopesSay) {
  // The one run counts from 0 to 5 and stays there.
  const std::vector<std::pair<std::string, bool>> cases{{"absence|p=3", false},
                                                        {"absence|p=7", true},
                                                        {"absence|p=1|after=2", true},
                                                        {"absence|p=2|after=2", false},
                                                        {"absence|p=3|before=3", true},
                                                        {"absence|p=2|before=3", false},
                                                        {"absence|p=2|before=7", true},
                                                        {"absence|p=2|until=7", false},
                                                        {"absence|p=3|after=1|before=4", false},
                                                        {"absence|p=3|after=1|before=7", true},
                                                        {"absence|p=3|after=1|until=7", false},
                                                        {"universality|p=0", false},
                                                        {"universality|p=5|after=5", true},
                                                        {"universality|p=2|after=2|until=3", true},
                                                        {"existence|p=4", true},
                                                        {"existence|p=7", false},
                                                        {"existence|p=1|after=2", false},
                                                        {"existence|p=1|after=7", true},
                                                        {"existence|p=3|before=3", false},
                                                        {"existence|p=7|after=1|before=8", true},
                                                        {"existence|p=7|after=1|until=8", false},
                                                        {"response|p=1|q=4", true},
                                                        {"response|p=4|q=1", false},
                                                        {"response|p=1|q=4|before=3", false},
                                                        {"response|p=1|q=2|before=3", true},
                                                        {"precedence|p=3|q=1", true},
                                                        {"precedence|p=1|q=3", false},
                                                        {"precedence|p=3|q=1|after=2", false},
                                                        {"precedence|p=3|q=4|before=2", true},
                                                        {"recurrence|p=5", true},
                                                        {"recurrence|p=4", false},
                                                        {"persistence|p=5", true},
                                                        {"persistence|p=4|after=1", false}};
  std::string text = "[budget]\nrounds = 0\nshorten = '1ms'\n";
  for (const auto& [name, holds] : cases) {
    std::string keys = "pattern = '";
    for (const char letter : name)
      keys += letter == '|' ? "'\n" : letter == '=' ? " = 'x == " : std::string(1, letter);
    text += property(name, keys + '\'');
  }
  write("byte x; active proctype p() { x++; x++; x++; x++; x++ }", text);
  const auto rows = by_name(campaign().json());
  for (const auto& [name, holds] : cases)
    EXPECT_EQ(rows.at(name)["verdict"], holds ? "holds" : "violated") << name;
}

TEST_F(CampaignTest, MistakesAreReportedWithTheirLineBeforeAnyJob) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"invarient = 'x'", "c.toml:5:1: error: unknown key 'invarient'"},
      {"ltl = '[] (x <'", "c.toml:5:7: error"},
      {"pattern = 'response'\np = 'x'\nq = 'nobody'", "c.toml:7:5: error"},
      {"pattern = 'response'\np = 'x'", "needs a 'q'"},
      {"pattern = 'absense'", "unknown pattern"},
      {"invariant = 'x'\nq = 'x'", "c.toml:6:5: error: this property has no use for 'q'"},
      {"invariant = 'x'\nltl = 'x'", "exactly one of"},
      {"check = 'ltl:none'", "c.toml:5:9: error: no property"},
      {"check = 'safety'\nmodel = 'other'", "no model 'other'"},
      {"check = 'safety'\n[budget]\ntime = 'soon'", "c.toml:7:8: error"},
      {"check = 'safety'\n" + property("a", "check = 'safety'"), "a second property"},
      {"check = 'safety'\n[[model]]\nname = 'n'\nfile = 'm.pml'\nlanguage = 'spin'",
       "c.toml:9:12: error: unknown language"},
      {"check = ", "c.toml:5:"}};
  for (const auto& [keys, message] : cases) {
    write(counter(3), property("a", keys));
    const CommandResult result = campaign();
    EXPECT_EQ(result.status, 2) << keys;
    EXPECT_THAT(result.err, HasSubstr(message));
    EXPECT_FALSE(exists(folder_.path() / ".trawl"));
  }
}

TEST_F(CampaignTest, InvariantsShareASearchButNotAVerdict) {
  write(counter(9), property("low", "invariant = 'x < 3'") + property("mid", "invariant = 'x < 7'") +
                        property("top", "invariant = 'x < 10'") + property("sign", "invariant = 'x >= 0'"));
  const CommandResult result = campaign();
  auto rows = by_name(result.json());
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(rows["top"]["verdict"], "holds");
  EXPECT_EQ(rows["top"]["run"], rows["sign"]["run"]);
  EXPECT_EQ(rows["mid"]["steps"].get<int>() - rows["low"]["steps"].get<int>(), 8);
  for (const char* name : {"low", "mid"}) {
    EXPECT_EQ(rows[name]["round"], 1);
    EXPECT_EQ(rows[name]["shortest"], true);
    replay(rows[name].at("trace"));
  }
}

TEST_F(CampaignTest, EditsRerunOnlyWhatTheyAffect) {
  const std::string bound = property("bound", "invariant = 'x < 5'");
  write(counter(9), bound + property("live", "ltl = '[] <> (x < 20)'"));
  auto first = by_name(campaign().json());
  write(counter(9), bound + property("live", "description = 'new'\nltl = '[] <> (x < 20)'") +
                        property("added", "check = 'safety'"));
  auto second = by_name(campaign().json());
  EXPECT_EQ(second["live"]["search_seconds"], first["live"]["search_seconds"]);
  EXPECT_EQ(second["added"]["verdict"], "holds");

  write("\n/* moved */\n" + counter(9), bound);
  auto moved = by_name(campaign().json());
  EXPECT_EQ(moved["bound"]["verdict"], "violated");
  EXPECT_EQ(moved["bound"]["round"], 0) << "the old counterexample comes first";
  replay(moved["bound"].at("trace"));

  write(counter(4), bound);
  EXPECT_EQ(campaign().status, 0);
  EXPECT_THAT(run({"campaign", "c.toml", "--history"}).out,
              ::testing::ContainsRegex("broke +bound.*mended +bound"));
}

TEST_F(CampaignTest, WatchSurvivesABadEditAndSeesTheMending) {
  write(counter(9), property("bound", "invariant = 'x < 5'"));
  TrawlProcess watch(folder_, {"campaign", "c.toml", "--watch", "--threads", "1"});
  ASSERT_TRUE(ledger_shows("broke"));
  EXPECT_THAT(campaign().err, HasSubstr("another trawl"));
  folder_.write("m.pml", "byte byte");
  std::this_thread::sleep_for(std::chrono::milliseconds(600));
  folder_.write("m.pml", counter(4));
  ASSERT_TRUE(ledger_shows("mended"));
  watch.signal(SIGTERM);
  EXPECT_EQ(watch.wait().status, 0);
}

TEST_F(CampaignTest, ATornLineOfTheLedgerCostsOnlyItsJob) {
  write(counter(9), property("bound", "invariant = 'x < 20'") + property("live", "ltl = '[] <> (x != 9)'"));
  auto first = by_name(campaign().json());
  const std::filesystem::directory_iterator kept(folder_.path() / ".trawl/campaigns");
  const std::filesystem::path ledger = kept->path() / "ledger.jsonl";
  std::filesystem::resize_file(ledger, std::filesystem::file_size(ledger) - 20);
  auto second = by_name(campaign().json());
  EXPECT_EQ(second["bound"]["search_seconds"], first["bound"]["search_seconds"]);
  EXPECT_NE(second["live"]["search_seconds"], first["live"]["search_seconds"]);
  EXPECT_EQ(second["live"]["verdict"], "holds");
  EXPECT_EQ(by_name(campaign().json())["live"]["search_seconds"], second["live"]["search_seconds"]);
}

TEST_F(CampaignTest, ADamagedVerdictInTheLedgerIsNotReadAsAnother) {
  write(counter(9), property("bound", "invariant = 'x < 5'"));
  ASSERT_EQ(campaign().status, 1);
  const std::filesystem::directory_iterator kept(folder_.path() / ".trawl/campaigns");
  const std::filesystem::path ledger = kept->path() / "ledger.jsonl";
  const std::string sound = read_file(ledger);
  const std::string violated = "\"verdict\":2";
  for (const std::string value : {"3", "256", "0.5", "65536.5", "-1"}) {
    std::ofstream(ledger) << std::string(sound).replace(sound.rfind(violated), violated.size(),
                                                        "\"verdict\":" + value);
    EXPECT_THAT(campaign().err, HasSubstr("ledger.jsonl is damaged")) << value;
  }
}

TEST_F(CampaignTest, ASweepThatCannotActIsRefused) {
  const auto refusal = [&](const std::string& head, const std::string& macro,
                           std::vector<std::string> options) {
    folder_.write("m.pml", head + "\nbyte x = N; init { skip }");
    folder_.write("c.toml", "[[model]]\nfile = 'm.pml'\nsweep = { " + macro + " = [3, 9] }\n");
    options.insert(options.begin(), {"campaign", "c.toml"});
    return run(options).err;
  };
  EXPECT_THAT(refusal("#define N 3", "N", {}), HasSubstr("cannot sweep N: the model defines it anew"));
  EXPECT_THAT(refusal("#define N 3", "M", {}), HasSubstr("cannot sweep M: nothing uses it"));
  EXPECT_THAT(refusal("", "N", {"-DN=3"}), HasSubstr("cannot sweep N: -D sets it too"));
}

TEST_F(CampaignTest, AKilledCampaignGoesOnAndPruningProvesNothing) {
  write(vast, property("near", "invariant = 'x < 9'") +
                  property("true", "invariant = '(a + b + c + d + e) * (a + b + c + d + e) != 2'"));
  TrawlProcess killed(folder_, {"campaign", "c.toml", "--threads", "1"});
  ASSERT_TRUE(ledger_shows("\"round\":2"));
  killed.signal(SIGKILL);
  killed.wait();
  const CommandResult result = campaign({"--time", "100ms"});
  auto rows = by_name(result.json());
  EXPECT_THAT(result.err, Not(HasSubstr("violated"))) << "it is not found a second time";
  EXPECT_EQ(rows["near"]["verdict"], "violated");
  EXPECT_EQ(rows["true"]["verdict"], "unknown");
  EXPECT_GE(rows["true"]["round"], 2);
  EXPECT_LT(rows["true"]["coverage"]["estimate"].get<double>(), 0.9);
}

TEST_F(CampaignTest, SweepsAndDriversMultiplyAndReportsKeepTextAsText) {
  folder_.write("up.pml", "active proctype p() { x = N }");
  folder_.write("idle.pml", "active proctype p() { skip }");
  write("byte x;", "drivers = ['up.pml', 'idle.pml']\nsweep = { N = [1, 2] }\n" +
                       property("<b>&\"", "invariant = 'x < 2'"));
  auto rows = by_name(campaign({"--html", "r.html", "--junit", "r.xml"}).json());
  ASSERT_EQ(rows.size(), 4U);
  for (auto& [name, row] : rows)
    EXPECT_EQ(row["verdict"], name.ends_with("[up, N=2]") ? "violated" : "holds") << name;

  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_file((folder_.path() / "r.xml").c_str()));
  EXPECT_EQ(junit.child("testsuites").attribute("tests").as_int(), 4);
  EXPECT_STREQ(junit.select_node("//failure/..").node().attribute("name").value(), "<b>&\" [up, N=2]");
  EXPECT_THAT(text_of("r.html"),
              ::testing::AllOf(HasSubstr("&lt;b&gt;&amp;"), HasSubstr("<svg"), Not(HasSubstr("<b>"))));
}

TEST_F(CampaignTest, ADamagedTraceIsFoundAgainAndReportsHoldOnlyWhatXmlAllows) {
  write(counter(3), property("a\xEF\xBF\xBE.", "invariant = 'x < 2'"));
  const Json row = campaign().json().at("properties").at(0);
  folder_.write(row.at("trace"), "{ torn");
  EXPECT_EQ(campaign({"--html", "r.html", "--junit", "r.xml"}).status, 1);
  replay(row.at("trace"));
  EXPECT_THAT(text_of("r.xml"), HasSubstr("name=\"a .\""));
}

TEST_F(CampaignTest, AModelAloneIsCheckedForItsOwnProperties) {
  folder_.write("m.pml", counter(3) + "ltl low { [] (x < 9) }\nltl rests { <> [] (x == 0) }");
  auto rows = by_name(run({"campaign", "m.pml", "--json"}).json());
  EXPECT_EQ(rows["safety"]["verdict"], "holds");
  EXPECT_EQ(rows["ltl:low"]["verdict"], "holds");
  EXPECT_EQ(rows["ltl:rests"]["kind"], "cycle");
  EXPECT_EQ(rows["ltl:rests"]["round"], 1);
  replay(rows["ltl:rests"].at("trace"));
}

TEST_F(CampaignTest, TheEnvironmentOfChartsIsTheOneGiven) {
  folder_.write("m.scxml", R"(<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0">
<state id="a"><transition event="own" target="u"/><transition event="go" target="b"/></state>
<state id="b"><onentry><raise event="own"/></onentry></state><state id="u"/></scxml>)");
  folder_.write("c.toml", "[[model]]\nfile = 'm.scxml'\n" + property("p", "invariant = \"!In('u')\""));
  EXPECT_EQ(campaign().status, 0);
  EXPECT_EQ(campaign({"--external", "own"}).status, 1);
}

TEST_F(CampaignTest, QuickProvesOnlySmallModelsAndSwarmNothing) {
  folder_.write("small.pml", counter(3));
  folder_.write("vast.pml", vast);
  const auto status = [&](const std::vector<std::string>& arguments) { return run(arguments).status; };
  EXPECT_EQ(status({"check", "small.pml", "--quick"}), 0);
  EXPECT_EQ(status({"check", "small.pml", "--quick", "--depth", "3"}), 2);
  EXPECT_EQ(status({"check", "vast.pml", "--quick", "--reduce", "none", "--time", "200ms"}), 3);
  EXPECT_EQ(status({"check", "vast.pml", "--swarm", "--property", "invariant:1", "--invariant", "x < 9",
                    "--workers", "2"}),
            1);

  // The endless search for safety must leave time for the invariant.
  const Json before = run({"check", "small.pml", "--swarm", "--invariant", "x < 3", "--time", "1s",
                           "--memory", "64M", "--json"})
                          .json();
  EXPECT_EQ(before["properties"][0]["verdict"], "unknown");
  EXPECT_EQ(before["properties"][1]["verdict"], "violated");
  const Json after = run({"resume", "--time", "500ms", "--memory", "64M", "--json"}).json();
  EXPECT_GT(after["properties"][0]["states"], before["properties"][0]["states"]);
}

TEST(CampaignEdit, ChangesOnlyTheKeysItIsGiven) {
  const std::string before =
      "# top\n[[property]] # one\nname = 'é'  # why\n# between\nltl = '''\n[] é'''  # old\nfair = true\n\n# "
      "next\n[[property]]\nname = 'b'";
  EXPECT_EQ(campaign::with_property(before, "é",
                                    {{"name", "a\"\n"}, {"ltl", ""}, {"fair", ""}, {"invariant", "x"}}),
            "# top\n[[property]] # one\nname = \"a\\\"\\n\"  # why\n# between\n# old\ninvariant = \"x\"\n\n# "
            "next\n[[property]]\nname = 'b'\n");
  EXPECT_EQ(campaign::with_property("a = 1\r\n", "", {{"name", "n"}, {"fair", "true"}, {"p", ""}}),
            "a = 1\r\n\r\n[[property]]\r\nname = \"n\"\r\nfair = true\r\n");
}

}  // namespace
}  // namespace trawl::testing
