#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "worker/native/continuations.hpp"
#include "worker/native/expression_compiler.hpp"

namespace trawl::native {

/// Emits the functions of a NativeProgram.
///
/// The code backtracks as Prolog does: a choice calls each alternative together with the rest of the step,
/// and both failure and a finished child return. Guards read the parent where it lies. The first write copies
/// it to the place of the next child, so the usual step costs one copy and a refused one none.
class StepCompiler {
 public:
  StepCompiler(const Model& model, const Layout& layout, x86::Assembler& code, std::uint32_t most_rests);

  Label step_function();
  Label condition_function(ExprId condition);

 private:
  /// Where `state` points.
  enum class Place : std::uint8_t {
    shared,  ///< At a node that other alternatives will read.
    child,   ///< At the next child, which may be written.
  };
  struct Point {
    RestId rest;
    Place place;
  };
  struct Code {
    Label label;
    bool emitted = false;
  };
  using Cases = std::vector<std::pair<std::int64_t, Label>>;
  /// The point that follows in line, if the code does not end here.
  using Next = std::optional<Point>;

  Label enter();
  void leave(NativeStatus status);
  Code& code_at(Point point);
  Label later(Point point);
  void emit_from(Point point);
  Next emit_statement(Point point);
  Next emit_branching(Point point, const Stmt& stmt);
  Next emit_choice(const Stmt& stmt, RestId next);
  Next emit_or_else(Point point, const Stmt& stmt);
  Next emit_probe(StmtId attempt, RestId then, RestId otherwise);
  Next emit_fire(std::uint32_t transition, Point next);
  void emit_selection(const Stmt& stmt, RestId next, Place place);
  void emit_dispatch(const x86::Gpq& value, std::span<const Cases::value_type> cases, const Label& otherwise);
  void emit_end(Point point);
  RestId emit_guards(RestId rest, const Label& refused);
  [[nodiscard]] bool fails(RestId rest) const;
  void make_child(Place place);
  void make_shared(RestId rest);
  void copy_words(const x86::Gpq& to, std::int32_t offset, std::uint32_t count);
  void check_stack();

  const Model& model_;
  const Layout& layout_;
  x86::Assembler& code_;
  Label exit_;
  Label unusual_;
  Label need_room_;
  Label fail_;
  Continuations rests_;
  ExpressionCompiler expressions_;
  std::vector<std::array<Code, 2>> points_;
  std::vector<Point> pending_;
};

}  // namespace trawl::native
