#include "nuphar/exec/device.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>

#include "nuphar/core/spelling.hpp"
#include "nuphar/core/stopwatch.hpp"
#include "nuphar/exec/loops.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "nuphar/exec/cuda/launch.hpp"
#endif

namespace nuphar::detail {
namespace {

/// This rank's share of the memory that Linux and the process's control group would still grant.
std::int64_t available_host_memory() {
  std::int64_t bytes = std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (std::int64_t kib = 0; word == "MemAvailable:" && meminfo >> kib) bytes = kib * 1024;
  }
  std::vector<std::string> limits{"/sys/fs/cgroup/memory/memory.limit_in_bytes"};
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::")) continue;
    for (auto end = line.size(); end != std::string::npos; end = line.rfind('/', end - 1)) {
      limits.push_back("/sys/fs/cgroup" + line.substr(3, end - 3) + "/memory.max");
    }
  }
  for (auto const& path : limits) {
    if (std::int64_t limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes / local_ranks().count;
}

template <class To, class From>
void copy_bytes(void* to, void const* from, std::size_t bytes) {
  if (bytes == 0) return;
  if constexpr (on_gpu) {
    using Kokkos::MemoryUnmanaged;
    Kokkos::deep_copy(
        space(), Kokkos::View<char*, To, MemoryUnmanaged>(static_cast<char*>(to), bytes),
        Kokkos::View<char const*, From, MemoryUnmanaged>(static_cast<char const*>(from), bytes));
    fence();
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace

bool backend_is_gpu() { return on_gpu; }
std::string backend_name() { return lower_case(Space::name()); }

std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) +
         "." + std::to_string(KOKKOS_VERSION % 100);
}

std::string loops_name() {
#ifdef NUPHAR_PORTABLE
  return "portable";
#else
  return "tuned";
#endif
}

#ifdef KOKKOS_ENABLE_CUDA

std::string device_description() { return space().cuda_device_prop().name; }

std::int64_t available_memory() {
  require_backend();
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda("memory query", cudaMemGetInfo(&free, &total));
  int gpus = 1;
  cudaGetDeviceCount(&gpus);
  // A launcher that shows each rank one GPU may well have given each its own.
  return static_cast<std::int64_t>(free) / (gpus == 1 ? 1 : divide_up(local_ranks().count, gpus));
}

#else

std::string device_description() {
  if (on_gpu) return backend_name() + " GPU";
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): not static from Kokkos 4 on
  int const threads = space().concurrency();
  return std::to_string(threads) + (threads == 1 ? " CPU thread" : " CPU threads");
}

// Kokkos cannot tell how much of a GPU's memory is free, so the host's figure stands in for it.
std::int64_t available_memory() { return available_host_memory(); }

#endif

std::int64_t idle_host_memory() { return on_gpu ? available_host_memory() / 2 : 0; }

std::shared_ptr<void> allocate_bytes(std::string const& label, std::size_t bytes) {
  auto const buffer =
      std::make_shared<Buffer<char>>(allocate<char>(label, static_cast<std::int64_t>(bytes)));
  return {buffer, buffer->data()};
}

void copy_to_host(void* to, void const* from, std::size_t bytes) {
  copy_bytes<Kokkos::HostSpace, Space::memory_space>(to, from, bytes);
}

void copy_to_device(void* to, void const* from, std::size_t bytes) {
  copy_bytes<Space::memory_space, Kokkos::HostSpace>(to, from, bytes);
}

bool band_fills_grid(std::int64_t cells, std::int64_t band_cells) {
  constexpr int small_grid = on_gpu ? 1 << 19 : 1 << 6;
  return (on_gpu ? 6 : 16) * band_cells > cells || (cells > 0 && cells <= small_grid);
}

bool tables_pay() {
#ifdef NUPHAR_TUNED_CUDA
  return true;
#else
  return false;
#endif
}

void prefer_large_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{1} << 21;
  if (!on_gpu && std::align(page, page, start, bytes) != nullptr)
    madvise(start, bytes / page * page, MADV_HUGEPAGE);
#endif
}

double copy_bandwidth() {
  // The arrays are far larger than any cache, where there is room for that.
  constexpr int row = 4096;
  auto const rows = static_cast<int>(clamp(available_memory() / 64 / row, 1, 32768));
  Region<2> const cells{{}, {row, rows}};
  auto const from = allocate<double>("copy", cells.size());
  auto const to = allocate<double>("copy", cells.size());
  double best = infinity;
  for (int repeat = 0; repeat < 5; ++repeat) {
    fence();
    wait_for_ranks();
    Stopwatch const stopwatch;
    for_each(
        "copy", cells, KOKKOS_LAMBDA(Index<2> I) { to(cells.rank(I)) = from(cells.rank(I)); });
    fence();
    wait_for_ranks();
    best = std::min(best, stopwatch.seconds());
  }
  return 2.0 * sizeof(double) * sum_over_ranks(static_cast<double>(cells.size())) / best;
}

}  // namespace nuphar::detail
