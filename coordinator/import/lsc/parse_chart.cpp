#include <fmt/format.h>

#include <array>
#include <numeric>

#include "coordinator/import/lsc/parser.hpp"

namespace trawl::lsc {
namespace {

using Kind = Element::Kind;

constexpr std::size_t max_elements = 5000;
constexpr std::size_t max_lifelines = 200;
constexpr std::size_t max_indices = 8;

/// Thrown where a name that was taken for a variable turns out to number a lifeline.
struct LateIndex {
  std::string name;
};

class ChartParser {
 public:
  ChartParser(Reader& reader, Charts& charts, Signatures& signatures, Chart head)
      : in_(reader), charts_(charts), signatures_(signatures), chart_(std::move(head)) {}

  Chart parse() {
    in_.look_into(&chart_);
    in_.expect("{");
    if (in_.accept_name("prechart")) {
      top_block(Block::Kind::prechart);
      chart_.main = chart_.elements.size();
      if (in_.next_name() != "main") in_.expected("'main'");
    } else if (chart_.universal) {
      in_.expected("'prechart', which says when a universal chart applies");
    }
    if (in_.accept_name("main")) {
      top_block(Block::Kind::main);
      in_.expect("}");
    } else {
      body({.kind = Block::Kind::main});
    }
    in_.look_into(nullptr);
    assign_lifelines();
    return std::move(chart_);
  }

 private:
  void top_block(Block::Kind kind) {
    in_.expect("{");
    body({.kind = kind});
  }

  /// Reads up to the closing brace, or one statement if it is not `braced`. `closing` comes before the join.
  std::size_t body(Block block, std::optional<Element> closing = {}, bool braced = true) {
    in_.enter();
    block.parent = block_;
    block.first = chart_.elements.size();
    block_ = chart_.blocks.size();
    chart_.blocks.push_back(std::move(block));
    if (!braced) statement();
    while (braced && !in_.sees("}")) {
      if (!in_.accept(";")) statement();
    }
    if (closing) add(std::move(*closing));
    const std::size_t id = block_;
    chart_.blocks[id].last = add({.kind = Kind::join, .position = in_.position()});
    chart_.blocks[id].after = chart_.elements.size();
    pair_halves();
    if (braced) in_.expect("}");
    block_ = chart_.blocks[id].parent;
    in_.leave();
    return id;
  }

  std::size_t add(Element element) {
    if (chart_.elements.size() == max_elements)
      in_.fail(element.position, fmt::format("a chart may have {} events at most", max_elements));
    element.block = block_;
    element.next = chart_.elements.size() + 1;
    chart_.elements.push_back(std::move(element));
    return chart_.elements.size() - 1;
  }

  /// Takes `word` unless it is used as the name of a lifeline or a variable.
  bool keyword(std::string_view word) {
    Reader ahead = in_;
    if (!ahead.accept_name(word)) return false;
    return std::ranges::none_of(std::array{"->", "-->", "=>", "[", ":="},
                                [&](const char* symbol) { return ahead.sees(symbol); }) &&
           in_.accept(word);
  }

  void statement() {
    const Position start = in_.position();
    if (in_.next_name().empty()) in_.expected("an event or '}'");
    if (keyword("if")) return alternatives(start);
    if (keyword("while")) return repeat(in_.condition(), "while ", start);
    if (keyword("loop")) return counted_loop(start);
    if (Reader ahead = in_; ahead.accept(ahead.next_name()) && ahead.sees(":=")) return assignment(start);

    std::optional<bool> hot;
    if (keyword("hot")) {
      if (!demanded()) in_.fail(start, "only the main chart of a universal chart can be hot");
      hot = true;
    } else if (keyword("cold")) {
      hot = false;
    }
    if (keyword("condition")) {
      Element element{.kind = Kind::condition, .hot = hot.value_or(demanded()), .value = in_.condition()};
      element.text = element.value.text;
      element.position = start;
      element.lifelines = anchors();
      add(std::move(element));
    } else if (keyword("forbid")) {
      const Arrow forbidden = arrow();
      chart_.prohibitions.push_back({forbidden, hot.value_or(demanded()), block_, text_of(forbidden), start});
    } else {
      message(hot, start);
    }
  }

