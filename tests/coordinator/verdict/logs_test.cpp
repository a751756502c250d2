#include "coordinator/testing/log_values.hpp"
#include "tests/coordinator/verdict/cases.hpp"

namespace trawl::testing {
namespace {

const std::string echo =
    system_of("timed",
              "type Colour enum { red, green } var Colour k; var string s; var rational r; var clock c = 0;"
              "port input say(string, rational, Colour); port output said(string, rational, Colour);",
              {"state< start > a { transition --> b { input say(s, r, k); c := 0; } }"
               "state b { transition --> a { tguard c == 1 / 10.0; output said(s, r, k); } }"});

TEST(Logs, TheOfflineFormatIsReadAsPeopleSaveIt) {
  expect(echo, {{"\xEF\xBB\xBF# caf\xE9\r\nTRACE NUMBER 1\r\n\r\n\tINPUT  S.M0->say( \"a, "
                 "\\\"b\\\")\\u00e9\" , 1/4 , Colour.red );\r\n"
                 "\t$delay = 0.1 // soon\r\n\tOUTPUT said({'a, \"b\")\xC3\xA9', 25e-2}, red)\r\n",
                 "accepted"},
                {"3\rsay?\"\",1,green\r0.1\rsaid!\"\",1,green\r", "accepted"},
                {"\ninput shout", "bad-log 2", "unknown port 'shout'"},
                {"output say(\"\", 1, red)", "bad-log 1", "is an input"},
                {"input say(1, 1, red)", "bad-log 1", "a text in quotes"},
                {"input say(\"\", x, red)", "bad-log 1", "a number"},
                {"input say(\"\", 1/0, red)", "bad-log 1", "a number"},
                {"input say(\"\", 1)", "bad-log 1", "takes 3 values"},
                {"input say(\"a, 1, red)", "bad-log 1", "not closed"},
                {"delta = -1", "bad-log 1", "backwards"},
                {"time = 5\ndelta = 1\ntime = 5.5", "bad-log 3", "backwards"},
                {"output said(\"\", 1, red)\n\ndelta = soon", "bad-log 3", "not a number"},
                {"hello", "bad-log 1", "expected"},
                {std::string("\xFF\xFE"
                             "d\0e\0",
                             6),
                 "bad-log 1", "UTF-16"},
                {"\n" + std::string(2 << 20, 'x'), "bad-log 2", "longer than"}});
}

TEST(Logs, PortsOfOneNameAreToldApartByMachineOrValues) {
  const auto machine = [](const char* name, const char* type, const char* value) {
    return fmt::format(
        "statemachine {} {{ @public: port output p({}); @region: state< start > s {{ transition --> s {{ "
        "output p({}); }} }} }}\n",
        name, type, value);
  };
  expect("@xlia< system , 1.0 >:\nsystem< and > S {\n@machine:\n" + machine("A", "int", "2") +
             machine("B", "int", "3") + machine("C", "string", "\"x\"") + "}\n",
         {{"output p(2)\noutput p(3)\noutput p(\"x\")\noutput B->p(3)", "accepted"},
          {"output A.p(3)", "wrong-values 1"},
          {"output p(true)", "bad-log 1", "must be"}});
}

TEST(Logs, ANumberCountsAsItsClass) {
  const Field field{.names = {{0, "[0]"}, {1, "[1..3, 7]"}, {2, "[4..6, 8..]"}}};
  for (const auto& [text, expected] :
       std::map<std::string, int>{{"0", 0}, {"2", 1}, {"7", 1}, {"99", 2}, {"[1..3, 7]", 1}}) {
    conformance::Datum datum;
    ASSERT_TRUE(read_value({text}, field, datum)) << text;
    EXPECT_EQ(datum.number.get_d(), expected) << text;
  }
}

TEST(Logs, CsvHasItsColumnsInAnyOrder) {
  expect(echo,
         {{"time,direction,port,values\r\n1,in,say,\"a,\"\"\nb\",1.5,red\r\n1.1,out,said,\"a,\"\"\nb\",3/"
           "2,red\r\n",
           "accepted"},
          {"Port;Delta;Text;Number;Colour\nsay;0;;1;red\nsaid;0,1;;1;red\n;7;;;", "accepted"},
          {"time,port,note,value\n0,say,x,\"'a',1,red\"\n0.2,,,", "forbidden-silence 3"},
          {"0,input,say,a,1,red\n0.1,output,said,b,1,red", "wrong-values 2"},
          {"timestamp,port\n2024-02-29T23:59:59.95Z,say,a,1,red\n2024-03-01 01:00:00.05+01:00,said,a,1,red",
           "accepted"},
          {"port\nsay,a,1,red", "bad-log 2", "no 'time'"},
          {"when,what\n1,say", "bad-log 1", "no column 'port'"},
          {"time,direction,port\n1,up,say", "bad-log 2", "direction"},
          {"time,port\n1,say,\"a", "bad-log 2", "not closed"}},
         {}, "csv");
}

TEST(Logs, CsvIsReadAsSpreadsheetsSaveIt) {
  const std::string said = "\r\n1,35;output;said;a;3/2;red\r\n";
  expect(
      echo,
      {{"\xEF\xBB\xBFsep=;\r\n;;;\r\n\"Time (s)\";\"Direction\";\"Port\";;;\r\n1,25;input;say;a;1,500;red" +
            said,
        "accepted"},
       {"1,25;input;say;a;1,5;red" + said, "accepted"},
       {"1,25;input;say;a;1,6;red" + said, "wrong-values 2"},
       {"time,port\n\"1,25\",say,a,\"1,5\",red\n\"1,35\",said,a,1.5,red", "accepted"},
       {"time\tport\n1,25\tsay\ta\t0,125\tred\n1,35\tsaid\ta\t1/8\tred", "accepted"},
       {"time,port\n1,say,a,\"1,500\",red", "bad-log 2", "decimals or thousands"},
       {"time,port,v3,v1,v2\n1,say,red,a,2", "accepted"},
       {"time,port,text,size,number,colour\n1,say,a,,2,red", "accepted"}});
}

TEST(Logs, JsonLinesKeepDecimalsExact) {
  const std::string first =
      R"({"time": 0.2, "input": "say", "values": {"s": "a", "r": 0.1, "k": "red"}, "note": [1]})"
      "\n";
  expect(echo,
         {{first + R"({"time": 0.3, "direction": "output", "port": "said", "values": ["a", "1/10", null]})",
           "accepted"},
          {first + R"({"delta": 0.11})", "forbidden-silence 2"},
          {first + R"({"time": 0.1})", "bad-log 2", "backwards"},
          {first + R"({"time": 0.3, "output": "said", "values": [1, 1, "red"]})", "bad-log 2", "a text"},
          {first + R"({"time": 0.3,)", "bad-log 2", "not one JSON object"},
          {R"({"time": 1, "name": "say"})", "bad-log 1", "unknown key 'name'"},
          {R"({"time": 0, "input": "say", "v2": 1, "v3": "red", "v1": "a", "host": "h"})"
           "\n"
           R"({"time": 0.1, "host": "h"})",
           "accepted"},
          {first + R"({"other": 1})", "bad-log 2", "has no"},
          {first + "{\"values\": " + std::string(200'000, '['), "bad-log 2", "not one JSON object"}});
}

}  // namespace
}  // namespace trawl::testing
