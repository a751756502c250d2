# cmake -DOUTPUT=FILE -P cmake/join_headers.cmake, in the source folder: writes coordinator/trawl.hpp and all
# that it reaches as one file. Paths such as common/errors.hpp then cannot clash with those of a user's project.
cmake_minimum_required(VERSION 3.25)

function(append_header header)
  file(READ ${header} text)
  string(REGEX MATCHALL "#include \"[^\"]*\"" includes "${text}")
  list(TRANSFORM includes REPLACE "#include \"(.*)\"" "\\1")
  foreach(included ${includes})
    if(NOT included IN_LIST joined)
      append_header(${included})
    endif()
  endforeach()
  string(REGEX REPLACE "(#pragma once|#include \"[^\"]*\")\n+" "" text "${text}")
  file(APPEND "${OUTPUT}" "\n// ---- ${header}\n\n${text}")
  set(joined ${joined} ${header} PARENT_SCOPE)
endfunction()

file(WRITE "${OUTPUT}" "#pragma once\n")
append_header(coordinator/trawl.hpp)
