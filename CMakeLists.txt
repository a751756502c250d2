cmake_minimum_required(VERSION 3.25)
project(trawl VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(TRAWL_TESTS "Build the tests" ON)
set(TRAWL_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")

include(cmake/toolchain.cmake)
include(cmake/packages.cmake)
include(cmake/dependencies.cmake)

# One library per source folder. It links only what the folder may use.
function(trawl_library folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(trawl_${folder} STATIC ${sources})
  target_include_directories(trawl_${folder} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_options(trawl_${folder} PRIVATE -Wall -Wextra -Werror -Wno-missing-field-initializers)
  target_link_libraries(trawl_${folder} ${ARGN})
endfunction()

trawl_library(common PUBLIC fmt::fmt PkgConfig::GMP trawl_schemas)
trawl_library(storage PUBLIC trawl_common PRIVATE trawl_rocksdb ${XXHASH_LIBRARY})
trawl_library(partition PUBLIC trawl_storage PRIVATE MPI::MPI_C TBB::tbb)
# Its loops over the words of a node must be unrolled.
target_compile_options(trawl_partition PRIVATE $<$<CONFIG:Release>:-O3>)
trawl_library(worker PUBLIC trawl_partition PRIVATE PkgConfig::Z3 TBB::tbb ${ASMJIT_LIBRARY})
trawl_library(coordinator PUBLIC trawl_worker $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PRIVATE $<BUILD_INTERFACE:CLI11::CLI11> ${PUGIXML_LIBRARY})
include(cmake/dashboard.cmake)
target_compile_definitions(trawl_coordinator PRIVATE TRAWL_VERSION="${PROJECT_VERSION}")

add_executable(trawl coordinator/cli/main.cpp)
target_compile_options(trawl PRIVATE -Wall -Wextra -Werror)
target_link_libraries(trawl PRIVATE trawl_coordinator)
include(cmake/packaging.cmake)

if(TRAWL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
