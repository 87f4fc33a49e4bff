#pragma once

#include <cstdint>
#include <functional>

namespace nuphar::detail {

/// Calls work(n) for each n from 0 to count - 1, in parallel on the host's threads. It needs no
/// Runtime. If any calls throw, it rethrows the exception of the one with the lowest n.
void on_host_threads(std::int64_t count, std::function<void(std::int64_t)> const& work);

}  // namespace nuphar::detail
