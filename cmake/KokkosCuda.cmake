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

# Edits the source, and sets `result` to Kokkos's name for the compute capability.
function(nuphar_prepare_kokkos_for_cuda source capability result)
  set(names VOLTA70 TURING75 AMPERE80 AMPERE86 ADA89 HOPPER90 BLACKWELL100 BLACKWELL120)
  list(FILTER names INCLUDE REGEX "[A-Z]${capability}$")
  if(NOT names)
    message(FATAL_ERROR "Unknown compute capability '${capability}'. Set NUPHAR_CUDA_ARCH to one "
                        "of 70, 75, 80, 86, 89, 90, 100 and 120.")
  endif()
  set(${result} ${names} PARENT_SCOPE)

  file(STRINGS "${source}/CMakeLists.txt" version REGEX "set\\(Kokkos_VERSION_(MAJOR|MINOR) ")
  if(NOT version MATCHES "MAJOR 3\\).*MINOR 4\\)")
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
