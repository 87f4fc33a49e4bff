cmake_minimum_required(VERSION 3.21)
project(nuphar VERSION 0.1.0 LANGUAGES CXX)

# pip builds for the back end that the scripts would choose, which is the GPU if there is one.
set(default_cuda OFF)
if(SKBUILD)
  execute_process(COMMAND bash -c [[source "$0" && echo "${NUPHAR_BACKEND:-$(best_backend)}"]]
                  "${PROJECT_SOURCE_DIR}/scripts/common.sh" OUTPUT_VARIABLE backend)
  string(COMPARE EQUAL "${backend}" "cuda\n" default_cuda)
endif()

option(NUPHAR_CUDA "Run on an NVIDIA GPU instead of CPU threads" ${default_cuda})
option(NUPHAR_PORTABLE "Run every loop through Kokkos's own policies, with no tuned ones" OFF)
option(NUPHAR_MPI "Use MPI if there is one" ON)
option(NUPHAR_VTK "Use VTK, for isosurfaces, if there is one" ON)
option(NUPHAR_TESTS "Build the tests, which needs GoogleTest" OFF)
option(NUPHAR_WERROR "Treat compiler warnings as errors" OFF)
option(NUPHAR_UNITY "Compile the host sources of each folder as one file, which is quicker" ON)
set(NUPHAR_CPU_ARCH native CACHE STRING "The processor to build for, as after -march=")
set(NUPHAR_CUDA_ARCH "" CACHE STRING "Compute capability, as in 90 [this machine's GPU, else 90]")
if(DEFINED ENV{NUPHAR_DEPS})
  set(default_deps "$ENV{NUPHAR_DEPS}")
else()
  set(default_deps "${PROJECT_SOURCE_DIR}/build/deps")
endif()
set(NUPHAR_DEPS "${default_deps}" CACHE PATH "A folder made by scripts/deps")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

set(generated "${PROJECT_BINARY_DIR}/generated")

include(cmake/Kokkos.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Libraries.cmake)
include(cmake/Flags.cmake)

configure_file(src/version.hpp.in "${generated}/nuphar/version.hpp" @ONLY)

# Writes some files as the entries of a C++ map, from their STEM or their FILENAME to their text.
function(nuphar_embed output key)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(file IN LISTS files)
    cmake_path(GET file ${key} name)
    file(READ "${file}" text)
    string(APPEND entries "{\"${name}\", R\"toml(${text})toml\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT "${generated}/${output}" CONTENT "@entries@" @ONLY)
endfunction()
nuphar_embed(cases.inc STEM cases/*.toml)
nuphar_embed(bench.inc STEM cases/bench/*.toml)
nuphar_embed(data.inc FILENAME cases/data/*.csv cases/data/*.obj)

# Only code with kernels sees Kokkos, and so only that goes through nvcc.
file(GLOB kernel_sources CONFIGURE_DEPENDS src/exec/*.cpp src/grid/transfer.cpp)
add_library(nuphar_kernels OBJECT ${kernel_sources})
foreach(dimensions 3 2)
  foreach(real float double)
    foreach(part flow models internal)
      set(source "${generated}/${part}_${dimensions}d_${real}.cpp")
      configure_file(src/${part}/${part}.cpp.in "${source}" @ONLY)
      target_sources(nuphar_kernels PRIVATE "${source}")
    endforeach()
  endforeach()
endforeach()
target_include_directories(nuphar_kernels PRIVATE src)
target_link_libraries(nuphar_kernels PRIVATE nuphar_stencils)

target_include_directories(nuphar_headers INTERFACE include src "${generated}")
file(GLOB host_sources CONFIGURE_DEPENDS src/*/*.cpp)
list(FILTER host_sources EXCLUDE REGEX "/src/python/[^/]+$")
# The program's own code runs once, or once a step, and needs little optimisation.
file(GLOB app_sources src/case/*.cpp src/cli/*.cpp src/output/*.cpp src/run/*.cpp)
list(REMOVE_ITEM host_sources ${kernel_sources} ${app_sources})
list(FILTER app_sources EXCLUDE REGEX "/main\\.cpp$")
nuphar_host_objects(nuphar_host -O3 ${host_sources})
nuphar_host_objects(nuphar_app -O1 ${app_sources})
set_source_files_properties(src/parallel/mpi.cpp src/io/cut_box.cpp src/io/gzip.cpp src/io/hdf5.cpp
  src/io/png.cpp PROPERTIES COMPILE_OPTIONS "${linked_options}")

add_library(nuphar STATIC $<TARGET_OBJECTS:nuphar_kernels> $<TARGET_OBJECTS:nuphar_host>
            $<TARGET_OBJECTS:nuphar_app>)
target_link_libraries(nuphar PUBLIC nuphar_stencils PRIVATE ${linked_libraries})
add_library(nuphar::nuphar ALIAS nuphar)

add_library(nuphar_main OBJECT src/cli/main.cpp)
target_link_libraries(nuphar_main PRIVATE nuphar_headers)
add_executable(nuphar_program $<TARGET_OBJECTS:nuphar_main>)
target_link_libraries(nuphar_program PRIVATE nuphar)
set_target_properties(nuphar_program PROPERTIES OUTPUT_NAME nuphar
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

if(SKBUILD OR NUPHAR_TESTS)
  include(cmake/Python.cmake)
endif()
if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()

if(NUPHAR_TESTS)
  enable_testing()
  add_subdirectory(cases/operators)
  add_subdirectory(tests)
endif()
