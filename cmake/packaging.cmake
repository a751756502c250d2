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

# The library, with one header.
install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" \"-DOUTPUT=${generated}/public/trawl.hpp\"
  -P cmake/join_headers.cmake WORKING_DIRECTORY \"${PROJECT_SOURCE_DIR}\" COMMAND_ERROR_IS_FATAL ANY)" COMPONENT dev)
install(FILES ${generated}/public/trawl.hpp TYPE INCLUDE COMPONENT dev)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/trawl)
set_target_properties(trawl_coordinator PROPERTIES EXPORT_NAME trawl)
target_compile_features(trawl_coordinator INTERFACE $<INSTALL_INTERFACE:cxx_std_20>)
install(TARGETS trawl_coordinator trawl_worker trawl_partition trawl_storage trawl_common trawl_schemas trawl_rocksdb
  EXPORT trawlTargets ARCHIVE COMPONENT dev INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT trawlTargets NAMESPACE trawl:: DESTINATION ${package_folder} COMPONENT dev)
write_basic_package_version_file(${generated}/trawlConfigVersion.cmake COMPATIBILITY SameMinorVersion)
configure_file(cmake/trawlConfig.cmake.in ${generated}/trawlConfig.cmake @ONLY)
install(FILES ${generated}/trawlConfig.cmake cmake/packages.cmake ${generated}/trawlConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT dev)

include(cmake/debian/control.cmake)
