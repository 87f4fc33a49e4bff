// Kokkos's execution space, and the memory through which kernels hand results to the host.
#pragma once

#include <Kokkos_Core.hpp>
#include <span>

#include "nuphar/exec/device.hpp"

// A default build replaces some loops by tuned ones: those in exec/cuda on an NVIDIA GPU, and those
// in exec/cpu on a CPU. A portable build uses only the loops in exec/kokkos.
#if defined(NUPHAR_PORTABLE)
#elif defined(KOKKOS_ENABLE_CUDA)
#define NUPHAR_TUNED_CUDA
#else
#define NUPHAR_TUNED_CPU
#endif

namespace nuphar {
namespace detail {

using Space = Kokkos::DefaultExecutionSpace;

}  // namespace detail

/// Whether this build runs its kernels on a GPU.
inline constexpr bool on_gpu = !std::is_same_v<detail::Space, Kokkos::DefaultHostExecutionSpace>;

namespace detail {

/// Memory of the host that kernels can write to.
#if defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

/// The instance of the execution space, and so the stream, of the current context.
Space const& space();

/// Throws if the kernel with this label could not be launched, or an earlier one has failed.
void check_launch(char const* label);

/// Without this hint, Kokkos passes a kernel of 512 bytes or more through constant memory, and the
/// launch then waits for the kernel before it.
template <class Policy>
auto light_weight(Policy const& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Numbers that a kernel writes straight into the host's memory. Their room is not given out again
/// while a copy of this lives.
struct KernelResults {
  char const* label;
  Kokkos::View<double*, PinnedSpace> room;
  std::size_t count;

  /// Waits until the kernel has written all of them. That is sooner than the kernel ends.
  std::span<double const> await() const;
};

KernelResults expect_results(char const* label, std::size_t count);

/// Gives room in the kernels' memory for the partial sums of one reduction.
double* partial_sums(std::size_t count);

}  // namespace detail
}  // namespace nuphar
