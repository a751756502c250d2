find_package(GTest REQUIRED)
include(GoogleTest)

# Each folder that holds *_test.cpp files is one program: tests/worker/eval gives test_worker_eval.
# What they share is in support/.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(trawl_test_support STATIC ${support})
target_link_libraries(trawl_test_support PUBLIC trawl_coordinator GTest::gmock_main)
target_compile_options(trawl_test_support PUBLIC -O0)
target_compile_definitions(trawl_test_support PUBLIC
  TRAWL_BINARY="$<TARGET_FILE:trawl>" TRAWL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM tests REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  string(REPLACE "/" "_" name test_${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE trawl_test_support)
  add_dependencies(${name} trawl)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endforeach()

# For scripts/compare-spin.
add_executable(print_promela tools/print_promela.cpp support/random_promela.cpp)
target_include_directories(print_promela PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(print_promela PRIVATE -O0)

# Debian installs Selenium for its own Python, which need not be the first on the PATH.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME Dashboard
  COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/coordinator/dashboard/dashboard_test.py $<TARGET_FILE:trawl>)
add_test(NAME Manual COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/docs/examples_test.py $<TARGET_FILE:trawl>)
set_tests_properties(Dashboard Manual PROPERTIES TIMEOUT 600)

# Only for clang-tidy: the test below builds it against the installed package.
add_library(library_example OBJECT EXCLUDE_FROM_ALL ../configs/examples/library/jugs.cpp)
target_include_directories(library_example PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/coordinator)

# For scripts/fuzz. Without TRAWL_FUZZ it is only for clang-tidy.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(fuzz_targets PUBLIC trawl_coordinator)
if(TRAWL_FUZZ)
  add_executable(fuzzer support/scratch_folder.cpp)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

# Sanitized libraries link only into a sanitized program.
if(NOT TRAWL_SANITIZE)
  add_test(NAME Installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/installed_test ${PROJECT_BINARY_DIR}
    -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
endif()
