# Warnings for the project's own code, and the target nuphar_stencils: all that code with kernels
# needs to compile.

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${NUPHAR_WERROR}>:-Werror>)

add_library(nuphar_stencils INTERFACE)
target_include_directories(nuphar_stencils INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(nuphar_stencils INTERFACE Kokkos::kokkos)

if(NUPHAR_CUDA)
  # nvcc only warns of a host function in a kernel, and then leaves the call out.
  target_compile_options(nuphar_stencils INTERFACE
    "SHELL:-Xcudafe --diag_error=20011,--diag_error=20013,--diag_error=20014,--diag_error=20015")
else()
  # Neither flag changes a result. Without them, selections and roots keep loops from vectorising.
  target_compile_options(nuphar_stencils INTERFACE -fno-trapping-math -fno-math-errno)
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-march=native NUPHAR_HAS_MARCH_NATIVE)
  if(NUPHAR_NATIVE AND NUPHAR_HAS_MARCH_NATIVE)
    target_compile_options(nuphar_stencils INTERFACE -march=native)
  endif()
  find_program(NUPHAR_CCACHE ccache)
  if(NUPHAR_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER "${NUPHAR_CCACHE}")
  endif()
endif()
