# Workers are started by the launcher of the MPI that is linked, whichever comes first on the user's PATH.
include(CheckSymbolExists)
block(PROPAGATE launchers)
  set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
  check_symbol_exists(OPEN_MPI mpi.h HAS_OPEN_MPI)
  if(HAS_OPEN_MPI)
    set(launchers mpirun.openmpi mpirun)
  else()
    set(launchers mpiexec.hydra mpiexec)
  endif()
endblock()
cmake_path(GET MPI_C_COMPILER PARENT_PATH mpi_programs)
find_program(TRAWL_MPIRUN NAMES ${launchers} NAMES_PER_DIR HINTS ${mpi_programs} DOC "The launcher of that MPI")

set(launcher ${TRAWL_MPIRUN})
if(NOT TRAWL_MPIRUN)
  message(WARNING "This MPI has no launcher, so --workers will not work. Jobs that srun starts will.")
  list(GET launchers -1 launcher)
endif()
set_source_files_properties(coordinator/run/workers/mpirun.cpp PROPERTIES
  COMPILE_DEFINITIONS "TRAWL_MPIRUN=\"${launcher}\"")

# Only MPI's C interface is used.
file(GLOB mpi_users CONFIGURE_DEPENDS partition/mpi/*.cpp)
set_source_files_properties(${mpi_users} PROPERTIES COMPILE_DEFINITIONS MPICH_SKIP_MPICXX)
