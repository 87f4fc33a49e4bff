#include "io/background.hpp"

namespace nuphar::detail {

void Background::add(std::size_t bytes, std::function<void()> job) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return held_ <= capacity_ || failure_; });
  if (failure_) std::rethrow_exception(failure_);
  held_ += bytes;
  jobs_.emplace_back(bytes, std::move(job));
  changed_.notify_all();
}

bool Background::is_busy() {
  std::lock_guard const lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return !jobs_.empty();
}

void Background::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return jobs_.empty() || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

void Background::serve(std::stop_token const& stop) {
  std::unique_lock lock(mutex_);
  while (!failure_ && changed_.wait(lock, stop, [&] { return !jobs_.empty(); }) &&
         !stop.stop_requested()) {
    auto const job = std::move(jobs_.front().second);
    std::exception_ptr failure;
    lock.unlock();
    try {
      job();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    held_ -= jobs_.front().first;
    jobs_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace nuphar::detail
