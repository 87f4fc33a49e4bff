# The libraries beside Kokkos. The header-only ones come from NUPHAR_DEPS/include or the system, as
# the target nuphar_headers.

add_library(nuphar_headers INTERFACE)
target_compile_definitions(nuphar_headers INTERFACE FMT_HEADER_ONLY)

function(nuphar_find_header name header package)
  find_path(NUPHAR_${name}_INCLUDE ${header} HINTS "${NUPHAR_DEPS}/include")
  if(NOT NUPHAR_${name}_INCLUDE)
    message(FATAL_ERROR "Cannot find ${header}. Install ${name} (Debian and Ubuntu: ${package}), "
                        "or copy its headers to ${NUPHAR_DEPS}/include.")
  endif()
  target_include_directories(nuphar_headers SYSTEM INTERFACE "${NUPHAR_${name}_INCLUDE}")
endfunction()

nuphar_find_header(tomlplusplus toml++/toml.h libtomlplusplus-dev)
nuphar_find_header(CLI11 CLI/CLI.hpp libcli11-dev)
nuphar_find_header(fmt fmt/format.h libfmt-dev)
nuphar_find_header(nlohmann_json nlohmann/json.hpp nlohmann-json3-dev)

# MPI and HDF5 are each seen by one source file, through their C interfaces. The library names their
# files, so a project that links it needs to find neither.
enable_language(C)
set(linked_definitions OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
if(NUPHAR_MPI)
  find_package(MPI COMPONENTS C)
endif()
if(NOT DEFINED HDF5_PREFER_PARALLEL)
  set(HDF5_PREFER_PARALLEL ${MPI_C_FOUND})
endif()
find_package(HDF5 1.10.2 COMPONENTS C)
if(NOT HDF5_FOUND)
  message(FATAL_ERROR "Cannot find HDF5. Install it (Debian and Ubuntu: libhdf5-openmpi-dev, or "
                      "without MPI libhdf5-dev), or set HDF5_ROOT.")
endif()
if(HDF5_IS_PARALLEL)
  find_package(MPI REQUIRED COMPONENTS C)
endif()
set(linked_includes ${HDF5_INCLUDE_DIRS} ${MPI_C_INCLUDE_DIRS})
set(linked_libraries ${HDF5_C_LIBRARIES} ${MPI_C_LIBRARIES} -pthread)
if(NUPHAR_MPI AND MPI_C_FOUND)
  list(APPEND linked_definitions NUPHAR_MPI)
endif()
