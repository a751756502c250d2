# The C importer loads libclang when it is first needed, so only its headers are used here.
set(TRAWL_CLANG_ROOT /usr/lib/llvm-19 CACHE PATH "Where Clang 19 or later is installed")
find_path(CLANG_HEADERS clang-c/Index.h PATHS ${TRAWL_CLANG_ROOT}/include NO_DEFAULT_PATH REQUIRED)
find_library(CLANG_LIBRARY NAMES libclang-19.so.1 clang PATHS ${TRAWL_CLANG_ROOT}/lib NO_DEFAULT_PATH REQUIRED)
file(GLOB clang_resources ${TRAWL_CLANG_ROOT}/lib/clang/*)
list(GET clang_resources 0 clang_resources)
file(GLOB clang_users CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/coordinator/import/c/clang/*.cpp)
set_source_files_properties(${clang_users} PROPERTIES
  COMPILE_OPTIONS "-isystem;${CLANG_HEADERS}"
  COMPILE_DEFINITIONS "TRAWL_LIBCLANG=\"${CLANG_LIBRARY}\";TRAWL_CLANG_RESOURCES=\"${clang_resources}\"")
target_link_libraries(trawl_coordinator PRIVATE ${CMAKE_DL_LIBS})
