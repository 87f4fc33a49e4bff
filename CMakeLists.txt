cmake_minimum_required(VERSION 3.21)
project(nuphar VERSION 0.1.0 LANGUAGES CXX)

option(NUPHAR_CUDA "Run on an NVIDIA GPU instead of CPU threads" OFF)
option(NUPHAR_NATIVE "Tune the CPU kernels for the processor that builds them" ON)
option(NUPHAR_TESTS "Build the tests, which needs GoogleTest" OFF)
option(NUPHAR_WERROR "Treat compiler warnings as errors" OFF)
set(NUPHAR_CUDA_ARCH "" CACHE STRING "Compute capability, as in 90 [this machine's GPU, else 90]")
set(NUPHAR_DEPS "${PROJECT_SOURCE_DIR}/build/deps" CACHE PATH "A folder made by scripts/deps")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include(cmake/Kokkos.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Flags.cmake)

# The parts with kernels. Only they see Kokkos, and so only they go through nvcc.
add_library(nuphar_kernels STATIC src/grid/runtime.cpp)
foreach(dimensions 3 2)
  foreach(real float double)
    configure_file(src/flow/flow.cpp.in flow_${dimensions}d_${real}.cpp @ONLY)
    target_sources(nuphar_kernels PRIVATE "${PROJECT_BINARY_DIR}/flow_${dimensions}d_${real}.cpp")
  endforeach()
endforeach()
target_link_libraries(nuphar_kernels PUBLIC nuphar_stencils)

file(GLOB host_sources CONFIGURE_DEPENDS src/body/*.cpp src/core/*.cpp src/expr/*.cpp
     src/flow/*.cpp src/io/*.cpp)
add_library(nuphar_host STATIC ${host_sources})
target_include_directories(nuphar_host PUBLIC include)
target_link_libraries(nuphar_host PUBLIC nuphar_headers)
