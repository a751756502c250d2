#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>
#include <set>
#include <span>

#include "common/errors.hpp"
#include "common/reduce/prepare.hpp"
#include "coordinator/import/import.hpp"
#include "tests/support/seeds.hpp"
#include "tests/support/whole_graph.hpp"
#include "worker/trace/executor.hpp"

namespace trawl {
namespace {

using Words = std::set<std::string>;

Model imported(const std::string& path, const std::string& text) {
  Sources sources;
  sources.add(path, text);
  testing::keep_as_seed(path, text);
  sources.seal();
  return import_model({.path = path}, std::move(sources));
}

/// The events of each complete run, such as "!a?a". Inputs are `<a` and outputs `>a`.
class Runs {
 public:
  explicit Runs(const Model& model) : model_(model), executor_(model) {}
  Words all() { return after(0, executor_.evaluator().zero()); }

 private:
  const Words& after(std::size_t move, const Context& context) {
    const std::uint64_t key = hash_of(context);
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    Words words;
    for (const Outcome& outcome : executor_.run(move, context).list) {
      std::string word;
      for (const LogEntry& entry : outcome.log) {
        if (entry.kind != LogEntry::Kind::event) continue;
        const Event& event = model_.events[EventId{entry.id}];
        word += "<>!?"[static_cast<int>(event.kind)] + event.name;
      }
      for (const std::string& rest : after(move + 1, outcome.context)) words.insert(word + rest);
    }
    if (words.empty()) {
      bool finished = true;
      for (const MachineId id : model_.machines.ids()) finished &= executor_.location(id, context) == 1;
      words.insert(finished ? "" : " stuck");
    }
    return known_[key] = words;
  }

