# Options for the project's own code, and the target nuphar_stencils: all that code with kernels
# needs to compile, here or in a user's project.

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${NUPHAR_WERROR}>:-Werror>)
# With no build type, as a parent project may have, the solver would be a hundred times slower.
add_compile_options($<$<CONFIG:>:-O3>)
add_compile_definitions($<$<CONFIG:>:NDEBUG>)

add_library(nuphar_stencils INTERFACE)
target_compile_features(nuphar_stencils INTERFACE cxx_std_20)
target_include_directories(nuphar_stencils INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${generated}>" $<INSTALL_INTERFACE:include>)
target_link_libraries(nuphar_stencils INTERFACE Kokkos::kokkos)
if(NUPHAR_PORTABLE OR kokkos_has_other_gpu)
  target_compile_definitions(nuphar_stencils INTERFACE NUPHAR_PORTABLE)
endif()

if(NUPHAR_CUDA)
  # nvcc only warns of host code in a kernel, and then leaves the call out. 20178 is a captured
  # `this`, which points into the host's memory.
  set(errors 20011 20013 20014 20015 20178)
  list(TRANSFORM errors PREPEND --diag_error=)
  list(JOIN errors , errors)
  target_compile_options(nuphar_stencils INTERFACE "SHELL:-Xcudafe ${errors}")
elseif(NOT kokkos_has_other_gpu)
  # Neither flag changes a result. Without them, selections and roots keep loops from vectorising.
  target_compile_options(nuphar_stencils INTERFACE -fno-trapping-math -fno-math-errno)
  include(CheckCXXCompilerFlag)
  string(MAKE_C_IDENTIFIER "NUPHAR_HAS_ARCH_${NUPHAR_CPU_ARCH}" has_arch)
  check_cxx_compiler_flag(-march=${NUPHAR_CPU_ARCH} ${has_arch})
  if(${has_arch})
    target_compile_options(nuphar_stencils INTERFACE -march=${NUPHAR_CPU_ARCH})
  endif()
endif()

# Kokkos's launcher of nvcc lets ccache have only the targets without kernels. Those come out the same
# for both back ends, and so are compiled once.
find_program(NUPHAR_CCACHE ccache)
function(nuphar_cache)
  if(NUPHAR_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set_target_properties(${ARGN} PROPERTIES CXX_COMPILER_LAUNCHER "${NUPHAR_CCACHE}")
  endif()
endfunction()
if(NUPHAR_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER AND NOT NUPHAR_CUDA)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${NUPHAR_CCACHE}")
endif()
