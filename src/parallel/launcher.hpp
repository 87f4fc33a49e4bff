// What launchers such as mpirun and srun tell a process through its environment.
#pragma once

#include <cstdlib>

namespace nuphar::detail {

/// The value of an environment variable, or `otherwise` if it is not set.
inline int setting(char const* name, int otherwise = 0) {
  char const* const text = std::getenv(name);
  return text == nullptr ? otherwise : std::atoi(text);
}

/// Whether this process is one of several that were started together.
inline bool was_launched() {
  bool const several = setting("OMPI_COMM_WORLD_SIZE") > 1 || setting("PMI_SIZE") > 1 ||
                       setting("SLURM_STEP_NUM_TASKS") > 1 || setting("PALS_LOCAL_SIZE") > 0;
  return setting("NUPHAR_MPI", several ? 1 : 0) > 0;
}

/// The number of processes that the launcher started, or 0 if it does not say. Slurm comes last,
/// because mpirun starts its daemons through srun, and the ranks inherit the daemons' count.
inline int launched_processes() {
  return setting("OMPI_COMM_WORLD_SIZE", setting("PMI_SIZE", setting("SLURM_STEP_NUM_TASKS")));
}

}  // namespace nuphar::detail