  const Model& model_;
  Executor executor_;
  std::map<std::uint64_t, Words> known_;
};

Words runs_of(const std::string& text, const std::string& path = "d.puml") {
  return Runs(imported(path, text)).all();
}

TEST(PlantUml, EachConstructHasItsRuns) {
  const std::vector<std::pair<std::string, Words>> cases{
      {"A->B:a\nA->B:b", {"!a?a!b?b", "!a!b?a?b"}},
      {"A->B:a\nA<--B:b", {"!a?a!b?b"}},
      {"[->A:a\nA->]:b\n?->A:c\n<-A:d\nA<-:e", {"<a>b<c>d<e"}},
      {"alt x\n->A:a\nelse y\n->A:b\nelse\nend", {"<a", "<b", ""}},
      {"opt\n->A:a\nend\nA->:b", {"<a>b", ">b"}},
      {"alt only\n->A:a\nend", {"<a", ""}},
      {"loop 2 times\n->A:a\nend", {"<a<a"}},
      {"loop (1, 3)\n->A:a\nend", {"<a", "<a<a", "<a<a<a"}},
      {"loop up to 1\n->A:a\nend", {"", "<a"}},
      {"loop 2\nopt\n->A:a\nend\nend", {"", "<a", "<a<a"}},
      {"loop 2\n->A:a\nbreak\nA->:b\nend\nend\nA->:c", {"<a>b>c", "<a<a>b>c", "<a<a>c"}},
      {"->A:a\nbreak\nA->:b\nend\nA->:c", {"<a>b", "<a>c"}},
      {"par\n->A:a\nelse\n->A:b\nend\nA->:c", {"<a<b>c", "<b<a>c"}},
      {"->A:a\n& ->A:b", {"<a<b", "<b<a"}},
      {"group seq\n->A:a\nelse\n->B:b\nend", {"<a<b", "<b<a"}},
      {"group strict\n->A:a\nelse\n->B:b\nend", {"<a<b"}},
      {"group strict\nopt\n->A:a\nend\nelse\n->B:b\nend", {"<a<b", "<b"}},
      {"par\nA->B:a\nelse\nA->B:b\nend", {"!a?a!b?b", "!a!b?a?b", "!b?b!a?a", "!b!a?b?a"}},
      {"par\ncritical\n->A:a\nA->:b\nend\nelse\n->A:c\nend", {"<a>b<c", "<c<a>b"}},
      {"par\ncritical\n->A:a\nA->:b\nend\nelse\n->B:c\nend", {"<a>b<c", "<a<c>b", "<c<a>b"}},
      {"par\ncritical\nA->B:a\nend\nelse\nA->B:b\nend", {"!a?a!b?b", "!b?b!a?a"}},
      {"par\ncritical\nA->B:a\nend\nelse\ncritical\nB->A:b\nend\nend", {"!a?a!b?b", "!b?b!a?a"}},
      {"par\ncritical\n->A:a\nbreak\nA->:b\nend\nend\nelse\n->A:c\nend",
       {"<a<c", "<c<a", "<a>b<c", "<c<a>b"}},
      {"!procedure $p($w, $m=\"b\")\n->$w:$m\n!endprocedure\n$p(\"A\", \"a\")\n$p(A)", {"<a<b"}},
      {"!unquoted procedure two(m)\n->A:m\nA->:m\n!endprocedure\ntwo(a)", {"<a>a"}},
      {"!define IN(m) ->A:m\n!definelong OUT(m)\nA->:m\n!enddefinelong\nIN(a)\nOUT(b)", {"<a>b"}},
      {"!function $f($n)\n!if $n < 1\n!return \"a\"\n!endif\n!return $f($n - 1) + "
       "\"b\"\n!endfunction\n->A:$f(2)",
       {"<abb"}},
      {"!$n = 2\n!if ($n == 1)\n->A:a\n!elseif $n > 1 && "
       "%not(%variable_exists(\"$x\"))\n->A:b\n!else\n->A:c\n!endif",
       {"<b"}},
      {"!$d = %date()\nA -[hidden]-> B\nA (10)<- B:a", {"!a?a"}},
      {"group neg\n->A:a\nend\nA->:b", {">b"}},
      {"actor U\nU->A:a\nA->U:b\nU->B:c", {"<a>b<c"}},
      {"A->B++:a\nB->C++:b\nreturn c\nreturn d", {"!a?a!b?b!c?c!d?d"}},
      {"A->x B:a\nB o->o A:b", {"!a!b?b", "!b!a?b"}},
      {"@startuml\n->A:a\nref over A: Sub Task\nA->:c\n@enduml\n@startuml\ntitle sub task\nA->:b\n@enduml",
       {"<a>b>c"}},
      {"@startuml\n->A:a\n@enduml\n@startuml\n->A:b\n@enduml", {"<a", "<b"}},
      {"!define WHO A\n!$m = \"a\"\n!ifdef NO\n->A:x\n!else\n->WHO:$m\n!endif", {"<a"}},
      {"\"The A\" as A -[#red]>> \"B b\" #blue: <b>get</b> /x/{ID}\\n now", {"!get_x_ID_now?get_x_ID_now"}},
      {"\xEF\xBB\xBF@startuml\r\n/' \xE9\r\n'/\r\nskinparam sequence {\r\nArrowColor "
       "red\r\n}\r\nTitle\r\nA->B\r\nend title\r\n"
       "== x ==\r\nbox \"b\"\r\nparticipant A <<s>> #red\r\nend box\r\n->A:a\r\nnote "
       "left\r\nend\r\nA->B\r\nEnd Note\r\n"
       "...later...\r\n|||\r\nlegend right\r\nx\r\nendlegend\r\n@enduml\r\n",
       {"<a"}},
  };
  for (const auto& [text, words] : cases) EXPECT_EQ(runs_of(text), words) << text;
}

std::string xmi(const std::string& first, const std::string& second = "") {
  return fmt::format(R"(<uml:Model xmlns:xmi="x" xmlns:uml="u">
<packagedElement xmi:type="uml:Interaction" xmi:id="I" name="main"><lifeline xmi:id="A" name="A"/><lifeline xmi:id="B" name="B"/>{}</packagedElement>
<packagedElement xmi:type="uml:Interaction" xmi:id="J" name="sub"><lifeline xmi:id="B2" name="B"/>{}</packagedElement>
</uml:Model>)",
                     first, second);
}

std::string at(const std::string& id, const std::string& lifeline) {
  return fmt::format(R"(<fragment xmi:type="uml:MessageOccurrenceSpecification" xmi:id="{}" covered="{}"/>)",
                     id, lifeline);
}

std::string message(const std::string& name, const std::string& send, const std::string& receive) {
  return fmt::format(R"(<message xmi:id="{0}" name="{0}" sendEvent="{1}" receiveEvent="{2}"/>)", name, send,
                     receive);
}

TEST(Interactions, OrderComesFromLifelinesGatesAndOrderings) {
  const std::string both = message("a", "as", "ar") + message("b", "bs", "br");
  const std::string overtaken = at("as", "A") + at("bs", "A") + at("br", "B") + at("ar", "B") + both;
  EXPECT_EQ(runs_of(xmi(overtaken), "d.uml"), Words{"!a!b?b?a"});

  const std::string apart = at("as", "A") + at("bs", "B") + message("a", "as", "") + message("b", "bs", "");
  EXPECT_EQ(runs_of(xmi(apart), "d.uml"), (Words{">a>b", ">b>a"}));
  EXPECT_EQ(runs_of(xmi(apart + R"(<generalOrdering before="bs" after="as"/>)"), "d.uml"), Words{">b>a"});

  const std::string use =
      R"(<fragment xmi:type="uml:InteractionUse" refersTo="J"><actualGate xmi:id="g" name="in"/></fragment>)";
  EXPECT_EQ(
      runs_of(xmi(at("as", "A") + use + message("a", "as", "g"),
                  R"(<formalGate xmi:id="f" name="in"/>)" + at("ar", "B2") + message("inner", "f", "ar")),
              "d.uml"),
      Words{"!a?a"});

  const std::string loop = R"(<fragment xmi:type="uml:CombinedFragment" interactionOperator="loop"><operand>
<guard><minint xmi:type="uml:LiteralInteger" value="1"/><maxint xmi:type="uml:LiteralInteger" value="2"/></guard>)";
  EXPECT_EQ(runs_of(xmi(loop + at("ar", "A") + "</operand></fragment>" + message("a", "", "ar")), "d.uml"),
            (Words{"<a", "<a<a"}));
}

