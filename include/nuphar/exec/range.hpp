// The flat loop that all other loops are built on.
#pragma once

#include "nuphar/exec/space.hpp"

#ifdef NUPHAR_TUNED_CUDA
#include "nuphar/exec/cuda/launch.hpp"
#endif

namespace nuphar::detail {

/// On a GPU, loops lay out their threads in blocks of 256.
inline constexpr int block_shift = 8;
inline constexpr int block_threads = 1 << block_shift;

/// The loop of launch_range on a CPU. It is compiled once, since one indirect call an item costs
/// little there, and a Kokkos loop for every kernel would take long to compile.
void launch_on_host(char const* label, std::int64_t count, void const* work,
                    void (*call)(void const*, std::int64_t));

template <int Group, class Work>
struct RangeItems {
  std::int64_t count;
  Work work;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(unsigned group, unsigned thread) const {
    if (auto const n = std::int64_t{group} * Group + thread; n < count) work(n);
  }
};

/// Calls work(n) for each n below `count`. On a GPU, the compiler leaves room for `Resident` groups
/// on each multiprocessor, or chooses for itself if that is 0. Small groups spread a short loop
/// over more multiprocessors, and an idle one makes room for the next one sooner.
template <int Resident = 0, int Group = 64, class Work>
void launch_range(char const* label, std::int64_t count, Work work) {
  if (count == 0) return;
#ifdef NUPHAR_TUNED_CUDA
  launch_blocks<Group, Resident>(label, (count + Group - 1) / Group,
                                 RangeItems<Group, Work>{count, std::move(work)});
#else
  if constexpr (on_gpu) {
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>,
                                       Kokkos::LaunchBounds<block_threads, Resident>>;
    Kokkos::parallel_for(label, light_weight(Policy(space(), 0, count)), work);
    check_launch(label);
  } else {
    launch_on_host(label, count, &work, [](void const* erased, std::int64_t n) {
      (*static_cast<Work const*>(erased))(n);
    });
  }
#endif
}

}  // namespace nuphar::detail
