#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "common/node/layout.hpp"
#include "worker/native/frame.hpp"

namespace trawl {

/// A concrete model as x86-64 code, made in memory. It uses only the base instruction set, and each worker
/// makes its own, so nothing is cached or sent and no compiler is needed.
struct NativeCode {
  NativeFunction step = nullptr;
  /// Null if deadlocks are not reported, or if every one is.
  NativeFunction valid_end = nullptr;
  Table<PredicateId, NativeFunction> predicates;
  std::shared_ptr<void> memory;
};

/// The code of a model, for all threads. Most models have it at once, in milliseconds. A large one may have
/// few states, and so gets it only when interpreting has taken about as long as compiling will.
class NativeProgram {
 public:
  /// Empty on other processors, in a build without AsmJit, and for models that need the evaluator. `model`
  /// must outlive it.
  static std::shared_ptr<const NativeProgram> compile(const Model& model);

  NativeProgram(const Model& model, Layout layout);

  /// Null while the caller should go on interpreting, as it has for `interpreted_seconds`.
  [[nodiscard]] const NativeCode* code(double interpreted_seconds) const;

  const Layout layout;

 private:
  void attempt() const;

  const Model& model_;
  mutable std::mutex mutex_;
  /// The most rests that the next attempt may make; 0 if there will be none.
  mutable std::uint32_t allowance_;
  mutable std::optional<NativeCode> code_;
};

}  // namespace trawl
