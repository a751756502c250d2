# The Debian packages trawl and trawl-dev.
set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/finish.cmake)
set(CPACK_PACKAGE_CONTACT "The trawl maintainers <trawl@example.org>" CACHE STRING "Who makes the Debian packages")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "model checker and symbolic explorer")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME trawl)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
# What trawl starts or loads as it runs: mpirun, and Clang with the headers that C programs include.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "openmpi-bin, libclang1-19, libclang-common-19-dev, libc6-dev | libc-dev")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "bash-completion, graphviz, python3")
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "trawl checks Promela, xLIA, statecharts, sequence charts, behaviour protocols
and C on all cores of a machine or a cluster.")

# Programs that link trawl link its libraries too, but need none of those that are only headers.
file(STRINGS scripts/packages.txt linked REGEX "^build (lib|pkgconf)")
list(FILTER linked EXCLUDE REGEX "clang|cli11|toml")
list(TRANSFORM linked REPLACE "^build " "")
list(JOIN linked ", " linked)
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "trawl (= ${PROJECT_VERSION}), g++, cmake, make | ninja-build, ${linked}")
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEV_DESCRIPTION "A header, static libraries and a CMake package, for programs that build models,
run searches, or add filters, orders, importers and exporters to trawl.")
include(CPack)
