// Kokkos's execution space, and the flat loop that all other loops are built on.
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

/// The loop of launch_range on a CPU. It is compiled once, since one indirect call an item costs
/// little there, and a Kokkos loop for every kernel would take long to compile.
void launch_on_host(char const* label, std::int64_t count, void const* work,
                    void (*call)(void const*, std::int64_t));

/// Calls work(n) for each n below `count`, through a Kokkos::RangePolicy.
template <class Bounds = Kokkos::LaunchBounds<>, class Work>
void launch_range(char const* label, std::int64_t count, Work const& work) {
  if (count == 0) return;
  if constexpr (on_gpu) {
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>, Bounds>;
    Kokkos::parallel_for(label, light_weight(Policy(space(), 0, count)), work);
    check_launch(label);
  } else {
    launch_on_host(label, count, &work, [](void const* erased, std::int64_t n) {
      (*static_cast<Work const*>(erased))(n);
    });
  }
}

/// Gives room for numbers that the next kernel writes straight into the host's memory.
std::span<double> expect_results(std::size_t count);

/// Waits until the kernel has written all of them. That is sooner than the kernel ends.
void await_results(char const* label, std::span<double const> results);

/// Gives room in the kernels' memory for the partial sums of one reduction.
double* partial_sums(std::size_t count);

}  // namespace detail
}  // namespace nuphar
