find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(ASMJIT_LIBRARY asmjit REQUIRED)
find_library(XXHASH_LIBRARY NAMES libxxhash.a xxhash REQUIRED)
find_library(PUGIXML_LIBRARY NAMES libpugixml.a pugixml REQUIRED)
find_path(TOML_HEADERS toml++/toml.h REQUIRED)
find_program(CAPNP_COMPILER capnp REQUIRED)
add_compile_definitions(OMPI_SKIP_MPICXX)

# Static where Debian has it: loading shared libraries would take longer than checking a small model.
add_library(trawl_rocksdb INTERFACE)
foreach(name rocksdb snappy z bz2 lz4 zstd)
  find_library(${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
  target_link_libraries(trawl_rocksdb INTERFACE ${${name}_LIBRARY})
endforeach()

# `#include "common/wire/NAME.capnp.h"` reaches the code generated from each schema.
file(GLOB schemas CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} common/wire/*.capnp)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
set(schema_sources)
foreach(schema ${schemas})
  add_custom_command(
    OUTPUT ${generated}/${schema}.c++ ${generated}/${schema}.h
    COMMAND ${CAPNP_COMPILER} compile -oc++:${generated} ${schema}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${schemas})
  list(APPEND schema_sources ${generated}/${schema}.c++)
endforeach()
add_library(trawl_schemas STATIC ${schema_sources})
target_include_directories(trawl_schemas SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_link_libraries(trawl_schemas PUBLIC PkgConfig::CAPNP Threads::Threads)
