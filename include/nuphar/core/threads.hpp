#pragma once

#include <cstdint>
#include <functional>

namespace nuphar::detail {

/// Calls work(n) for each n below `count` on the host's threads, with or without a Runtime. If
/// calls throw, the exception of the lowest n is passed on.
void on_host_threads(std::int64_t count, std::function<void(std::int64_t)> const& work);

}  // namespace nuphar::detail
