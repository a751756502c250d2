#pragma once

#include <functional>
#include <string>

namespace trawl::c {

/// Runs `work`, in which Clang reads the file `path`, and throws what it throws.
///
/// Clang has no limit on the nesting of most constructs, on what macros and types expand to, or on the size
/// of a header, and it cannot be interrupted. So if it takes too much stack, time or memory, the file is
/// refused by ending the process with status 2.
void supervise_clang(const std::string& path, const std::function<void()>& work);

}  // namespace trawl::c
