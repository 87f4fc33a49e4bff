// Starts Kokkos once for the process, and gives each context its stream and its scratch memory.
#include "nuphar/exec/runtime.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <mutex>

#include "exec/crew.hpp"
#include "nuphar/core/stopwatch.hpp"
#include "nuphar/exec/buffer.hpp"
#include "nuphar/exec/profile.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "nuphar/exec/cuda/launch.hpp"
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

namespace nuphar {
namespace detail {
namespace {

/// The options for Kokkos::initialize. What the environment sets is left to Kokkos.
std::vector<std::string> kokkos_options() {
  std::vector<std::string> options{"nuphar"};
  [[maybe_unused]] auto const unless_set = [&](char const* variable, std::string const& option) {
    if (std::getenv(variable) == nullptr) options.push_back(option);
  };
  // Kokkos would otherwise advise on the binding of threads at every start.
  unless_set("KOKKOS_DISABLE_WARNINGS", "--kokkos-disable-warnings");
#if defined(KOKKOS_ENABLE_CUDA)
  int gpus = 0;
  if (cudaError_t const status = cudaGetDeviceCount(&gpus); status != cudaSuccess) {
    throw Error(Error::Kind::resources,
                std::string("this build runs on an NVIDIA GPU, and CUDA cannot use one: ") +
                    cudaGetErrorString(status) +
                    ". Check that nvidia-smi lists a GPU, with a driver for CUDA " +
                    std::to_string(CUDART_VERSION / 1000) +
                    " or later, or use the CPU build (scripts/build cpu).");
  }
  if (rank_count() > 1)
    unless_set("KOKKOS_DEVICE_ID",
               "--kokkos-device-id=" + std::to_string(local_ranks().rank % gpus));
#elif defined(_OPENMP)
  // OpenMP counts the cores of this process's affinity mask, which other ranks may share.
  int const threads = max(omp_get_num_procs() / local_ranks().sharing_cores, 1);
  std::string const option = KOKKOS_VERSION < 30700 ? "--kokkos-threads=" : "--kokkos-num-threads=";
  if (rank_count() > 1 && std::getenv("KOKKOS_NUM_THREADS") == nullptr)
    unless_set("OMP_NUM_THREADS", option + std::to_string(min(threads, omp_get_max_threads())));
#endif
  return options;
}

/// Kokkos, if Nuphar has started it. It is finalised when the process exits, after the last context
/// that uses it.
struct OwnKokkos {
  OwnKokkos() {
    std::vector<std::string> options = kokkos_options();
    std::vector<char*> arguments(options.size() + 1);
    std::ranges::transform(options, arguments.begin(), [](std::string& o) { return o.data(); });
    int count = static_cast<int>(options.size());
    Kokkos::initialize(count, arguments.data());
  }

  ~OwnKokkos() {
    if (Kokkos::is_initialized()) Kokkos::finalize();
  }

  OwnKokkos(OwnKokkos const&) = delete;
  OwnKokkos& operator=(OwnKokkos const&) = delete;
};

std::mutex starting;
std::weak_ptr<OwnKokkos> own_kokkos;
std::atomic<bool> kokkos_ended = false;
std::atomic<bool> yields_cores = false;
std::atomic<int> threads_at_work = 0;

/// While any of these lives on a thread, that thread counts as one that is at work.
class AtWork {
 public:
  AtWork() { threads_at_work += int{depth_++ == 0}; }
  ~AtWork() { threads_at_work -= int{--depth_ == 0}; }
  AtWork(AtWork const&) = delete;
  AtWork& operator=(AtWork const&) = delete;

