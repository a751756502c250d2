#include "coordinator/import/protocol/parser.hpp"

#include <fmt/core.h>

#include <array>

#include "common/source/files.hpp"

namespace trawl::protocol {
namespace {

using Kind = Term::Kind;

/// From the loosest to the tightest.
constexpr std::array<std::pair<std::string_view, Kind>, 4> operators{
    {{"+", Kind::alternative}, {"||", Kind::or_parallel}, {"|", Kind::parallel}, {";", Kind::sequence}}};

class Parser {
 public:
  Parser(const Sources& sources, Excerpt excerpt) : in_(sources, excerpt) {}

  TermPtr whole() {
    TermPtr term = operation(0);
    if (!in_.at_end()) in_.expected("';', '+', '|', '||', '*' or the end of the protocol");
    return term;
  }

 private:
  TermPtr operation(std::size_t level) {
    if (level == operators.size()) return repetition();
    const auto& [symbol, kind] = operators[level];
    Terms parts{operation(level + 1)};
    const Position position = in_.position();
    while (!(kind == Kind::parallel && in_.sees("||")) && in_.accept(symbol))
      parts.push_back(operation(level + 1));
    return parts.size() == 1 ? parts[0] : combine(kind, parts, position);
  }

  TermPtr repetition() {
    TermPtr term = atom();
    const Position star = in_.position();
    if (!in_.sees("*")) return term;
    while (in_.accept("*")) continue;
    return combine(Kind::repeat, {term}, star);
  }

  TermPtr bracketed(std::string_view closer) {
    in_.enter();
    TermPtr inner = operation(0);
    in_.expect(closer);
    in_.leave();
    return inner;
  }

  TermPtr atom() {
    const Position position = in_.position();
    if (in_.accept_name("NULL")) return null_term(position);
    if (in_.accept("(")) return bracketed(")");
    Action action{.emits = in_.accept("!")};
    if (!action.emits && !in_.accept("?")) in_.expected("'!', '?', '(' or NULL");
    action.method = in_.name("the name of an interface");
    if (!in_.accept(".")) in_.expected("'.' and the name of a method");
    action.method += '.' + in_.name("the name of a method");
    action.response = in_.accept("$") || in_.accept("↓");
    const bool single = action.response || in_.accept("^") || in_.accept("↑");
    events_ += single ? 1 : 2;
    if (events_ > max_events) in_.fail(position, fmt::format("more events than the limit of {}", max_events));
    TermPtr event = event_term(std::move(action), position);
    if (single) return event;
    return call_term(event, in_.accept("{") ? bracketed("}") : null_term(position));
  }

  Scanner in_;
  std::uint32_t events_ = 0;
};

}  // namespace

TermPtr parse_protocol(const Sources& sources, Excerpt excerpt) { return Parser(sources, excerpt).whole(); }

TermPtr read_protocol(Sources& sources, const std::string& path, Position from) {
  const FileId file = open_file(sources, path, from);
  return Scanner(sources, {file}).next_name() == "environment" ? parse_assumptions(sources, file)
                                                               : parse_protocol(sources, {file});
}

}  // namespace trawl::protocol
