#include <fmt/core.h>

#include "common/errors.hpp"
#include "common/source/limits.hpp"
#include "coordinator/import/lsc/parser.hpp"

namespace trawl::lsc {
namespace {

constexpr std::size_t max_charts = 5000;

/// Decides how many instance sets each message has, and gives each arrow its part in them.
void find_dimensions(Charts& charts) {
  std::vector<bool> diagonal(charts.messages.size(), true);
  for (const Chart& chart : charts.charts) {
    for (const Arrow* arrow : chart.arrows()) {
      if (chart.lifelines[arrow->from].instance != chart.lifelines[arrow->to].instance)
        diagonal[arrow->message] = false;
    }
  }
  for (std::size_t id = 0; id < charts.messages.size(); ++id) {
    std::vector<Instances>& sets = charts.messages[id].dimensions;
    for (const std::size_t party : {charts.messages[id].sender, charts.messages[id].receiver}) {
      if (!charts.parties[party].instances.empty()) sets.push_back(charts.parties[party].instances);
    }
    if (sets.size() == 2 && diagonal[id]) sets = {sets[0] & sets[1]};
  }
  for (Chart& chart : charts.charts) {
    const auto fill = [&](Arrow& arrow) {
      for (const std::size_t line : {arrow.from, arrow.to}) {
        if (!charts.parties[chart.lifelines[line].party].instances.empty())
          arrow.instances.push_back(chart.lifelines[line].instance);
      }
      arrow.instances.resize(charts.messages[arrow.message].dimensions.size());
    };
    for (Element& element : chart.elements) {
      if (element.kind == Element::Kind::message) fill(element.arrow);
    }
    for (Prohibition& prohibition : chart.prohibitions) fill(prohibition.arrow);
  }
}

void find_single_indices(Chart& chart) {
  for (const Expression* expression : chart.expressions()) {
    for (const Expression* use : expression->parts(Expression::Kind::index))
      chart.indices[use->id].single = use->position;
  }
  for (const Element& element : chart.elements) {
    // Each instance must have its own effect on a shared variable.
    if (element.target.kind == Expression::Kind::global) {
      for (Index& index : chart.indices) index.single = element.position;
    }
    // Two sets stand for all their pairs, and not just for the equal ones.
    const std::vector<Instance>& ends = element.arrow.instances;
    if (ends.size() == 2 && ends[0] == ends[1] && ends[0].index != absent)
      chart.indices[ends[0].index].single = element.position;
  }
}

/// Where nothing is declared external, the inputs are what precharts wait for and no main chart sends.
void find_inputs(Charts& charts) {
  const bool declared = std::ranges::any_of(charts.parties, &Party::external);
  for (Message& message : charts.messages) message.input = charts.parties[message.sender].external;
  if (declared) return;
  for (const bool demanded : {false, true}) {
    for (const Chart& chart : charts.charts) {
      for (std::size_t id = 0; id < chart.elements.size() && chart.universal; ++id) {
        if (chart.elements[id].kind == Element::Kind::message && chart.demands(id) == demanded)
          charts.messages[chart.elements[id].arrow.message].input = !demanded;
      }
    }
  }
}

class FileParser {
 public:
  FileParser(const Sources& sources, FileId file, const std::vector<std::string>& defines)
      : sources_(sources), in_(sources, file, charts_) {
    for (const std::string& define : defines) {
      const std::size_t equals = define.find('=');
      defines_[define.substr(0, equals)] = equals == std::string::npos ? "1" : define.substr(equals + 1);
    }
  }

  Charts parse() {
    while (!in_.at_end()) {
      if (!in_.accept(";")) declaration();
    }
    if (charts_.charts.empty()) in_.fail(in_.position(), "the file has no chart");
    for (const auto& [name, value] : defines_) {
      if (!charts_.constants.contains(name))
        throw InputError(fmt::format("trawl: error: -D {}: the charts declare no such constant", name));
    }
    find_dimensions(charts_);
    find_inputs(charts_);
    for (Chart& chart : charts_.charts) find_single_indices(chart);
    return std::move(charts_);
  }

 private:
  void declaration() {
    const bool external = in_.accept_name("external");
    if (in_.accept_name("object")) return parties(external, false);
    if (in_.accept_name("class")) return parties(external, true);
    if (external) in_.expected("'object' or 'class'");
    if (in_.accept_name("const")) return constant();
    if (in_.accept_name("enum")) return enumeration();
    if (in_.accept_name("var")) return variable();
    if (in_.accept_name("message")) return signatures();
    if (in_.accept_name("universal")) return chart(true);
    if (in_.accept_name("existential")) return chart(false);
    in_.expected(
        "'universal', 'existential', 'object', 'class', 'external', 'message', 'var', 'const' or 'enum'");
  }