 private:
  static inline thread_local int depth_ = 0;
};

/// A program may finalise Kokkos itself while contexts still live.
void watch_for_the_end() {
  static std::once_flag once;
  std::call_once(once, [] {
    Kokkos::push_finalize_hook([] {
      kokkos_ended = true;
      Context::release_all();
    });
  });
}

/// A stream that no other context uses.
class OwnStream {
 public:
#ifdef KOKKOS_ENABLE_CUDA
  OwnStream() {
    check_cuda("new stream", cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }
  ~OwnStream() { cudaStreamDestroy(stream_); }
  Space space() const { return Space(stream_); }

 private:
  cudaStream_t stream_ = nullptr;
#elif KOKKOS_VERSION >= 40000
  static Space space() {
    return Kokkos::Experimental::partition_space(Space(), std::vector<int>{1})[0];
  }
#else
  // Kokkos 3 has only one instance on a CPU. It runs the loops of other threads on those threads.
  static Space space() { return {}; }
#endif
};

/// CUDA keeps a current GPU for each thread of the host, and a new thread starts with the first.
void choose_gpu() {
#ifdef KOKKOS_ENABLE_CUDA
  thread_local cudaError_t const status = cudaSetDevice(Space().cuda_device());
  check_cuda("choice of GPU", status);
#endif
}

/// What a context needs to launch kernels.
struct Device {
  std::shared_ptr<OwnKokkos> kokkos = own_kokkos.lock();
  std::unique_ptr<OwnStream> stream =
      Context::current().stream() == Context::Stream::own ? std::make_unique<OwnStream>() : nullptr;
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): it is not static on a GPU
  Space space = stream ? stream->space() : Space();
  Buffer<double> partial_sums;
  std::vector<Buffer<double>> scratch_rooms;
  std::vector<decltype(KernelResults::room)> results;
  std::int64_t allocated_bytes = 0;
  Profile* profile = nullptr;

