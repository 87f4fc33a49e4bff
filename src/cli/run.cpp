#include "run/run.hpp"

#include "cli/commands.hpp"
#include "nuphar/exec/runtime.hpp"

namespace nuphar::detail {

int run(CaseOptions const& which, RunOptions const& options) {
  CaseFile from = load_case(which.name, which.overrides);
  // This is never destroyed, so that a repeated signal cannot kill the process while it leaves.
  [[maybe_unused]] static auto const* const volatile until_exit =
      new StopRequests(options.walltime);
  Run run(from, options);
  if (run.is_done()) return 0;
  // A resumed run does not need the checkpoint that it first started from, which may be gone.
  if (run.resumes()) from.initial_from.clear();
  Runtime const runtime;
  return run.go(*start_case(from), {}, {});
}

}  // namespace nuphar::detail