  template <class Taken>
  std::string new_name(Taken taken) {
    const Position start = in_.position();
    std::string name = in_.name("a name");
    if (taken(name)) in_.fail(start, fmt::format("'{}' is declared already", name));
    return name;
  }
  std::string new_value_name() {
    return new_name([&](const std::string& name) { return name == "Time" || in_.meaning(name); });
  }

  void parties(bool external, bool numbered) {
    do {
      Party party{.external = external, .position = in_.position()};
      party.name =
          new_name([&](const std::string& name) { return place_of(charts_.parties, name) != absent; });
      if (numbered) party.instances = in_.sees("[") ? in_.instances() : Instances::from(0);
      check_count(charts_.parties.size() + 1, max_list_length, "objects and classes", sources_,
                  party.position);
      charts_.parties.push_back(std::move(party));
    } while (in_.accept(","));
  }

  Expression fixed_value(Reader& reader) {
    Expression value = reader.expression();
    if (!value.parts(Expression::Kind::global).empty())
      reader.fail(value.position, "expected a constant here");
    if (value.parts(Expression::Kind::operation).size() > 20)
      reader.fail(value.position, "this constant is too large to compute");
    return value;
  }

  void constant() {
    const std::string name = new_value_name();
    in_.expect("=");
    Expression value = fixed_value(in_);
    if (defines_.contains(name)) {
      Sources option;
      Reader reader(option, option.add("<-D " + name + '>', defines_[name]), charts_);
      value = fixed_value(reader);
      if (!reader.at_end()) reader.expected("the end of the value");
    }
    charts_.constants[name] = std::move(value);
  }

  void enumeration() {
    const std::string name = new_name([&](const std::string& word) { return types_.contains(word); });
    std::vector<std::string> names;
    in_.expect("{");
    do {
      names.push_back(new_value_name());
      charts_.constants[names.back()] = constant_expression(std::ssize(names) - 1);
    } while (in_.accept(","));
    in_.expect("}");
    types_[name] = {Sort::integer, {0, std::ssize(names) - 1}, charts_.enumerations.size()};
    charts_.enumerations.push_back(std::move(names));
  }

  Type type() {
    const std::string word(in_.next_name());
    if (types_.contains(word) && in_.accept(word)) return types_[word];
    if (!word.empty() && !in_.meaning(word))
      in_.expected("a type: int, bool, real, an enumeration or a range");
    const Position start = in_.position();
    const std::int64_t low = in_.integer();
    in_.expect("..");
    const std::int64_t high = in_.integer();
    if (high < low) in_.fail(start, "this range is empty");
    if (low < -max_instance || high > max_instance) in_.fail(start, "a range must lie within -10^18..10^18");
    return {Sort::integer, {low, high}};
  }

  void variable() {
    Global variable{.position = in_.position()};
    variable.name = new_value_name();
    in_.expect(":");
    variable.type = type();
    const Range range = variable.type.range;
    variable.initial = in_.accept("=") ? fixed_value(in_)
                                       : constant_expression(range.contains(0) ? 0 : range.low,
                                                             std::min(variable.type.sort, Sort::integer));
    in_.require(variable.initial, variable.type);
    check_count(charts_.variables.size() + 1, max_list_length, "variables", sources_, variable.position);
    charts_.variables.push_back(std::move(variable));
  }

  void signatures() {
    do {
      std::vector<Type>& types =
          signatures_[new_name([&](const std::string& name) { return signatures_.contains(name); })];
      if (!in_.accept("(") || in_.accept(")")) continue;
      do types.push_back(type());
      while (in_.accept(","));
      in_.expect(")");
    } while (in_.accept(","));
  }

  void chart(bool universal) {
    Chart head{.universal = universal, .position = in_.position()};
    if (charts_.charts.size() == max_charts)
      in_.fail(head.position, fmt::format("a file may have {} charts at most", max_charts));
    head.name = new_name([&](const std::string& name) { return place_of(charts_.charts, name) != absent; });
    Chart chart = parse_chart(in_, charts_, signatures_, std::move(head));
    put_in_order(sources_, chart);
    charts_.charts.push_back(std::move(chart));
  }

  const Sources& sources_;
  Charts charts_;
  Reader in_;
  Signatures signatures_;
  std::map<std::string, std::string> defines_;
  std::map<std::string, Type> types_{{"int", {}}, {"bool", {Sort::boolean}}, {"real", {Sort::rational}}};
};

}  // namespace

Charts parse_charts(const Sources& sources, FileId file, const std::vector<std::string>& defines) {
  return FileParser(sources, file, defines).parse();
}

}  // namespace trawl::lsc
