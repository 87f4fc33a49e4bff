#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

#include "nuphar/core/stopwatch.hpp"
#include "nuphar/run/job_control.hpp"

namespace nuphar::detail {
namespace {

/// SIGXFSZ would kill a process whose file passes its limit. While it is ignored, the write fails.
constexpr std::array signals{SIGUSR1, SIGTERM, SIGINT, SIGXFSZ};

Stopwatch const since_launch;
std::atomic<bool> signalled = false;

/// A process has one handler for each signal, which all living StopRequests share.
std::mutex handlers_mutex;
int living = 0;
std::array<struct sigaction, signals.size()> programs_handlers;

void note_signal(int /*signal*/) { signalled = true; }

struct sigaction handler_of(int signal) {
  struct sigaction action {};
  action.sa_handler = signal == SIGXFSZ ? SIG_IGN : note_signal;
  action.sa_flags = static_cast<int>(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0));
  return action;
}

}  // namespace

StopRequests::StopRequests(double walltime) : walltime_(walltime) {
  std::lock_guard const lock(handlers_mutex);
  if (living++ > 0) return;
  signalled = false;
  for (std::size_t n = 0; n < signals.size(); ++n) {
    auto const action = handler_of(signals[n]);
    sigaction(signals[n], &action, &programs_handlers[n]);
  }
}

StopRequests::~StopRequests() {
  std::lock_guard const lock(handlers_mutex);
  if (--living > 0) return;
  for (std::size_t n = 0; n < signals.size(); ++n) {
    // A handler that the program has installed meanwhile stays. The first SIGINT leaves SIG_DFL.
    struct sigaction now {};
    sigaction(signals[n], nullptr, &now);
    if (now.sa_handler == handler_of(signals[n]).sa_handler || now.sa_handler == SIG_DFL)
      sigaction(signals[n], &programs_handlers[n], nullptr);
  }
}

bool StopRequests::any() const { return signalled || since_launch.seconds() >= walltime_; }

}  // namespace nuphar::detail
