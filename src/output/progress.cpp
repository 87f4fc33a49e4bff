#include "output/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace nuphar::detail {

Progress::Progress(Clock const& clock, double end, std::int64_t most_steps)
    : clock_(clock),
      end_(end),
      most_steps_(static_cast<double>(most_steps)),
      terminal_(isatty(STDOUT_FILENO) != 0) {}

Progress::~Progress() {
  if (terminal_ && shown_at_ > 0) std::fputs("\n", stdout);
}

double Progress::fraction_done() const {
  return max(clock_.time() / end_, static_cast<double>(clock_.steps()) / most_steps_);
}

void Progress::show() {
  double const done = fraction_done();
  double const seconds = stopwatch_.seconds();
  auto const tenths = static_cast<int>(10 * done);
  if (tenths == shown_tenths_ && seconds - shown_at_ < (terminal_ ? 0.2 : 60)) return;
  shown_at_ = seconds;
  shown_tenths_ = tenths;
  auto const left =
      static_cast<std::int64_t>(min(seconds * (1 - done) / (done - fraction_at_start_), 1e9));
  std::string const status =
      fmt::format("{:3.0f}%  t = {:<8.5g} step {}  {}:{:02}:{:02} left", std::floor(100 * done),
                  clock_.time(), clock_.steps(), left / 3600, left / 60 % 60, left % 60);
  if (terminal_) {
    fmt::print("\r[{:.<24}] {}\033[K", std::string(static_cast<int>(24 * done), '#'), status);
  } else {
    fmt::print("{}\n", status);
  }
  std::fflush(stdout);
}

}  // namespace nuphar::detail
