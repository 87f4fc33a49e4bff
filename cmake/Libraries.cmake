# Finds MPI, HDF5, libpng, zlib and VTK. Each is included by one source file, which compiles with
# linked_options. The library names their files, in linked_libraries, so a project that links it does
# not have to find any of them.

enable_language(C)
set(linked_options -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)

if(NUPHAR_MPI)
  find_package(MPI COMPONENTS C)
endif()
if(NUPHAR_MPI AND MPI_C_FOUND)
  list(APPEND linked_options -DNUPHAR_MPI)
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

find_package(ZLIB)
if(NOT ZLIB_FOUND)
  message(FATAL_ERROR "Cannot find zlib. Install it (Debian and Ubuntu: zlib1g-dev).")
endif()

find_package(PNG)
if(NOT PNG_FOUND)
  message(FATAL_ERROR "Cannot find libpng. Install it (Debian and Ubuntu: libpng-dev).")
endif()

set(includes ${HDF5_INCLUDE_DIRS} ${MPI_C_INCLUDE_DIRS} ${PNG_INCLUDE_DIRS} ${ZLIB_INCLUDE_DIRS})
set(linked_libraries ${HDF5_C_LIBRARIES} ${MPI_C_LIBRARIES} ${PNG_LIBRARIES} ${ZLIB_LIBRARIES} -pthread)

if(NUPHAR_VTK)
  find_package(VTK 9 QUIET COMPONENTS FiltersCore)
endif()
if(NUPHAR_VTK AND VTK_FOUND)
  list(APPEND linked_options -DNUPHAR_VTK)
  foreach(module FiltersCore CommonExecutionModel CommonDataModel CommonMisc CommonCore vtksys)
    get_target_property(file VTK::${module} LOCATION)
    get_target_property(folders VTK::${module} INTERFACE_INCLUDE_DIRECTORIES)
    list(APPEND linked_libraries "${file}")
    list(APPEND includes ${folders})
  endforeach()
endif()

list(REMOVE_DUPLICATES includes)
list(REMOVE_ITEM includes ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(TRANSFORM includes PREPEND -isystem)
list(APPEND linked_options ${includes})
