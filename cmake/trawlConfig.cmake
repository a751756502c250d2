enable_language(C) # For MPI's C interface.
include(${CMAKE_CURRENT_LIST_DIR}/packages.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/trawlTargets.cmake)
