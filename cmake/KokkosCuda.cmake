# Kokkos 3.4, the version in Debian and Ubuntu, predates CUDA 12, C++20 in nvcc, and GPUs after
# Ampere. These edits to a copy of its source add them. Later versions are left as they are.

function(nuphar_edit file old new)
  file(READ "${file}" text)
  string(FIND "${text}" "${old}" found)
  if(found EQUAL -1)
    message(FATAL_ERROR "Cannot adapt ${file} to CUDA: it lacks '${old}'.")
  endif()
  string(REPLACE "${old}" "${new}" text "${text}")
  file(WRITE "${file}" "${text}")
endfunction()

# Fails for the versions that CUDA 13 cannot compile. A 3.4 that works has had the edits below.
function(nuphar_require_kokkos_for_cuda_13 version)
  if(version VERSION_GREATER_EQUAL 3.5 AND version VERSION_LESS 4.7.1)
    message(FATAL_ERROR
      "CUDA 13 needs Kokkos 4.7.01 or later, and this is Kokkos ${version}. Use a newer Kokkos or "
      "CUDA 12, or let Nuphar build Debian's Kokkos 3.4, which it adapts to CUDA 13.")
  endif()
endfunction()

# Edits the source, and sets `result` to Kokkos's name for the compute capability.
function(nuphar_prepare_kokkos_for_cuda source capability result)
  execute_process(COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" --list-gpu-arch OUTPUT_VARIABLE listed)
  string(REGEX MATCHALL "[0-9]+" capabilities "${listed}")
  if(NOT capability IN_LIST capabilities)
    list(SORT capabilities COMPARE NATURAL)
    list(JOIN capabilities ", " capabilities)
    message(FATAL_ERROR
      "CUDA ${CUDAToolkit_VERSION} cannot build for compute capability '${capability}'. Set "
      "NUPHAR_CUDA_ARCH to one of ${capabilities}. A Volta card (70) needs CUDA 12.")
  endif()

  file(STRINGS "${source}/CMakeLists.txt" version REGEX "^set\\(Kokkos_VERSION_(MAJOR|MINOR|PATCH) ")
  string(REGEX MATCHALL "[0-9]+" version "${version}")
  list(JOIN version . version)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
    nuphar_require_kokkos_for_cuda_13(${version})
  endif()

  file(READ "${source}/cmake/kokkos_arch.cmake" architectures)
  if(architectures MATCHES "\\(([A-Z]+${capability}) +GPU")
    set(names ${CMAKE_MATCH_1})
  elseif(version MATCHES "^3\\.4\\.")
    set(names SM${capability})
  else()
    message(FATAL_ERROR
      "Kokkos ${version} does not know compute capability ${capability}. Use a newer Kokkos, or set "
      "NUPHAR_CUDA_ARCH to an earlier capability of the same generation.")
  endif()
  set(${result} ${names} PARENT_SCOPE)
  if(NOT version MATCHES "^3\\.4\\.")
    return()
  endif()

  set(cuda "${source}/core/src/Cuda")
  if(capability GREATER 86)
    nuphar_edit("${source}/cmake/kokkos_arch.cmake" "KOKKOS_ARCH_OPTION(AMPERE86"
                "KOKKOS_ARCH_OPTION(${names} GPU \"NVIDIA sm_${capability}\")\nKOKKOS_ARCH_OPTION(AMPERE86")
    nuphar_edit("${source}/cmake/kokkos_arch.cmake" "CHECK_CUDA_ARCH(AMPERE86"
                "CHECK_CUDA_ARCH(${names} sm_${capability})\nCHECK_CUDA_ARCH(AMPERE86")
    nuphar_edit("${cuda}/Kokkos_Cuda_BlockSize_Deduction.hpp" "case 86:"
                "case ${capability}: case 86:")
  endif()
  nuphar_edit("${source}/cmake/kokkos_test_cxx_std.cmake" "-std=c++14;-std=c++17"
              "-std=c++14;-std=c++17;-std=c++20")
  nuphar_edit("${source}/bin/nvcc_wrapper" "--std=c++17|-std=c++17)"
              "--std=c++17|-std=c++17|-std=c++20)")
  nuphar_edit("${source}/bin/nvcc_wrapper" "\ndefault_arch=\"sm_35\""
              "\ndefault_arch=\"sm_${capability}\"")
  nuphar_edit("${cuda}/Kokkos_Cuda_Half.hpp" "#ifdef KOKKOS_ENABLE_CUDA\n#if !("
              "#if defined(KOKKOS_ENABLE_CUDA) && __CUDACC_VER_MAJOR__ < 12\n#if !(")
  nuphar_edit("${cuda}/Kokkos_CudaSpace.cpp" "CUDA_SAFE_CALL(cudaMemPrefetchAsync(ptr, bytes, space.cuda_device(),"
    "#if CUDART_VERSION >= 13000
#define PREFETCH_TO(device) cudaMemLocation{cudaMemLocationTypeDevice, device}, 0
#else
#define PREFETCH_TO(device) device
#endif
    CUDA_SAFE_CALL(cudaMemPrefetchAsync(ptr, bytes, PREFETCH_TO(space.cuda_device()),")
endfunction()
