#include <fmt/core.h>

#include <charconv>
#include <map>

#include "coordinator/import/protocol/parser.hpp"

namespace trawl::protocol {
namespace {

using Kind = Term::Kind;

constexpr std::uint32_t max_copies = 1000;

class AssumptionParser {
 public:
  AssumptionParser(const Sources& sources, FileId file) : in_(sources, {file}) {}

  TermPtr whole() {
    keyword("environment");
    in_.expect("{");
    if (in_.accept_name("instantiations")) instantiations();
    if (in_.next_name() == "ltl" || in_.next_name() == "LTL") {
      in_.fail(in_.position(), "LTL assumptions are not supported; write regular assumptions");
    }
    const Position position = in_.position();
    keyword("regular");
    keyword("assumptions");
    in_.expect("{");
    Terms threads;
    while (!in_.accept("}")) {
      const std::uint32_t count = copies().value_or(1);
      in_.name("the name of a thread, or '}'");
      in_.expect(":");
      threads.insert(threads.end(), count, choice());
    }
    in_.expect("}");
    if (!in_.at_end()) in_.expected("the end of the file");
    return bounded(Kind::parallel, threads, position);
  }

 private:
  void keyword(std::string_view word) {
    if (!in_.accept_name(word)) in_.expected(fmt::format("'{}'", word));
  }

  std::optional<std::uint32_t> copies() {
    const std::optional<Literal> number = in_.literal();
    if (!number) return std::nullopt;
    const std::string& digits = number->spelling;
    std::uint32_t count = max_copies + 1;
    std::from_chars(digits.data(), digits.data() + digits.size(), count);
    if (number->sort != Sort::integer || count > max_copies) {
      in_.fail(number->position, fmt::format("a count must be from 0 to {}", max_copies));
    }
    return count;
  }

  // `1 Database db;` names an object, which stands for the interface `db`. `int x = 5;` names a constant.
  void instantiations() {
    in_.expect("{");
    while (!in_.accept("}")) {
      const Position position = in_.position();
      if (copies().value_or(1) != 1) in_.fail(position, "each name must stand for one object");
      do in_.name("a type, or '}'");
      while (in_.accept("."));
      const std::string name = in_.name("a name");
      if (in_.accept("=")) constants_[name] = argument();
      in_.expect(";");
    }
  }

  TermPtr bounded(Kind kind, const Terms& parts, Position position) {
    std::uint64_t size = 0;
    for (const TermPtr& part : parts) size += part->size;
    if (size > max_events) in_.fail(position, fmt::format("more events than the limit of {}", max_events));
    return combine(kind, parts, position);
  }

  TermPtr choice() {
    Terms parts{sequence()};
    const Position position = in_.position();
    while (in_.accept("|")) parts.push_back(sequence());
    return bounded(Kind::alternative, parts, position);
  }

  TermPtr sequence() {
    Terms parts{repetition()};
    const Position position = in_.position();
    while (in_.accept(";") && !ends_thread()) parts.push_back(repetition());
    return bounded(Kind::sequence, parts, position);
  }

  /// A semicolon may also close a thread.
  [[nodiscard]] bool ends_thread() const {
    Scanner ahead = in_;
    if (ahead.sees("}") || ahead.literal()) return true;
    return !ahead.next_name().empty() && ahead.accept(ahead.next_name()) && ahead.sees(":");
  }

  TermPtr repetition() {
    TermPtr term = atom();
    const Position position = in_.position();
    if (in_.accept("*")) return combine(Kind::repeat, {term}, position);
    if (in_.accept("+"))
      return bounded(Kind::sequence, {term, combine(Kind::repeat, {term}, position)}, position);
    if (in_.accept("?")) return combine(Kind::alternative, {null_term(position), term}, position);
    if (!in_.accept("^")) return term;
    const auto count = copies();
    if (!count) in_.expected("a count");
    return bounded(Kind::sequence, Terms(*count, term), position);
  }

  TermPtr atom() {
    const Position position = in_.position();
    if (in_.accept("(")) {
      if (in_.accept(")")) return null_term(position);
      in_.enter();
      TermPtr inner = choice();
      in_.expect(")");
      in_.leave();
      return inner;
    }
    std::string method = in_.name("a call such as db.get()");
    in_.expect(".");
    method += '.' + in_.name("the name of a method");
    in_.expect("(");
    std::vector<Literal> arguments;
    while (!in_.accept(")")) {
      if (!arguments.empty() && !in_.accept(",")) in_.expected("',' or ')'");
      arguments.push_back(argument());
    }
    return call_term(event_term({.method = method, .emits = true}, position, std::move(arguments)),
                     null_term(position));
  }

  Literal argument() {
    if (auto literal = in_.literal()) return *literal;
    const Position position = in_.position();
    const std::string name = in_.name("a constant");
    if (!constants_.contains(name))
      in_.fail(position, fmt::format("'{}' has no value under 'instantiations'", name));
    return constants_[name];
  }

  Scanner in_;
  std::map<std::string, Literal> constants_;
};

}  // namespace

TermPtr parse_assumptions(const Sources& sources, FileId file) {
  return AssumptionParser(sources, file).whole();
}

}  // namespace trawl::protocol