  [[nodiscard]] bool demanded() const { return chart_.universal && chart_.main > 0; }

  /// Empty stands for all the lifelines of the block.
  std::vector<std::size_t> anchors() {
    std::set<std::size_t> lifelines;
    if (keyword("on")) {
      do lifelines.insert(lifeline());
      while (in_.accept(","));
    }
    return {lifelines.begin(), lifelines.end()};
  }

  void assignment(Position start) {
    const std::string name = in_.name("a variable");
    in_.expect(":=");
    Element element{.kind = Kind::assignment, .value = in_.expression(), .position = start};
    element.target = in_.meaning(name) ? *in_.meaning(name) : new_local(name, {element.value.sort});
    if (element.target.kind == Expression::Kind::global) {
      in_.require(element.value, charts_.variables[element.target.id].type);
    } else if (element.target.kind == Expression::Kind::local) {
      in_.require(element.value, element.target.sort);
    } else {
      in_.fail(start, fmt::format("'{}' is not a variable", name));
    }
    element.text = name + " := " + element.value.text;
    element.lifelines = anchors();
    add(std::move(element));
  }

  Expression new_local(const std::string& name, const Type& type) {
    chart_.locals.push_back({name, type});
    return {.kind = Expression::Kind::local, .sort = type.sort, .id = chart_.locals.size() - 1, .text = name};
  }

  std::size_t test(Expression value, const std::string& text, std::vector<std::size_t> on, Position start) {
    in_.expect("{");
    return add({.kind = Kind::test,
                .lifelines = std::move(on),
                .value = std::move(value),
                .text = text,
                .position = start});
  }

  void alternatives(Position start) {
    const Expression value = in_.condition();
    const std::size_t head = test(value, "if " + value.text, anchors(), start);
    const std::size_t then = body({.kind = Block::Kind::then, .test = head});
    chart_.elements[head].otherwise = chart_.elements.size();
    if (!keyword("else")) return;
    const bool braced = in_.next_name() != "if";
    if (braced) in_.expect("{");
    body({.kind = Block::Kind::otherwise, .test = head}, {}, braced);
    chart_.blocks[then].after = chart_.elements[chart_.blocks[then].last].next = chart_.elements.size();
  }

  void repeat(const Expression& value, const std::string& word, Position start) {
    close_loop(test(value, word + value.text, anchors(), start), {});
  }

  void close_loop(std::size_t head, std::optional<Element> closing) {
    const std::size_t block = body({.kind = Block::Kind::loop, .test = head}, std::move(closing));
    chart_.elements[chart_.blocks[block].last].next = head;
    chart_.elements[head].otherwise = chart_.elements.size();
  }

  void counted_loop(Position start) {
    if (in_.sees("{") || in_.next_name() == "on")
      return repeat(constant_expression(1, Sort::boolean), "loop", start);
    const Expression rounds = in_.expression();
    in_.require(rounds, Sort::integer);
    const std::vector<std::size_t> on = anchors();
    const Expression left = new_local("(rounds)", {});
    Element count{
        .kind = Kind::assignment, .lifelines = on, .value = rounds, .target = left, .position = start};
    add(count);
    count.value = in_.operation("-", left, constant_expression(1));
    close_loop(test(in_.operation(">", left, constant_expression(0)), "loop " + rounds.text, on, start),
               count);
  }

  void message(std::optional<bool> hot, Position start) {
    const bool sends = !keyword("receive");
    const bool receives = !sends || !keyword("send");
    const Arrow drawn = arrow();
    const Message& message = charts_.messages[drawn.message];
    Element element{.hot = hot.value_or(demanded() && !charts_.parties[message.sender].external),
                    .lifelines = {drawn.from},
                    .arrow = drawn,
                    .text = text_of(drawn),
                    .position = start};
    if (message.synchronous) {
      if (sends != receives) in_.fail(start, "a synchronous message is one event, and has no halves");
      if (drawn.to != drawn.from) element.lifelines.push_back(drawn.to);
      add(std::move(element));
      return;
    }
    element.phase = Phase::send;
    if (sends) add(element);
    element.phase = Phase::receive;
    element.lifelines = {drawn.to};
    element.hot = sends ? drawn.hot && demanded() : hot.value_or(drawn.hot && element.hot);
    if (receives) add(element);
    if (sends && receives) link(chart_.elements.size() - 2, chart_.elements.size() - 1);
  }

