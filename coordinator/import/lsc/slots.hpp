#pragma once

#include <functional>

#include "common/model/builder.hpp"

namespace trawl::lsc {

/// A bag of records in the model's state, such as the live copies of a chart. Statements work on the record
/// at a cursor, so their size does not depend on the room. A free slot is all zeros.
class Slots {
 public:
  /// `full` runs when a record is added and there is no room; it must not go on.
  Slots(Builder& builder, std::string name, std::uint32_t room, StmtId full);

  /// All fields are added before the first statement is made.
  VarId field(const std::string& name, Sort sort, Range range = {});

  ExprId get(VarId field) { return b_.load(field, b_.load(cursor_)); }
  StmtId put(VarId field, ExprId value) { return b_.assign(field, b_.load(cursor_), value); }
  /// Whether `field` is at least `least`, which is positive, in some record.
  ExprId some(VarId field, std::int64_t least = 1);
  ExprId some() { return some(used_); }
  /// Moves the cursor to a new record.
  StmtId add();
  StmtId remove();

  /// Where the body of a sweep goes on. It must end with one of them, or else the sweep ends.
  struct Turns {
    StmtId next;
    StmtId again;
    StmtId restart;
  };
  /// Visits the records in turn.
  StmtId sweep(const std::function<StmtId(const Turns&)>& body);
  StmtId each(StmtId body);
  /// The outcomes of `body` for each record.
  StmtId any(StmtId body);

  /// If the set in `field` lies partly in `set`, makes two records of it and restarts; else runs `otherwise`.
  StmtId split(VarId field, ExprId set, const Turns& turns, StmtId otherwise);
  /// Puts the records first and in the order of `keys`, so that equal bags are equal states.
  StmtId sort(const std::vector<VarId>& keys);

 private:
  VarId scratch(const std::string& name, Sort sort, Range range);
  StmtId copy(ExprId from, ExprId to);

  Builder& b_;
  std::string name_;
  std::uint32_t room_;
  StmtId full_;
  VarId cursor_;
  VarId origin_;
  std::vector<VarId> fields_;
  VarId used_;
  RoutineId add_ = none<RoutineId>;
};

}  // namespace trawl::lsc
