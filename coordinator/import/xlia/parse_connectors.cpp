#include <utility>

#include "coordinator/import/xlia/parser.hpp"

namespace trawl::xlia {

ConnectorSyntax Parser::connector() {
  ConnectorSyntax result{.name = {.position = peek().position}, .is_route = sees("route")};
  next();
  result.protocol = protocol();
  if (!result.is_route && sees(Token::Kind::word)) result.name.text = next().text;
  const Token& opening = peek();
  if (result.is_route && !sees("{")) {
    ends(result);
    return result;
  }
  expect("{");
  while (!closes(opening)) ends(result);
  return result;
}

Protocol Parser::protocol() {
  Protocol result;
  if (!accept("<")) return result;
  do {
    if (sees({"env", "rdv", "multirdv"})) {
      result.name = next().text;
    } else if (accept({"unicast", "anycast"})) {
      result.cast = "unicast";
    } else if (accept({"multicast", "broadcast"})) {
      result.cast = "multicast";
    } else if (accept_key("buffer") || sees_buffer_kind()) {
      result.buffer = buffer_type();
    } else if (accept("buffer")) {
      expect("<");
      result.buffer = buffer_type();
      close_angle();
    } else if (sees("flow")) {
      refuse("the protocol 'flow'");
    } else {
      expected("a protocol: env, rdv, multirdv, buffer, unicast or multicast");
    }
  } while (accept(","));
  close_angle();
  return result;
}

bool Parser::sees_buffer_kind() const {
  return sees(
      {"fifo", "lifo", "set", "bag", "multiset", "ram", "multififo", "multilifo", "vector", "rvector"});
}

TypePointer Parser::buffer_type() {
  if (sees_buffer_kind()) return std::make_shared<const TypeSyntax>(collection_type(true));
  return std::make_shared<const TypeSyntax>(TypeSyntax{.kind = TypeSyntax::Kind::named,
                                                       .position = peek().position,
                                                       .bounds = {path("the name of a buffer")}});
}

void Parser::ends(ConnectorSyntax& connector) {
  EndSyntax pattern;
  pattern.direction = direction().value_or(Direction::both);
  pattern.protocol = protocol();
  const Token& opening = peek();
  const bool grouped = accept("{");
  do {
    end(pattern, connector);
    expect(";");
  } while (grouped && !closes(opening));
}

// `port`, `*`, `Machine->` before one of these, or a list of them in brackets.
void Parser::end(EndSyntax pattern, ConnectorSyntax& connector) {
  const Nesting nesting = nest();
  pattern.position = peek().position;
  if (accept("[")) {
    do {
      end(pattern, connector);
    } while (accept(","));
    return expect("]");
  }
  if (!accept("*")) {
    Expression named = path("the name of a port");
    if (!pattern.machine && accept("->")) {
      pattern.machine = std::move(named);
      return end(std::move(pattern), connector);
    }
    pattern.port = std::move(named);
  }
  connector.ends.push_back(std::move(pattern));
}

}  // namespace trawl::xlia
