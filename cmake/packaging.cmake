include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The program, with a manual page and completion that it writes from its own options.
install(TARGETS trawl COMPONENT program)
foreach(format man bash)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:trawl>\" reference ${format}
    OUTPUT_FILE \"${generated}/trawl.${format}\" COMMAND_ERROR_IS_FATAL ANY)" COMPONENT program)
endforeach()
install(FILES ${generated}/trawl.man RENAME trawl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES ${generated}/trawl.bash RENAME trawl
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT program)
install(FILES README.md LICENSE TYPE DOC COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/trawl USE_SOURCE_PERMISSIONS COMPONENT program
  PATTERN .trawl EXCLUDE PATTERN __pycache__ EXCLUDE)

# The library, with trawl.hpp and the headers that it reaches.
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/trawl)
install(FILES coordinator/trawl.hpp DESTINATION ${header_folder} COMPONENT dev)
set(unread coordinator/trawl.hpp)
set(public_headers)
while(unread)
  list(POP_FRONT unread header)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(STRINGS ${header} included REGEX "^#include \"")
  list(TRANSFORM included REPLACE "^#include \"([^\"]*)\".*" "\\1")
  list(REMOVE_ITEM included ${public_headers})
  list(APPEND public_headers ${included})
  list(APPEND unread ${included})
endwhile()
foreach(header ${public_headers})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION ${header_folder}/${folder} COMPONENT dev)
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/trawl)
set_target_properties(trawl_coordinator PROPERTIES EXPORT_NAME trawl)
target_compile_features(trawl_coordinator INTERFACE $<INSTALL_INTERFACE:cxx_std_20>)
install(TARGETS trawl_coordinator trawl_worker trawl_partition trawl_storage trawl_common trawl_schemas trawl_rocksdb
  EXPORT trawlTargets ARCHIVE COMPONENT dev INCLUDES DESTINATION ${header_folder})
install(EXPORT trawlTargets NAMESPACE trawl:: DESTINATION ${package_folder} COMPONENT dev)
write_basic_package_version_file(${generated}/trawlConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/trawlConfig.cmake cmake/packages.cmake ${generated}/trawlConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT dev)

# The Debian packages trawl and trawl-dev.
file(STRINGS scripts/packages.txt build_packages REGEX "^build (lib|pkgconf)")
list(TRANSFORM build_packages REPLACE "^build " "")
list(JOIN build_packages ", " CPACK_DEBIAN_DEV_PACKAGE_DEPENDS)
set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The trawl maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "model checker and symbolic explorer")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME trawl)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
# What trawl starts or loads as it runs: mpirun, and Clang with the headers that C programs include.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "openmpi-bin, libclang1-19, libclang-common-19-dev, libc6-dev")
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "Checks models of concurrent systems on all cores of a machine or a cluster.")
set(CPACK_DEBIAN_DEV_DESCRIPTION "Headers, libraries and a CMake package for programs that extend trawl.")
include(CPack)
