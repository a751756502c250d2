#include "coordinator/import/c/clang/libclang.hpp"

#include <dlfcn.h>
#include <cstdlib>

#include "common/errors.hpp"

namespace trawl::c {
namespace {

void* load() {
  // Otherwise it parses on a thread of its own, whose stack holds fewer than a thousand brackets.
  setenv("LIBCLANG_NOTHREADS", "1", 1);
  void* library = dlopen(TRAWL_LIBCLANG, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    throw Failure("trawl: error: reading C needs " TRAWL_LIBCLANG
                  ", which cannot be loaded. On Debian, install libclang1-19 and libclang-common-19-dev");
  }
  return library;
}

}  // namespace

void* libclang_symbol(const char* name) {
  static void* const library = load();
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw Failure(std::string("trawl: error: " TRAWL_LIBCLANG " lacks ") + name);
  return symbol;
}

std::string text_of(CXString text) {
  const char* characters = CLANG(getCString)(text);
  std::string result = characters == nullptr ? "" : characters;
  CLANG(disposeString)(text);
  return result;
}

std::string spelling(CXCursor cursor) { return text_of(CLANG(getCursorSpelling)(cursor)); }

std::vector<CXCursor> children(CXCursor cursor) {
  std::vector<CXCursor> found;
  const auto note = [](CXCursor child, CXCursor /*parent*/, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(child);
    return CXChildVisit_Continue;
  };
  CLANG(visitChildren)(cursor, note, &found);
  return found;
}

}  // namespace trawl::c
