#include "nuphar/core/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

namespace nuphar::detail {
namespace {

/// Returns the number of cores that this process may use, or OMP_NUM_THREADS if that is smaller.
int thread_count() {
  cpu_set_t cores;
  int const allowed = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  char const* const setting = std::getenv("OMP_NUM_THREADS");
  int const wanted = setting == nullptr ? 0 : std::atoi(setting);
  return wanted > 0 ? std::min(wanted, allowed) : allowed;
}

}  // namespace

void on_host_threads(std::int64_t count, std::function<void(std::int64_t)> const& work) {
  std::atomic<std::int64_t> next = 0;
  std::mutex mutex;
  std::int64_t first_failed = count;
  std::exception_ptr failure;
  auto const serve = [&] {
    for (std::int64_t n = next++; n < count; n = next++) {
      try {
        work(n);
      } catch (...) {
        next = count;
        std::lock_guard const lock(mutex);
        if (n < first_failed) failure = std::current_exception();
        first_failed = std::min(first_failed, n);
      }
    }
  };
  std::vector<std::jthread> others;
  for (auto n = std::min<std::int64_t>(count, thread_count()); n > 1; --n) {
    others.emplace_back(serve);
  }
  serve();
  others.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace nuphar::detail
