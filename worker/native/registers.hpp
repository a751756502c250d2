#pragma once

#include <asmjit/x86.h>

#include <cstddef>

#include "worker/native/frame.hpp"

namespace trawl::native {

namespace x86 = asmjit::x86;
using asmjit::Label;

// rax, rcx and rdx are free within one operation; expressions use the other caller-saved registers.
inline constexpr x86::Gpq state = x86::rbx;
inline constexpr x86::Gpq label = x86::rbp;
inline constexpr x86::Gpq out = x86::r12;
inline constexpr x86::Gpq frame = x86::r13;
inline constexpr x86::Gpq fuel = x86::r14;
inline constexpr x86::Gpq fired = x86::r15;

inline x86::Mem in_frame(std::size_t offset) {
  return x86::qword_ptr(frame, static_cast<std::int32_t>(offset));
}

/// Thrown when a model is not for the native tier, or its code would be too large.
struct NotNative {};

}  // namespace trawl::native
