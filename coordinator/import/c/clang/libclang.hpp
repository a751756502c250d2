#pragma once

#include <clang-c/Index.h>

#include <string>
#include <vector>

namespace trawl::c {

/// The address of a function of libclang, which the first call loads: linking it would cost every command
/// some 20 ms. Throws Failure.
void* libclang_symbol(const char* name);

template <class Function>
struct ClangFunction;

template <class Result, class... Parameters>
struct ClangFunction<Result(Parameters...)> {
  Result (*pointer)(Parameters...);
  explicit ClangFunction(const char* name)
      : pointer(reinterpret_cast<Result (*)(Parameters...)>(libclang_symbol(name))) {}
};

/// `CLANG(name)` is the function `clang_name`, looked up once.
#define CLANG(name)                                                              \
  ([] {                                                                          \
    static const ClangFunction<decltype(clang_##name)> function("clang_" #name); \
    return function.pointer;                                                     \
  }())

/// Also disposes of it.
std::string text_of(CXString text);

std::string spelling(CXCursor cursor);
std::vector<CXCursor> children(CXCursor cursor);

inline bool is_expression(CXCursor cursor) {
  return cursor.kind >= CXCursor_FirstExpr && cursor.kind <= CXCursor_LastExpr;
}

}  // namespace trawl::c
