# trawl_find(NAME LIBRARY HEADER [REQUIRED]) sets NAME_LIBRARY, and puts the header within reach.
function(trawl_find name library header)
  if(TRAWL_STATIC)
    set(archive lib${library}.a)
  endif()
  find_library(${name}_LIBRARY NAMES ${archive} ${library} NAMES_PER_DIR ${ARGN})
  find_path(${name}_HEADERS ${header} ${ARGN})
  if(${name}_HEADERS)
    include_directories(SYSTEM ${${name}_HEADERS})
  endif()
endfunction()

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
trawl_find(XXHASH xxhash xxhash.h REQUIRED)
trawl_find(PUGIXML pugixml pugixml.hpp REQUIRED)
find_path(TOML_HEADERS toml++/toml.h REQUIRED)
include_directories(SYSTEM ${TOML_HEADERS})
find_program(CAPNP_COMPILER capnp REQUIRED)
add_compile_definitions(OMPI_SKIP_MPICXX)

trawl_find(ROCKSDB rocksdb rocksdb/db.h REQUIRED)
add_library(trawl_rocksdb INTERFACE)
target_link_libraries(trawl_rocksdb INTERFACE ${ROCKSDB_LIBRARY})
if(ROCKSDB_LIBRARY MATCHES "\\.a$")
  foreach(name snappy lz4 zstd)
    find_library(${name}_LIBRARY NAMES lib${name}.a ${name} NAMES_PER_DIR REQUIRED)
    target_link_libraries(trawl_rocksdb INTERFACE ${${name}_LIBRARY})
  endforeach()
  target_link_libraries(trawl_rocksdb INTERFACE z bz2) # Debian's policy forbids copies of these.
endif()

# `#include "common/wire/NAME.capnp.h"` reaches the code generated from each schema.
file(GLOB schemas CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} common/wire/*.capnp)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
set(schema_sources)
foreach(schema ${schemas})
  add_custom_command(
    OUTPUT ${generated}/${schema}.c++ ${generated}/${schema}.h
    COMMAND ${CAPNP_COMPILER} compile -I${CAPNP_INCLUDEDIR} -oc++:${generated} ${schema}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${schemas})
  list(APPEND schema_sources ${generated}/${schema}.c++)
endforeach()
add_library(trawl_schemas STATIC ${schema_sources})
target_include_directories(trawl_schemas SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_link_libraries(trawl_schemas PUBLIC PkgConfig::CAPNP Threads::Threads)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CAPNP_VERSION VERSION_LESS 1)
  file(GLOB schema_users CONFIGURE_DEPENDS common/wire/*.cpp partition/protocol.cpp)
  set_source_files_properties(${schema_sources} ${schema_users} PROPERTIES
    COMPILE_OPTIONS "-include;${PROJECT_SOURCE_DIR}/cmake/capnp_prelude.hpp")
endif()