  Device() {
    watch_for_the_end();
    if (stream) Space().fence();
  }
  ~Device() {
    if (stream) space.fence();
  }
  Device(Device const&) = delete;
  Device& operator=(Device const&) = delete;
};

Device& device() {
  require_backend();
  return Context::current().resource<Device>();
}

/// Gives one of the rooms that nothing else refers to. It adds an empty one if need be.
template <class Room>
Room& unused_of(std::vector<Room>& rooms) {
  auto const found = std::ranges::find_if(rooms, [](Room const& r) { return r.use_count() <= 1; });
  return found != rooms.end() ? *found : rooms.emplace_back();
}

/// A NaN that no sum gives. It marks a result that has not arrived.
constexpr std::uint64_t not_yet = 0x7FF5'5555'5555'5555;

void fence_after([[maybe_unused]] char const* label) {
#ifdef KOKKOS_ENABLE_CUDA
  // Kokkos's own fence would abort the process on a failure.
  check_cuda(label, cudaStreamSynchronize(space().cuda_stream()));
#else
  if constexpr (on_gpu) space().fence();
#endif
}

/// Whether all kernels have ended. With CUDA it does not wait for them, since the caller may need
/// only an earlier one.
bool has_ended(char const* label) {
#ifdef KOKKOS_ENABLE_CUDA
  if (cudaStreamQuery(space().cuda_stream()) == cudaErrorNotReady) {
    cudaGetLastError();  // The next launch must not take this answer for its own failure.
    return false;
  }
#endif
  fence_after(label);
  return true;
}

}  // namespace

void require_backend() {
  if (!Kokkos::is_initialized()) {
    throw Error(Error::Kind::bad_input,
                kokkos_ended ? "Kokkos has been finalised, and cannot start again. Call "
                               "Kokkos::finalize after the last use of Nuphar."
                             : "Nuphar has not been started. Declare a nuphar::Runtime first in "
                               "main, before any field, array or Simulation.");
  }
  choose_gpu();
}

Space const& space() { return device().space; }
std::int64_t& allocated_bytes() { return device().allocated_bytes; }
void fence() { fence_after("fence"); }
int working_side_by_side() { return max(threads_at_work.load(), 1); }
void yield_busy_cores() { yields_cores = true; }

#ifdef KOKKOS_ENABLE_CUDA

void check_cuda(char const* label, cudaError_t status) {
  if (status == cudaSuccess) return;
  throw Error(Error::Kind::resources, std::string("CUDA failed in or before '") + label +
                                          "': " + cudaGetErrorString(status));
}

void check_launch(char const* label) { check_cuda(label, cudaGetLastError()); }

#else

void check_launch(char const* /*label*/) {}

#endif

void run_in(Context& context, std::function<void()> const& work) {
  require_backend();
  if (Context::find() != nullptr) fence();
  // The program may also have launched kernels on Kokkos's default instance itself.
  if constexpr (on_gpu) Space().fence();
  Context::Scope const scope(context);
  AtWork const at_work;
  work();
  fence();
}

void launch_on_host([[maybe_unused]] char const* label, [[maybe_unused]] std::int64_t count,
                    [[maybe_unused]] void const* work,
                    [[maybe_unused]] void (*call)(void const*, std::int64_t)) {
#ifndef KOKKOS_ENABLE_CUDA
  Space const& threads = space();
#ifdef NUPHAR_TUNED_CPU
  // Waking the other threads would take longer than a single item does.
  if (count == 1 && !Kokkos::Profiling::profileLibraryLoaded()) return call(work, 0);
#endif
#if defined(NUPHAR_TUNED_CPU) && defined(_OPENMP)
  if (yields_cores && !Kokkos::Profiling::profileLibraryLoaded()) {
    thread_local Crew crew;
    // NOLINTNEXTLINE(readability-static-accessed-through-instance): not static from Kokkos 4 on
    int const share = max(threads.concurrency() / working_side_by_side(), 1);
#pragma omp parallel for num_threads(share > 1 ? crew.threads(share) : 1) schedule(static)
    for (std::int64_t n = 0; n < count; ++n) call(work, n);
    return;
  }
#endif
  if constexpr (!on_gpu) {
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
    Kokkos::parallel_for(label, Policy(threads, 0, count), [=](std::int64_t n) { call(work, n); });
  }
#endif
}

KernelResults expect_results(char const* label, std::size_t count) {
  auto* const room = &unused_of(device().results);
  if (count >= room->size()) {
    fence();
    *room = decltype(KernelResults::room)(
        Kokkos::view_alloc("results", Kokkos::WithoutInitializing), 2 * count + 4096);
  }
  std::fill_n(room->data(), count, std::bit_cast<double>(not_yet));
  return {label, *room, count};
}

std::span<double const> KernelResults::await() const {
  std::span<double const> const results(room.data(), count);
  double const volatile* const values = results.data();
  // After so many looks, the kernel is either long or has failed.
  constexpr int most_looks = 1 << 16;
  for (std::size_t arrived = 0, looks = 1; arrived < results.size(); ++looks) {
    double const value = values[arrived];
    if (std::bit_cast<std::uint64_t>(value) != not_yet) ++arrived;
    if (looks % most_looks == 0 && has_ended(label)) break;
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return results;
}

double* partial_sums(std::size_t count) {
  reserve(device().partial_sums, "partial sums", static_cast<std::int64_t>(count));
  return device().partial_sums.data();
}

Buffer<double> scratch_room(std::int64_t bytes) {
  constexpr std::int64_t most_kept = 8 << 20;
  auto* const unused = &unused_of(device().scratch_rooms);
  std::int64_t const count = bytes / 8 + 1;
  if (count <= static_cast<std::int64_t>(unused->size())) return *unused;
  auto room = allocate<double>("scratch", count);
  allocated_bytes() -= 8 * count;
  if (bytes <= most_kept) *unused = room;
  return room;
}

void record_kernels(Profile* profile) {
  fence();
  device().profile = profile;
}

KernelTimer::KernelTimer(Label label, std::int64_t cells) {
  Device const& current = device();
  if (current.profile == nullptr) return;
  Cost& cost = (*current.profile)[label.name];
  cost.bytes += label.bytes * static_cast<double>(cells);
  stop_ = [&cost, &current, stopwatch = Stopwatch()] {
    current.space.fence();
    cost.seconds += stopwatch.seconds();
  };
}

KernelTimer::~KernelTimer() {
  if (stop_ && std::uncaught_exceptions() == 0) stop_();
}

}  // namespace detail

void Runtime::start() {
  std::lock_guard const lock(detail::starting);
  if (!Kokkos::is_initialized() && !detail::kokkos_ended) {
    static auto const kokkos = std::make_shared<detail::OwnKokkos>();
    detail::own_kokkos = kokkos;
  }
  detail::require_backend();
  detail::watch_for_the_end();
}

}  // namespace nuphar
