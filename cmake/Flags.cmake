# Options for the project's own code, and the target nuphar_stencils: all that code with kernels
# needs to compile, here or in a user's project.

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${NUPHAR_WERROR}>:-Werror>)
# A target's property NUPHAR_LEVEL sets how hard it is optimised. Under nvcc the level applies only to
# the host's code, which does little but launch kernels, and -O3 would double the time to compile.
# A parent project may have no build type, and the solver would then be a hundred times slower.
string(REPLACE "-O3" "" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(level $<TARGET_PROPERTY:NUPHAR_LEVEL>)
set(level $<IF:$<BOOL:${level}>,${level},$<IF:$<BOOL:${NUPHAR_CUDA}>,-O1,-O3>>)
add_compile_options($<$<OR:$<CONFIG:Release>,$<CONFIG:>>:${level}>)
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

# Adds an object library of code without kernels. It comes out the same for both back ends, so ccache
# compiles it once; Kokkos's launcher of nvcc keeps ccache from the other targets. Most of its time
# goes on the standard headers, so the sources of each folder are compiled as one file.
find_program(NUPHAR_CCACHE ccache)
function(nuphar_host_objects target level)
  add_library(${target} OBJECT ${ARGN})
  target_link_libraries(${target} PRIVATE nuphar_headers)
  set_target_properties(${target} PROPERTIES NUPHAR_LEVEL ${level} UNITY_BUILD ${NUPHAR_UNITY}
                        UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    string(REGEX MATCH "([^/]+)/[^/]+$" unused "${source}")
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
  endforeach()
  if(NUPHAR_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "${NUPHAR_CCACHE}")
  endif()
endfunction()
if(NUPHAR_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER AND NOT NUPHAR_CUDA)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${NUPHAR_CCACHE}")
endif()