  void link(std::size_t send, std::size_t receive) {
    chart_.elements[send].partner = receive;
    chart_.elements[receive].partner = send;
  }

  /// Gives each lone send of the block the first lone receive that is written alike.
  void pair_halves() {
    std::vector<std::size_t> lone;
    for (std::size_t id = chart_.blocks[block_].first; id < chart_.elements.size(); ++id) {
      const Element& half = chart_.elements[id];
      if (half.phase == Phase::both || half.partner != absent) continue;
      const auto other = std::ranges::find_if(lone, [&](std::size_t earlier) {
        return chart_.elements[earlier].phase != half.phase && chart_.elements[earlier].text == half.text;
      });
      if (other == lone.end()) {
        lone.push_back(id);
      } else {
        link(*other, id);
        lone.erase(other);
      }
    }
    if (lone.empty()) return;
    const Element& half = chart_.elements[lone[0]];
    in_.fail(half.position, fmt::format("its block has no '{} {}'",
                                        half.phase == Phase::send ? "receive" : "send", half.text));
  }

  [[nodiscard]] std::string text_of(const Arrow& arrow) const {
    const char* symbol = charts_.messages[arrow.message].synchronous ? "=>" : arrow.hot ? "->" : "-->";
    return fmt::format("{} {} {}: {}", chart_.lifelines[arrow.from].name, symbol,
                       chart_.lifelines[arrow.to].name, arrow.label);
  }

  Arrow arrow() {
    Message message{.position = in_.position()};
    Arrow arrow{.from = lifeline()};
    message.synchronous = in_.accept("=>");
    arrow.hot = message.synchronous || !in_.accept("-->");
    if (!message.synchronous && arrow.hot && !in_.accept("->")) in_.expected("'->', '-->' or '=>'");
    arrow.to = lifeline();
    in_.expect(":");
    arrow.label = message.name = in_.name("the name of a message");
    arguments(arrow, message);
    message.sender = chart_.lifelines[arrow.from].party;
    message.receiver = chart_.lifelines[arrow.to].party;
    const auto known = std::ranges::find_if(charts_.messages, [&](const Message& other) {
      return other.name == message.name && other.sender == message.sender &&
             other.receiver == message.receiver;
    });
    arrow.message = known - charts_.messages.begin();
    if (known == charts_.messages.end()) {
      charts_.messages.push_back(std::move(message));
    } else if (known->synchronous != message.synchronous) {
      in_.fail(message.position, fmt::format("this message is {}synchronous on line {}",
                                             known->synchronous ? "" : "a", known->position.line));
    }
    return arrow;
  }

  /// The first use of a message that is not declared gives its types.
  void arguments(Arrow& arrow, Message& message) {
    const auto [signature, is_new] = signatures_.try_emplace(message.name);
    std::vector<Type>& types = signature->second;
    std::vector<std::string> texts;
    if (in_.accept("(") && !in_.accept(")")) {
      do {
        const bool typed = texts.size() < types.size();
        Expression value = argument(typed ? types[texts.size()] : Type{});
        if (is_new) types.push_back({value.sort});
        if (typed) in_.require(value, types[texts.size()]);
        texts.push_back(value.text);
        arrow.arguments.push_back(std::move(value));
      } while (in_.accept(","));
      in_.expect(")");
      arrow.label += fmt::format("({})", fmt::join(texts, ", "));
    }
    if (texts.size() != types.size()) {
      in_.fail(message.position, fmt::format("'{}' has {} arguments here, and {} before", message.name,
                                             texts.size(), types.size()));
    }
    message.parameters = types;
  }

