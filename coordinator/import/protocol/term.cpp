#include "coordinator/import/protocol/term.hpp"

#include <algorithm>

namespace trawl::protocol {
namespace {

using Kind = Term::Kind;

TermPtr with_facts(Term term) {
  const auto nullable = [](const TermPtr& part) { return part->nullable; };
  const bool needs_one = term.kind == Kind::alternative || term.kind == Kind::or_parallel;
  term.nullable = term.kind == Kind::repeat || (needs_one ? std::ranges::any_of(term.parts, nullable)
                                                          : std::ranges::all_of(term.parts, nullable));
  bool at_start = true;
  for (const TermPtr& part : term.parts) {
    if (at_start) term.first.insert(part->first.begin(), part->first.end());
    at_start &= part->nullable || !term.is_sequence();
    term.alphabet.insert(part->alphabet.begin(), part->alphabet.end());
    term.size = std::min(term.size + part->size, max_events + 1);
  }
  return std::make_shared<const Term>(std::move(term));
}

void collect_events(const TermPtr& term, Terms& events) {
  if (term->kind == Kind::event) events.push_back(term);
  for (const TermPtr& part : term->parts) collect_events(part, events);
}

std::string operand_text(const Term& term) {
  return term.kind <= Kind::call || term.kind == Kind::repeat ? text_of(term) : '(' + text_of(term) + ')';
}

}  // namespace

bool intersect(const Actions& first, const Actions& second) {
  if (first.size() > second.size()) return intersect(second, first);
  return std::ranges::any_of(first, [&](const Action& action) { return second.contains(action); });
}

bool has_direction(const Actions& actions, bool emits) {
  return std::ranges::find(actions, emits, &Action::emits) != actions.end();
}

Actions united(Actions first, const Actions& second) {
  first.insert(second.begin(), second.end());
  return first;
}

TermPtr null_term(Position position) { return with_facts({.position = position}); }

TermPtr event_term(Action action, Position position, std::vector<Literal> arguments) {
  Term term{.kind = Kind::event,
            .position = position,
            .arguments = std::move(arguments),
            .nullable = false,
            .size = 1};
  term.first = term.alphabet = {action};
  term.action = std::move(action);
  return std::make_shared<const Term>(std::move(term));
}

TermPtr call_term(const TermPtr& request, TermPtr body) {
  const TermPtr response =
      event_term({request->action.method, true, !request->action.emits}, request->position);
  return with_facts(
      {.kind = Kind::call, .parts = {request, std::move(body), response}, .position = request->position});
}

TermPtr combine(Kind kind, const Terms& parts, Position position) {
  if (kind == Kind::call) return call_term(parts[0], parts[1]);
  Terms flat;
  for (const TermPtr& part : parts) {
    if (part->kind == kind) {
      flat.insert(flat.end(), part->parts.begin(), part->parts.end());
    } else if (part->kind != Kind::null || kind == Kind::alternative || kind == Kind::or_parallel) {
      flat.push_back(part);
    }
  }
  if (flat.empty()) return null_term(position);
  if (flat.size() == 1 && kind != Kind::repeat) return flat[0];
  return with_facts({.kind = kind, .parts = std::move(flat), .position = position});
}

TermPtr inverted(const TermPtr& term) {
  if (term->kind == Kind::event) return event_term(term->action.inverse(), term->position, term->arguments);
  Terms parts;
  for (const TermPtr& part : term->parts) parts.push_back(inverted(part));
  return combine(term->kind, parts, term->position);
}

Terms events_of(const TermPtr& term) {
  Terms events;
  collect_events(term, events);
  return events;
}

std::string text_of(const Term& term) {
  const char* separator = " ; ";
  switch (term.kind) {
    case Kind::null: return "NULL";
    case Kind::event: return term.action.text();
    case Kind::repeat: return operand_text(*term.parts[0]) + '*';
    case Kind::call: {
      std::string text = term.parts[0]->action.text();
      text.pop_back();
      return term.is_plain_call() ? text : text + '{' + text_of(*term.parts[1]) + '}';
    }
    case Kind::alternative: separator = " + "; break;
    case Kind::parallel: separator = " | "; break;
    case Kind::or_parallel: separator = " || "; break;
    case Kind::sequence: break;
  }
  std::string text;
  for (const TermPtr& part : term.parts) text += (text.empty() ? "" : separator) + operand_text(*part);
  return text;
}

}  // namespace trawl::protocol
