#include <algorithm>
#include <utility>

#include "coordinator/import/c/clang/reader.hpp"

namespace trawl::c {
namespace {

using Kind = Statement::Kind;

constexpr unsigned start_clause = 1;
constexpr unsigned test_clause = 2;
constexpr unsigned step_clause = 4;

/// With blanks in place of strings and characters.
std::string without_literals(std::string text) {
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    if (quote == 0) {
      if (character == '"' || character == '\'') quote = character;
    } else if (character == quote) {
      quote = 0;
    } else {
      text[at] = ' ';
      if (character == '\\') text[++at] = ' ';
    }
  }
  return text;
}

/// For each `for` in the printed function, the clauses that it has.
std::vector<unsigned> clauses_in(const std::string& text) {
  constexpr std::string_view opening = " for (";
  std::vector<unsigned> loops;
  for (std::size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at + 1)) {
    unsigned& clauses = loops.emplace_back();
    unsigned clause = start_clause;
    int depth = 0;
    for (const char character : std::string_view(text).substr(at + opening.size())) {
      depth += (character == '(' || character == '{') - (character == ')' || character == '}');
      if (depth < 0) break;
      if (depth == 0 && character == ';') {
        clause *= 2;
      } else if (character != ' ') {
        clauses |= clause;
      }
    }
  }
  return loops;
}

}  // namespace

StatementId Reader::statement(CXCursor cursor) {
  Statement made{.position = start_of(cursor), .end = end_of(cursor)};
  const Nesting nesting = nest(made.position);
  if (is_expression(cursor)) {
    made.kind = Kind::expression;
    made.expression = expression(cursor);
  } else {
    fill(made, cursor, children(cursor));
  }
  return program_.statements.add(std::move(made));
}

void Reader::fill(Statement& made, CXCursor cursor, const std::vector<CXCursor>& parts) {
  const auto take = [&](Kind kind) {
    made.kind = kind;
    if (kind != Kind::do_loop) made.expression = expression(parts.at(0));
    made.children = {statement(parts.at(kind == Kind::do_loop ? 0 : 1))};
    if (kind == Kind::do_loop) made.expression = expression(parts.at(1));
    made.children.push_back(parts.size() > 2 ? statement(parts[2]) : program_.statements.add({}));
  };
  const auto label = [&](Kind kind) {
    made.kind = kind;
    made.children = {statement(parts.back())};
  };
  switch (cursor.kind) {
    case CXCursor_NullStmt:
    case CXCursor_UnexposedStmt:  // A statement with attributes.
    case CXCursor_CompoundStmt:
      for (const CXCursor part : parts) made.children.push_back(statement(part));
      return;
    case CXCursor_DeclStmt: return fill_declarations(made, parts);
    case CXCursor_IfStmt: return take(Kind::branch);
    case CXCursor_WhileStmt: return take(Kind::loop);
    case CXCursor_DoStmt: return take(Kind::do_loop);
    case CXCursor_SwitchStmt: return take(Kind::selection);
    case CXCursor_ForStmt: return fill_for(made, cursor, parts);
    case CXCursor_CaseStmt:
      made.low = evaluated(parts[0]).value_or(0);
      made.high = evaluated(parts[parts.size() - 2]).value_or(0);
      return label(Kind::case_label);
    case CXCursor_DefaultStmt: return label(Kind::default_label);
    case CXCursor_LabelStmt: made.text = spelling(cursor); return label(Kind::label);
    case CXCursor_GotoStmt:
      made.kind = Kind::jump;
      made.text = spelling(parts.at(0));
      return;
    case CXCursor_BreakStmt: made.kind = Kind::break_out; return;
    case CXCursor_ContinueStmt: made.kind = Kind::go_round; return;
    case CXCursor_ReturnStmt:
      made.kind = Kind::leave;
      if (!parts.empty()) made.expression = expression(parts[0]);
      return;
    case CXCursor_GCCAsmStmt: made.text = "inline assembly"; break;
    case CXCursor_IndirectGotoStmt: made.text = "a computed goto"; break;
    default: made.text = text_of(CLANG(getCursorKindSpelling)(cursor.kind));
  }
  made.kind = Kind::unmodelled;
}

void Reader::fill_declarations(Statement& made, const std::vector<CXCursor>& parts) {
  std::vector<Statement> declared;
  for (const CXCursor part : parts) {
    if (part.kind != CXCursor_VarDecl) continue;
    const ObjectId id = object(part);
    const bool is_automatic = program_[id].storage == Object::Storage::automatic;
    // The initial value of a static variable lies outside any frame.
    const FunctionId function = std::exchange(current_, is_automatic ? current_ : none<FunctionId>);
    define_object(part);
    current_ = function;
    if (!is_automatic) continue;
    declared.push_back({.kind = Kind::declaration,
                        .expression = program_[id].initial,
                        .object = id,
                        .position = declared.empty() ? made.position : program_[id].position,
                        .end = end_of(part)});
    for (const CXCursor attribute : children(part)) {
      if (attribute.kind != CXCursor_UnexposedAttr) continue;
      const std::string text = text_of(CLANG(getCursorPrettyPrinted)(part, nullptr));
      if (text.find("((cleanup(") == std::string::npos) continue;
      declared.back() = {
          .kind = Kind::unmodelled, .text = "the attribute 'cleanup'", .position = made.position};
    }
  }
  if (declared.size() == 1) {
    made = std::move(declared[0]);
    return;
  }
  made.text = ",";
  for (Statement& one : declared) made.children.push_back(program_.statements.add(std::move(one)));
}

// libclang leaves absent clauses out, and macros can hide the semicolons. Clang's own printer shows them.
unsigned Reader::clauses_of(CXCursor loop) {
  if (!clauses_.contains(loop.data[1])) {
    std::vector<const void*> loops;
    const auto note = [](CXCursor cursor, CXCursor /*parent*/, CXClientData data) {
      auto& list = *static_cast<std::vector<const void*>*>(data);
      if (cursor.kind == CXCursor_ForStmt && std::ranges::count(list, cursor.data[1]) == 0) {
        list.push_back(cursor.data[1]);
      }
      return CXChildVisit_Recurse;
    };
    CLANG(visitChildren)(current_cursor_, note, &loops);
    const std::vector<unsigned> printed =
        clauses_in(without_literals(text_of(CLANG(getCursorPrettyPrinted)(current_cursor_, nullptr))));
    if (printed.size() != loops.size())
      sources_.fail(start_of(loop), "cannot tell this loop's clauses apart");
    for (std::size_t i = 0; i < loops.size(); ++i) clauses_[loops[i]] = printed[i];
  }
  return clauses_[loop.data[1]];
}

void Reader::fill_for(Statement& made, CXCursor cursor, const std::vector<CXCursor>& parts) {
  const unsigned all = start_clause | test_clause | step_clause;
  const unsigned clauses = parts.size() == 1 ? 0 : parts.size() == 4 ? all : clauses_of(cursor);
  std::size_t next = 0;
  if ((clauses & start_clause) != 0) made.children.push_back(statement(parts.at(next++)));
  Statement loop{.kind = Kind::loop, .position = made.position, .end = made.end};
  if ((clauses & test_clause) != 0) loop.expression = expression(parts.at(next++));
  const StatementId step =
      (clauses & step_clause) != 0 ? statement(parts.at(next)) : program_.statements.add({});
  loop.children = {statement(parts.back()), step};
  made.children.push_back(program_.statements.add(std::move(loop)));
}

}  // namespace trawl::c
