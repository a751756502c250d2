#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "common/model/model.hpp"

namespace trawl::native {

enum class RestId : std::uint32_t {};

/// What is left of a step: a statement, then the rest after it.
struct Rest {
  StmtId first = none<StmtId>;
  RestId next = none<RestId>;
  /// One of the two ends, which have no statement.
  RestId end = none<RestId>;
  /// It has an outcome from every context.
  bool total = true;
};

struct TooManyRests {};

/// Names each distinct rest once. Code is emitted for each name, so paths that join share their code, and a
/// tail call to a routine that is being run is a jump back.
class Continuations {
 public:
  static constexpr RestId end_of_step{0};
  static constexpr RestId end_of_probe{1};

  Continuations(const Model& model, std::uint32_t most_rests);

  /// Its first statement is never a sequence or a wrapper. Throws `TooManyRests`.
  RestId before(StmtId stmt, RestId next);
  Rest operator[](RestId id) const { return rests_[id]; }

 private:
  [[nodiscard]] bool derive_total(const Stmt& stmt) const;

  const Model& model_;
  std::uint32_t most_rests_;
  std::vector<bool> total_;
  Table<RestId, Rest> rests_;
  std::unordered_map<std::uint64_t, RestId> known_;
};

}  // namespace trawl::native
