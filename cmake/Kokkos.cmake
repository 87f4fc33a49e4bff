# Provides Kokkos::kokkos: an installed Kokkos with the wanted back end if there is one, else one
# built here from the source in NUPHAR_DEPS.

set(kokkos_prefix "${PROJECT_BINARY_DIR}/kokkos")
include("${CMAKE_CURRENT_LIST_DIR}/KokkosCuda.cmake")

# Sets `result` to the compute capability to build for, without its dot.
function(nuphar_cuda_capability result)
  set(capability "${NUPHAR_CUDA_ARCH}")
  if(NOT capability)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE listed ERROR_QUIET)
    set(capability 90)
    if(listed MATCHES "^([0-9]+)\\.([0-9])")
      set(capability "${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
    endif()
  endif()
  set(${result} "${capability}" PARENT_SCOPE)
endfunction()

function(nuphar_kokkos_step)
  execute_process(COMMAND ${CMAKE_COMMAND} ${ARGN} RESULT_VARIABLE failed OUTPUT_VARIABLE log
                  ERROR_VARIABLE log)
  if(failed)
    message(FATAL_ERROR "Building Kokkos failed:\n${log}")
  endif()
endfunction()

function(nuphar_build_kokkos)
  if(NOT EXISTS "${NUPHAR_DEPS}/kokkos")
    execute_process(COMMAND bash -c [[source "$0" && fetch_kokkos "$1"]]
                    "${PROJECT_SOURCE_DIR}/scripts/common.sh" "${NUPHAR_DEPS}/kokkos")
  endif()
  if(NOT EXISTS "${NUPHAR_DEPS}/kokkos/CMakeLists.txt")
    message(FATAL_ERROR
      "Found no Kokkos with the ${kokkos_device} back end. Either set Kokkos_ROOT to an installed "
      "one (3.4 or later), or put its source in ${NUPHAR_DEPS}/kokkos.")
  endif()
  message(STATUS "Building Kokkos for ${kokkos_device}, once; this takes a minute or two")
  set(work "${PROJECT_BINARY_DIR}/kokkos-work")
  file(REMOVE_RECURSE "${work}")
  file(COPY "${NUPHAR_DEPS}/kokkos/" DESTINATION "${work}/source")
  if(NUPHAR_CUDA)
    nuphar_cuda_capability(capability)
    nuphar_prepare_kokkos_for_cuda("${work}/source" ${capability} architecture)
    set(ENV{NVCC_WRAPPER_DEFAULT_COMPILER} "${CMAKE_CXX_COMPILER}")
    set(options "-DCMAKE_CXX_COMPILER=${work}/source/bin/nvcc_wrapper" -DKokkos_ENABLE_CUDA=ON
                -DKokkos_ENABLE_CUDA_LAMBDA=ON -DKokkos_ARCH_${architecture}=ON)
  else()
    set(options "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" -DKokkos_ENABLE_OPENMP=ON)
  endif()
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  nuphar_kokkos_step(-S "${work}/source" -B "${work}/build" -G "${CMAKE_GENERATOR}" ${options}
                     -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=20 -DCMAKE_CXX_EXTENSIONS=OFF
                     -DCMAKE_POSITION_INDEPENDENT_CODE=ON "-DCMAKE_INSTALL_PREFIX=${kokkos_prefix}")
  nuphar_kokkos_step(--build "${work}/build" --target install --parallel ${cores})
  file(COPY "${work}/source/LICENSE" DESTINATION "${kokkos_prefix}")
  # Two paths in this file would tie the installed Kokkos to this folder.
  file(GLOB record "${kokkos_prefix}/*/cmake/Kokkos/KokkosConfigCommon.cmake")
  file(READ "${record}" text)
  foreach(path "${work}/source" "${kokkos_prefix}")
    string(REPLACE "${path}" "\${CMAKE_CURRENT_LIST_DIR}/../../.." text "${text}")
  endforeach()
  file(WRITE "${record}" "${text}")
  file(REMOVE_RECURSE "${work}")
endfunction()

if(NUPHAR_CUDA)
  set(kokkos_device CUDA)
  # Kokkos 3.4's package makes its own CUDA:: targets unless they exist, and CMake 4 rejects those.
  find_package(CUDAToolkit REQUIRED)
else()
  set(kokkos_device OPENMP)
endif()

if(NOT EXISTS "${kokkos_prefix}/include/Kokkos_Core.hpp")
  # Trilinos installs a serial Kokkos under the same name, which has no Kokkos::kokkos target.
  find_package(Kokkos QUIET CONFIG)
  if(NOT TARGET Kokkos::kokkos)
    unset(Kokkos_DIR CACHE)
    nuphar_build_kokkos()
  endif()
endif()
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED CONFIG PATHS "${kokkos_prefix}" NO_DEFAULT_PATH)
endif()

if(Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Kokkos ${Kokkos_VERSION} in ${Kokkos_DIR} is too old: 3.4 is the oldest.")
endif()
if(NUPHAR_CUDA AND NOT "CUDA" IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR
    "The Kokkos in ${Kokkos_DIR} has no CUDA back end. Set Kokkos_ROOT to one that has, or take "
    "this one off CMAKE_PREFIX_PATH so that another is built.")
endif()
if(NOT NUPHAR_CUDA AND "CUDA" IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR
    "The Kokkos in ${Kokkos_DIR} runs on CUDA. Use the cuda preset, or set Kokkos_ROOT to an "
    "OpenMP one.")
endif()
if(NUPHAR_CUDA AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
  nuphar_require_kokkos_for_cuda_13(${Kokkos_VERSION})
endif()
set(kokkos_has_other_gpu FALSE)
if("HIP" IN_LIST Kokkos_DEVICES OR "SYCL" IN_LIST Kokkos_DEVICES)
  set(kokkos_has_other_gpu TRUE)
  message(WARNING "Nuphar has not been tested with HIP or SYCL. It will use its portable loops.")
elseif(NOT NUPHAR_CUDA AND NOT "OPENMP" IN_LIST Kokkos_DEVICES)
  message(WARNING "The Kokkos in ${Kokkos_DIR} has no OpenMP back end, so runs may use one core.")
endif()
if("CUDA_CONSTEXPR" IN_LIST Kokkos_OPTIONS)
  message(WARNING
    "This Kokkos has Kokkos_ENABLE_CUDA_CONSTEXPR on. With it, nvcc compiles a kernel that calls "
    "host-only code to nothing and gives no error. Prefer a Kokkos built without it.")
endif()
