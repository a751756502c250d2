#pragma once

#include <cstdint>
#include <vector>

#include "common/model/ids.hpp"

namespace trawl {

/// Running a statement on a context gives a list of outcomes. An empty list is failure, and a path that
/// fails leaves nothing behind: no write, no fired transition, no event, no failed `check`.
///
/// A fault (the statement, or an index or divisor that is wrong) is an outcome that ends its path at once:
/// it is reported and has no successor, but the statements around it have not failed.
enum class StmtKind : std::uint8_t {
  sequence,  ///< Each child from each outcome of the one before. With no children: skip.
  choice,    ///< The outcomes of each child in order, each run from the start. With no children: failure.
  assume,    ///< Fails unless `exprs[0]` can hold, and adds it to the path condition.
  assign,  ///< Variable `id`, at index `exprs[1]` if present, takes `exprs[0]`. A bad index faults at `site`.
  fresh,   ///< Variable `id`, at index `exprs[0]` if present, takes a new unknown within its range.
  elapse,  ///< Adds `exprs[0]` to every cell of every variable whose role is `clock`.
  check,   ///< Reports `site` where `exprs[0]` can be false, then goes on as skip, with no split.
  fault,   ///< Reports `site` and ends the path.
  branch,  ///< `children[0]` where `exprs[0]` holds and `children[1]` where it does not.
  select,  ///< `children[i]` where `exprs[0]` equals `keys[i]`, else the last child. Keys ascend.
  or_else,  ///< `children[0]`; `children[1]` only if that has no outcome for any values.
  prefer,   ///< `children[0]`, and `children[1]` under the negated condition of each of its outcomes.
            ///< Unknowns that the first child made stay free in that negation; `id` 1 quantifies them.
  probe,    ///< Tries `children[0]` to no effect: `children[1]` if it has an outcome, else `children[2]`.
  call,     ///< The body of routine `id`. Only tail calls may recurse; that is how loops are written.
  run,      ///< The `moves` of the location where machine `id` is.
  stop,     ///< An outcome of the whole step, at once: nothing after it runs.
  fire,     ///< Notes that transition `id` is taken, for coverage and traces.
  observe,  ///< Notes event `id` with the values of `exprs`. It reads nothing that matters and cannot fault.
  pass_accepting,  ///< Notes an accepting location crossed inside the step. A skip until a product uses it.

  /// Runs `children[0]`, which must be exactly one blocking operation on the first-in first-out queue
  /// numbered `exprs[0]`. The promise to reductions: an append and a take commute, operations on different
  /// queues commute, and while `exprs[1]` holds (there is room; there is a message) no operation of the
  /// other kind changes whether this one can run. That covers variables whose role is `queue` only.
  append,
  take,

  /// Every child runs from the start, and each combination of outcomes is merged: conditions are joined and
  /// each side's changes taken. Different changes to one cell drop the combination; scratch cells never
  /// clash. With `id` 0 it fails if a child fails. With `id` 1 failed children are left out, unless all fail.
  together,

  /// Like `choice` (`id` 0), or like `together` with `id` 1 (`id` 1), and it also matches the paths of
  /// different children that wait at an `offer` or `accept`. Matched paths each go on with their own copy of
  /// the context, may meet again or draw in further children, and are merged as in `together` when all have
  /// finished. A wait that is not matched here passes to the enclosing `meet`, or vanishes. To `prefer`,
  /// `or_else` and `probe`, a waiting path is not an outcome.
  meet,
  offer,   ///< Waits to hand the values of `exprs` over link `id`.
  accept,  ///< Waits on link `id`, and stores the values in the scalar variables whose ids are `keys`.
};

/// Statements may be shared. Children always have lower ids than their parent.
struct Stmt {
  StmtKind kind = StmtKind::sequence;
  std::uint32_t id = 0;
  SiteId site = none<SiteId>;
  std::vector<ExprId> exprs;
  std::vector<StmtId> children;
  std::vector<std::int64_t> keys;
};

}  // namespace trawl
