// The back end: starting it, and what it can tell of itself. This header does without Kokkos.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

namespace nuphar {

/// Starts Kokkos, unless it runs already, and stops it at the end. It must outlive every field.
class Runtime {
 public:
  Runtime();
  ~Runtime();
  Runtime(Runtime const&) = delete;
  Runtime& operator=(Runtime const&) = delete;

 private:
  bool owner_;
};

namespace detail {

/// "cuda", "openmp" or "serial".
std::string backend_name();
std::string kokkos_version();

/// The GPU's name or the number of threads. Needs a Runtime.
std::string device_description();

/// Bytes that fields can still take. Needs a Runtime.
std::int64_t available_memory();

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

/// Seconds spent under each kernel label.
using Profile = std::map<std::string, double>;

/// Times every kernel into `profile` from now on, at the price of a fence each. Null ends that.
void record_kernels(Profile* profile);

/// Names the kernels launched in its scope, for record_kernels and for Kokkos's tools.
class KernelScope {
 public:
  explicit KernelScope(char const* label);
  ~KernelScope();
  KernelScope(KernelScope const&) = delete;
  KernelScope& operator=(KernelScope const&) = delete;

 private:
  char const* label_;
  Stopwatch stopwatch_;
};

}  // namespace detail
}  // namespace nuphar
