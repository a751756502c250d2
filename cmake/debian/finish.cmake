# CPack runs this on the staged files, to make them as Debian's policy wants them.
set(program ${CPACK_TEMPORARY_DIRECTORY}/program/usr)
set(dev ${CPACK_TEMPORARY_DIRECTORY}/dev/usr)

function(compress)
  execute_process(COMMAND gzip -9 --no-name --force ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(document package folder)
  file(COPY ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/copyright DESTINATION ${folder} NO_SOURCE_PERMISSIONS)
  string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
  file(WRITE ${folder}/changelog "${package} (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
    "  * Built from the sources of this version.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
  compress(${folder}/changelog)
endfunction()

document(trawl ${program}/share/doc/trawl)
document(trawl-dev ${dev}/share/doc/trawl-dev)
file(REMOVE ${program}/share/doc/trawl/LICENSE)
compress(${program}/share/man/man1/trawl.1)
file(RPATH_REMOVE FILE ${program}/bin/trawl)

# What is linked statically, or lives in headers. Some systems remove the documents of their packages.
foreach(package libasmjit-dev libcli11-dev liblz4-dev libpugixml-dev librocksdb-dev
    libsnappy-dev libtomlplusplus-dev libxxhash-dev libzstd-dev nlohmann-json3-dev)
  if(EXISTS /usr/share/doc/${package}/copyright)
    configure_file(/usr/share/doc/${package}/copyright ${program}/share/doc/trawl/third-party/${package} COPYONLY)
  else()
    message(WARNING "The notice of ${package} is not on this system, so the package lacks it.")
  endif()
endforeach()
