#include "run/run.hpp"

#include "cli/commands.hpp"
#include "nuphar/exec/runtime.hpp"

namespace nuphar::detail {

int run(CaseOptions const& which, RunOptions const& options) {
  CaseFile from = load_case(which.name, which.overrides);
  Run run(from, options);
  if (run.is_done()) return 0;
  // The run that it once started from may be gone.
  if (run.resumes()) from.initial_from.clear();
  Runtime const runtime;
  return run.go(*start_case(from), {}, {});
}

}  // namespace nuphar::detail
