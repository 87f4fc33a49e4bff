// The back end: starting it, and what it can tell of itself. This header does without Kokkos.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include "nuphar/parallel/communicator.hpp"

namespace nuphar {

/// Starts Kokkos, and under mpirun MPI, unless they run already, and stops them at the end. It must
/// outlive every field.
class Runtime {
 public:
  Runtime();
  ~Runtime();
  Runtime(Runtime const&) = delete;
  Runtime& operator=(Runtime const&) = delete;

  /// The number of this process, from 0, and how many there are.
  static int rank() { return detail::this_rank(); }
  static int ranks() { return detail::rank_count(); }

 private:
  detail::Ranks ranks_;
  bool owner_;
};

namespace detail {

/// "cuda", "openmp" or "serial".
std::string backend_name();
std::string kokkos_version();

/// The GPU's name or the number of threads. Needs a Runtime.
std::string device_description();

/// Bytes that this rank's fields can still take, if the ranks beside it take as many. Needs a
/// Runtime.
std::int64_t available_memory();

/// The host's memory that this rank can spare while its kernels work elsewhere: none on a CPU.
std::int64_t idle_host_memory();

/// Whether a band is so much of a grid, or the grid so small, that plain loops over all of its
/// cells are faster than loops inside and outside the band.
bool band_fills_grid(std::int64_t cells, std::int64_t band_cells);

/// Asks for large pages under an array that is still untouched, if it is in the host's memory.
void prefer_large_pages(void* start, std::size_t bytes);

/// Copies between any two kinds of memory, once all kernels are done.
void copy_bytes(void* to, void const* from, std::size_t count);

/// A running count of the bytes allocated for kernels. Owners take differences of it.
std::int64_t& allocated_bytes();

/// Bytes read and written a second by a large copy. Needs a Runtime.
double copy_bandwidth();

/// Waits for all kernels.
void fence();

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// The name of a loop, and if it is known, the least that the loop must read and write for a cell.
struct Label {
  char const* name;
  double bytes;

  Label(char const* text, double bytes_per_cell = 0) : name(text), bytes(bytes_per_cell) {}
};

/// The label of a loop that moves so many values of type T for each cell.
template <class T>
Label traffic(char const* name, double values) {
  return {name, values * sizeof(T)};
}

struct Cost {
  double seconds = 0;
  double bytes = 0;
};

/// What was spent under each label.
using Profile = std::map<std::string, Cost>;

/// Times every kernel into `profile` from now on, at the price of a fence each. Null ends that.
void record_kernels(Profile* profile);

/// Names the kernels launched in its scope, for record_kernels and for Kokkos's tools.
class KernelScope {
 public:
  explicit KernelScope(Label label, std::int64_t cells = 0);
  ~KernelScope();
  KernelScope(KernelScope const&) = delete;
  KernelScope& operator=(KernelScope const&) = delete;

 private:
  char const* label_;
  double bytes_;
  Stopwatch stopwatch_;
};

}  // namespace detail
}  // namespace nuphar
