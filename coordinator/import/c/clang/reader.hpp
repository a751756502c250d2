#pragma once

#include <map>
#include <optional>
#include <span>
#include <unordered_map>

#include "common/source/limits.hpp"
#include "coordinator/import/c/clang/libclang.hpp"
#include "coordinator/import/c/syntax.hpp"

namespace trawl::c {

/// The names with external linkage, which all units share.
struct Linkage {
  std::map<std::string, ObjectId> objects;
  std::map<std::string, FunctionId> functions;
};

/// Where Clang's locations are in `Sources`. Code from a macro is where the macro is used.
class Locator {
 public:
  explicit Locator(const Sources& sources);
  [[nodiscard]] Position operator()(CXSourceLocation location) const;

 private:
  std::unordered_map<std::string, FileId> files_;
};

/// Adds one translation unit to a program.
class Reader {
 public:
  Reader(CXTranslationUnit unit, const Sources& sources, Linkage& linkage, Program& program);

  void read();
  /// Reads only the functions that the program lacks, and those that they call.
  void supply();

 private:
  /// Guards the stack, here and in all that walks the tree.
  Nesting nest(Position position) {
    return {depth_, sources_, position, "statements or expressions", max_expanded_nesting};
  }

  /// An aggregate that an initialiser list is filling.
  struct Level {
    TypeId type;
    std::uint64_t offset = 0;
    std::uint64_t next = 0;
  };

  // reader.cpp
  [[nodiscard]] Position start_of(CXCursor cursor) const;
  [[nodiscard]] Position end_of(CXCursor cursor) const;
  TypeId type(CXType given);
  TypeId type_of(CXCursor cursor) { return type(CLANG(getCursorType)(cursor)); }
  TypeId decayed(TypeId id);
  Type described(CXType canonical);
  std::vector<Field> fields(CXType record);
  ObjectId object(CXCursor declaration);
  ObjectId literal_object(std::string name, TypeId type, bool is_automatic, Position position);
  void define_object(CXCursor declaration);
  FunctionId function(CXCursor declaration);
  void define_function(CXCursor definition);
  void define_wanted();
  void refuse_hooks(CXCursor function) const;
  void note_constants(CXCursor declaration);

  // read_expressions.cpp
  ExpressionId expression(CXCursor cursor);
  ExpressionId add(Expression expression);
  void fill(Expression& made, CXCursor cursor, const std::vector<CXCursor>& parts);
  void fill_reference(Expression& made, CXCursor cursor);
  void fill_unary(Expression& made, CXCursor cursor, CXCursor operand);
  void fill_member(Expression& made, CXCursor cursor, CXCursor base);
  void fill_string(Expression& made, CXCursor cursor);
  void fill_block(Expression& made, CXCursor body);
  void fill_unexposed(Expression& made, CXCursor cursor, const std::vector<CXCursor>& parts);
  static std::optional<std::int64_t> evaluated(CXCursor cursor);
  /// The numbers of the fields that lead to `name`, through anonymous members.
  [[nodiscard]] std::vector<std::size_t> path_to(TypeId record, const std::string& name) const;

  // read_initialisers.cpp
  ExpressionId initialiser(CXCursor cursor, TypeId type);
  void fill_list(Expression& list, CXCursor cursor, const Field& whole);
  bool designate(std::span<const CXCursor> designators, std::vector<Level>& levels);
  void place(Expression& list, CXCursor value, std::vector<Level>& levels);
  [[nodiscard]] std::optional<Field> next_part(Level& level) const;
  [[nodiscard]] bool names_a_range(CXCursor designated, CXCursor value) const;

  // read_statements.cpp
  StatementId statement(CXCursor cursor);
  void fill(Statement& made, CXCursor cursor, const std::vector<CXCursor>& parts);
  void fill_declarations(Statement& made, const std::vector<CXCursor>& parts);
  void fill_for(Statement& made, CXCursor cursor, const std::vector<CXCursor>& parts);
  unsigned clauses_of(CXCursor loop);

  CXTranslationUnit unit_;
  const Sources& sources_;
  Locator locate_;
  Linkage& linkage_;
  Program& program_;

  /// By Clang's own addresses.
  std::unordered_map<const void*, TypeId> types_;
  std::unordered_map<const void*, ObjectId> objects_;
  std::unordered_map<const void*, FunctionId> functions_;
  /// Which clauses each `for` has, a bit for each.
  std::unordered_map<const void*, unsigned> clauses_;
  std::vector<CXCursor> wanted_;
  FunctionId current_ = none<FunctionId>;
  CXCursor current_cursor_{};
  bool supplying_ = false;
  std::uint32_t depth_ = 0;
};

}  // namespace trawl::c
