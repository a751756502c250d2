#pragma once

#include <cstdint>

#include "common/node/node.hpp"

namespace trawl {

/// What generated code and its caller share for one call.
struct NativeFrame {
  const Word* parent;
  Word label;
  /// Where the next child's label goes. The code moves it on.
  Word* out;
  /// The last place at which a child, with its scratch words, still fits.
  const Word* out_limit;
  std::uint8_t* fired;
  /// The code runs on a stack of its own, which grows down from here towards the limit.
  void* stack_top;
  void* stack_limit;

  // The code's own.
  void* caller_stack;
  void* probe_stack;
  Word probe_succeeded;
};

enum class NativeStatus : std::uint32_t {
  no,         ///< A step is done; a condition is false.
  yes,        ///< A condition is true.
  need_room,  ///< `out_limit` was reached.
  /// A check failed, a fault occurred or a loop ran long. Such steps are rare and the evaluator redoes
  /// them, so that reporting has one definition.
  unusual,
};

using NativeFunction = NativeStatus (*)(NativeFrame*);

}  // namespace trawl
