# A toolchain file for the environment that scripts/install-conda makes and copies it into.
set(environment ${CMAKE_CURRENT_LIST_DIR})
set(CMAKE_C_COMPILER ${environment}/bin/gcc)
set(CMAKE_CXX_COMPILER ${environment}/bin/g++)
list(APPEND CMAKE_PREFIX_PATH ${environment})
set(TRAWL_CLANG_ROOT ${environment} CACHE PATH "")
set(TRAWL_STATIC OFF CACHE BOOL "")

# Programs find the environment's libraries and the site's MPI by themselves. The old kind of search path outranks
# LD_LIBRARY_PATH, where a site's modules may put an older libstdc++. The site's MPI may use a newer C library than
# the one that the environment links against.
set(CMAKE_EXE_LINKER_FLAGS_INIT "\"-Wl,-rpath,${environment}/lib\" -Wl,--disable-new-dtags,--allow-shlib-undefined")
# This compiler does not know that Debian's loader looks there anyway.
list(APPEND CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES /usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu)
