#include "nuphar/exec/runtime.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <thread>
#include <utility>

#include "nuphar/exec/buffer.hpp"
#include "nuphar/exec/fused.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace nuphar {

Runtime::Runtime() : owner_(!Kokkos::is_initialized()) {
  if (!owner_) return;
#ifdef KOKKOS_ENABLE_CUDA
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
    throw Error(Error::Kind::resources,
                "this build runs on an NVIDIA GPU, and finds none. Check that nvidia-smi lists "
                "one, or use the CPU build (scripts/build cpu).");
  }
  if (ranks() > 1)
    setenv("KOKKOS_DEVICE_ID", std::to_string(detail::local_rank() % count).c_str(), 0);
#endif
#ifdef _OPENMP
  if (ranks() > 1 && std::getenv("OMP_NUM_THREADS") == nullptr) {
    int const cores = static_cast<int>(std::thread::hardware_concurrency());
    omp_set_num_threads(clamp(cores / detail::local_rank_count(), 1, omp_get_max_threads()));
  }
#endif
  // Kokkos would otherwise advise on thread binding at every start.
  setenv("KOKKOS_DISABLE_WARNINGS", "1", 0);
  Kokkos::initialize();
}

Runtime::~Runtime() {
  if (owner_) Kokkos::finalize();
}

namespace detail {
namespace {

Profile* recording = nullptr;

/// What the kernel and the control group of this process would still grant it.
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
  return bytes / local_rank_count();
}

}  // namespace

std::string backend_name() {
  std::string name = Kokkos::DefaultExecutionSpace::name();
  for (char& c : name) c = static_cast<char>(std::tolower(c));
  return name;
}

std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) +
         "." + std::to_string(KOKKOS_VERSION % 100);
}

#ifdef KOKKOS_ENABLE_CUDA

std::string device_description() { return Kokkos::Cuda().cuda_device_prop().name; }

std::int64_t available_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda("memory query", cudaMemGetInfo(&free, &total));
  int gpus = 1;
  cudaGetDeviceCount(&gpus);
  // A launcher that shows each rank one GPU may well have given each its own.
  return static_cast<std::int64_t>(free) / (gpus == 1 ? 1 : divide_up(local_rank_count(), gpus));
}

std::int64_t idle_host_memory() { return available_host_memory() / 2; }

void copy_bytes(void* to, void const* from, std::size_t count) {
  fence();
  check_cuda("copy", cudaMemcpy(to, from, count, cudaMemcpyDefault));
}

#else

std::string device_description() {
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): not static from Kokkos 4 on
  int const threads = Kokkos::DefaultExecutionSpace().concurrency();
  return std::to_string(threads) + (threads == 1 ? " CPU thread" : " CPU threads");
}

std::int64_t available_memory() { return available_host_memory(); }

std::int64_t idle_host_memory() { return 0; }

void copy_bytes(void* to, void const* from, std::size_t count) { std::memcpy(to, from, count); }

#endif

bool band_fills_grid(std::int64_t cells, std::int64_t band_cells) {
  return (on_gpu ? 6 : 16) * band_cells > cells || (cells > 0 && cells <= gang_cells);
}

void prefer_large_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE) && !defined(KOKKOS_ENABLE_CUDA)
  constexpr std::size_t page = std::size_t{1} << 21;
  if (std::align(page, page, start, bytes) != nullptr)
    madvise(start, bytes / page * page, MADV_HUGEPAGE);
#endif
}

std::int64_t& allocated_bytes() {
  static std::int64_t bytes = 0;
  return bytes;
}

double copy_bandwidth() {
  // Far larger than any cache, where there is room for that.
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

Fault* fault_record() {
#ifdef KOKKOS_ENABLE_CUDA
  static Fault* const record = [] {
    Fault* pinned = nullptr;
    if (cudaMallocHost(&pinned, sizeof(Fault)) == cudaSuccess) *pinned = {};
    return pinned;
  }();
  return record;
#else
  static Fault record{};
  return &record;
#endif
}

void report_fault(char const* label) {
  fence();
  Fault const fault = std::exchange(*fault_record(), {});
  if (fault.count == 0) return;
  auto const text = [&](Index<3> const& I) {
    std::string list = std::to_string(I[0]);
    for (int j = 1; j < fault.dimensions; ++j) list += ", " + std::to_string(I[j]);
    return "(" + list + ")";
  };
  throw Error(Error::Kind::bad_input, std::string("kernel '") + label +
                                          "' went out of bounds at index " + text(fault.index) +
                                          ". Keep within " + text(fault.bounds.lower) + " to " +
                                          text(fault.bounds.upper - filled<3>(1)) + ".");
}

void refuse_host_access() {
  throw Error(Error::Kind::bad_input,
              "a Field or an Array was used outside a kernel, and its values are on the GPU. Bring "
              "them over with to_vector, or use a Table, which the host can read.");
}

void fence() { Kokkos::fence(); }

void record_kernels(Profile* profile) {
  fence();
  recording = profile;
}

KernelScope::KernelScope(Label label, std::int64_t cells)
    : label_(label.name), bytes_(label.bytes * static_cast<double>(cells)) {
  if (Kokkos::Profiling::profileLibraryLoaded()) Kokkos::Profiling::pushRegion(label_);
}

KernelScope::~KernelScope() {
  if (Kokkos::Profiling::profileLibraryLoaded()) Kokkos::Profiling::popRegion();
  if (recording == nullptr) return;
  fence();
  Cost& cost = (*recording)[label_];
  cost.seconds += stopwatch_.seconds();
  cost.bytes += bytes_;
}

}  // namespace detail
}  // namespace nuphar