  Expression argument(const Type& type) {
    const std::string word(in_.next_name());
    if (!in_.sees_lone_name() || in_.meaning(word)) return in_.expression();
    Expression value = word == "_"
                           ? Expression{.kind = Expression::Kind::anything, .sort = type.sort, .text = word}
                           : new_local(word, type);
    value.position = in_.position();
    in_.accept(word);
    return value;
  }

  std::size_t lifeline() {
    const Position start = in_.position();
    Lifeline line{in_.party()};
    const Party& party = charts_.parties[line.party];
    line.name = party.name;
    if (party.instances.empty() == in_.sees("[")) {
      in_.fail(start, party.instances.empty()
                          ? fmt::format("'{}' is an object, and has no instances", party.name)
                          : fmt::format("'{0}' is a class: write {0}[i]", party.name));
    }
    if (in_.accept("[")) {
      line.instance = instance_of(party);
      in_.expect("]");
      const auto [index, number] = line.instance;
      line.name += '[' + (index == absent ? std::to_string(number) : chart_.indices[index].name) + ']';
    }
    if (const std::size_t known = place_of(chart_.lifelines, line.name); known != absent) return known;
    if (chart_.lifelines.size() == max_lifelines)
      in_.fail(start, fmt::format("a chart may have {} lifelines at most", max_lifelines));
    chart_.lifelines.push_back(std::move(line));
    return chart_.lifelines.size() - 1;
  }

  Instance instance_of(const Party& party) {
    const Position start = in_.position();
    const std::string word(in_.next_name());
    const std::optional<Expression> meaning = in_.meaning(word);
    if (meaning && meaning->kind == Expression::Kind::local) throw LateIndex{word};
    if (word.empty() || (meaning && meaning->kind != Expression::Kind::index)) {
      const std::int64_t number = in_.instance();
      if (!party.instances.contains(number))
        in_.fail(start, fmt::format("there is no {}[{}]", party.name, number));
      return {absent, number};
    }
    in_.accept(word);
    if (!meaning) chart_.indices.push_back({word, Instances::from(0)});
    if (chart_.indices.size() > max_indices)
      in_.fail(start, fmt::format("a chart may have {} indices at most", max_indices));
    const std::size_t id = place_of(chart_.indices, word);
    Instances& domain = chart_.indices[id].domain;
    domain = domain & party.instances;
    if (domain.empty()) in_.fail(start, fmt::format("the classes that '{}' numbers share no instance", word));
    return {id};
  }

  void assign_lifelines() {
    std::vector<std::size_t> all(chart_.lifelines.size());
    std::iota(all.begin(), all.end(), 0);
    for (Block& block : chart_.blocks) {
      if (block.test == absent) {
        block.lifelines = all;
      } else {
        const std::vector<std::size_t>& named = chart_.elements[block.test].lifelines;
        block.lifelines = named.empty() ? chart_.blocks[block.parent].lifelines : named;
      }
    }
    for (Element& element : chart_.elements) {
      const std::vector<std::size_t>& around = chart_.blocks[element.block].lifelines;
      if (element.lifelines.empty()) element.lifelines = around;
      for (const std::size_t line : element.lifelines) {
        if (std::ranges::count(around, line) > 0) continue;
        in_.fail(element.position, fmt::format("'{}' is not among the lifelines that its subchart is on",
                                               chart_.lifelines[line].name));
      }
    }
  }

  Reader& in_;
  Charts& charts_;
  Signatures& signatures_;
  Chart chart_;
  std::size_t block_ = absent;
};

}  // namespace

Chart parse_chart(Reader& reader, Charts& charts, Signatures& signatures, Chart head) {
  for (const Reader start = reader;; reader = start) {
    try {
      return ChartParser(reader, charts, signatures, head).parse();
    } catch (const LateIndex& late) {
      head.indices.push_back({late.name, Instances::from(0)});
      if (head.indices.size() > max_indices) reader.fail(head.position, "this chart has too many indices");
    }
  }
}

}  // namespace trawl::lsc