TEST(Diagrams, BadInputIsRefusedWithItsPlace) {
  const std::string crossed = at("br", "A") + at("as", "A") + at("ar", "B") + at("bs", "B") +
                              message("a", "as", "ar") + message("b", "bs", "br");
  const std::vector<std::array<std::string, 3>> cases{
      {"d.puml", "A->B:a\nalt x\nA->B:b", "d.puml:2:1: error: this 'alt' has no 'end'"},
      {"d.puml", "A->B:a\n  end", "d.puml:2:3: error: this 'end' belongs to no fragment"},
      {"d.puml", "A->B:a\nclass C", "d.puml:2:1: error: this is no line of a sequence diagram"},
      {"d.puml", "A->B:a\nnote left\nx", "d.puml:2:1: error: 'end note' is missing"},
      {"d.puml", "A->B:a\n{x} <-> {y} : <5", "d.puml:2:1: error: no message has the anchor {x}"},
      {"d.puml", "@startuml d\nA->B:a\nref over A: d\n@enduml", "d.puml:3:1: error: this 'ref' leads back"},
      {"d.puml", "!while 1\n!endwhile", "d.puml:1:1: error: '!while' is not supported"},
      {"d.puml", "!procedure p()\nA->B", "d.puml:1:1: error: '!endprocedure' is missing"},
      {"d.puml", "!procedure p()\np()\n!endprocedure\np()",
       "d.puml:2:1: error: macros are nested more than 1000 deep"},
      {"d.puml", "!include d.puml", "d.puml:1:1: error: this file includes itself"},
      {"d.puml", "loop 3..2\nA->B:a\nend", "d.puml:1:1: error: this loop's least"},
      {"d.puml", "", "this diagram has no participant"},
      {"d.uml", xmi(crossed), "error: the order is cyclic"},
      {"d.uml", xmi(at("as", "nobody")), "which no element has as its id"},
  };
  for (const auto& [path, text, cause] : cases) {
    try {
      imported(path, text);
      ADD_FAILURE() << "accepted: " << text;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

/// Random diagrams, with their runs worked out as UML defines them: by operations on sets of traces.
class RandomDiagram {
 public:
  explicit RandomDiagram(unsigned seed) : random_(seed), traces_(operand(2, false)) {}

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] Words words() const {
    Words words;
    for (const auto& [trace, broken] : traces_) {
      std::string word;
      for (const Step& step : trace) word += step.text;
      if (is_first_in_first_out(trace)) words.insert(word);
    }
    return words;
  }

 private:
  struct Step {
    char lifeline;
    std::string text;
    char partner;
    auto operator<=>(const Step&) const = default;
  };
  using Trace = std::vector<Step>;
  /// With whether a `break` ended it.
  using Traces = std::set<std::pair<Trace, bool>>;

  static bool is_first_in_first_out(const Trace& trace) {
    std::map<std::pair<char, char>, std::string> sent;
    std::map<std::pair<char, char>, std::string> received;
    for (const Step& step : trace)
      (step.text[0] == '!' ? sent[{step.lifeline, step.partner}] : received[{step.partner, step.lifeline}]) +=
          step.text[1];
    return sent == received;
  }

  /// Weakly, a step of `right` waits for the steps of `left` on its lifeline.
  static void merge(Trace done, std::span<const Step> left, std::span<const Step> right, bool weak,
                    bool broken, Traces& all) {
    if (left.empty() && right.empty()) all.emplace(done, broken);
    done.emplace_back();
    if (!left.empty()) {
      done.back() = left[0];
      merge(done, left.subspan(1), right, weak, broken, all);
    }
    if (!right.empty() && (!weak || std::ranges::count(left, right[0].lifeline, &Step::lifeline) == 0)) {
      done.back() = right[0];
      merge(done, left, right.subspan(1), weak, broken, all);
    }
  }

  static Traces combined(const Traces& first, const Traces& second, bool weak) {
    Traces all;
    for (const auto& [left, left_broken] : first) {
      if (left_broken) all.emplace(left, true);
      for (const auto& [right, broken] : left_broken ? Traces{} : second)
        merge({}, left, right, weak, broken, all);
    }
    return all;
  }

  static Traces marked(const Traces& traces, bool broken) {
    Traces all;
    for (const auto& [trace, old] : traces) all.emplace(trace, broken);
    return all;
  }

  Traces operand(int depth, bool keeps_breaks, int weight = 1) {
    Traces traces{{}};
    for (unsigned count = 1 + random_() % 2; count > 0; --count)
      traces = combined(traces, item(depth, weight), true);
    return keeps_breaks ? traces : marked(traces, false);
  }

  Traces arrow(int weight) {
    if (weight > budget_) return {{}};
    budget_ -= weight;
    const char from = "ABC"[random_() % 3];
    const char to = "ABC"[random_() % 3];
    const char name = next_name_++;
    text_ += fmt::format("{}->{}:{}\n", from, to, name);
    return {{{{from, {'!', name}, to}, {to, {'?', name}, from}}, false}};
  }

  Traces item(int depth, int weight) {
    const unsigned kind = depth == 0 ? 5 : random_() % 6;
    if (kind == 5) return arrow(weight);
    const unsigned least = random_() % 3;
    text_ +=
        std::array<std::string, 5>{"alt", "opt", "par", "break", fmt::format("loop {}..2", least)}[kind] +
        '\n';
    Traces traces = operand(depth - 1, kind == 4, kind == 4 ? 2 * weight : weight);
    if (kind == 0 || kind == 2) {
      text_ += "else\n";
      Traces other = operand(depth - 1, false, weight);
      if (kind == 2) traces = combined(traces, other, false);
      if (kind == 0) traces.merge(other);
    } else if (kind == 4) {
      Traces all = combined(traces, traces, true);
      if (least < 2) all.merge(traces);
      traces = marked(all, false);
    } else if (kind == 3) {
      traces = marked(traces, true);
    }
    if (kind == 1 || kind == 3 || (kind == 4 && least == 0)) traces.emplace();
    text_ += "end\n";
    return traces;
  }

  std::mt19937 random_;
  std::string text_ = "participant A\n";
  char next_name_ = 'a';
  /// Of messages in one run.
  int budget_ = 4;
  Traces traces_;
};

TEST(Diagrams, RandomOnesHaveTheRunsThatUmlDefines) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const RandomDiagram diagram(seed);
    const Model model = imported("d.puml", diagram.text());
    ASSERT_EQ(Runs(model).all(), diagram.words()) << diagram.text();
    const testing::WholeGraph reduced = testing::whole_graph(prepare(model, {}));
    ASSERT_TRUE(reduced.sites.empty()) << diagram.text();
    ASSERT_EQ(reduced.fired, testing::whole_graph(model).fired) << diagram.text();
  }
}

TEST(Diagrams, OptionsInARowDoNotMultiplyTheStates) {
  std::string text;
  for (int i = 0; i < 30; ++i) text += fmt::format("opt\nA->B:m{}\nend\n", i);
  const Model model = prepare(imported("d.puml", text), {});
  Executor executor(model);
  std::set<std::uint64_t> seen;
  std::vector<Context> open{executor.evaluator().zero()};
  for (std::size_t next = 0; next < open.size() && seen.size() < 1000; ++next) {
    for (const Outcome& outcome : executor.run(next, Context(open[next])).list) {
      if (seen.insert(hash_of(outcome.context)).second) open.push_back(outcome.context);
    }
  }
  EXPECT_LE(seen.size(), 62);
}

}  // namespace
}  // namespace trawl
