// The processor and memory that kernels use, as host code sees them. The functions act on the
// current Context. This header does not include Kokkos.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "nuphar/parallel/context.hpp"

namespace nuphar::detail {

/// The name of Kokkos's back end, such as "cuda", "openmp" or "serial".
std::string backend_name();
std::string kokkos_version();

/// "portable" if every loop runs through Kokkos's policies alone, and otherwise "tuned".
std::string loops_name();

/// The GPU's name, or the number of threads.
std::string device_description();

/// The bytes that this rank's fields can still take, if the other ranks here take as many.
std::int64_t available_memory();

/// The host memory that this rank can spare while its kernels work on a GPU. On a CPU it is zero.
std::int64_t idle_host_memory();

/// Whether a band is so much of a grid, or the grid so small, that plain loops over all cells are
/// faster than separate loops inside and outside the band.
bool band_fills_grid(std::int64_t cells, std::int64_t band_cells);

/// Whether a product with a table is quicker than the loops over multigrid's smallest levels.
bool tables_pay();

/// Asks for large pages under an array that is still untouched, if it is in the host's memory.
void prefer_large_pages(void* start, std::size_t bytes);

/// Gives zeroed memory that kernels see, for code that cannot name a Buffer.
std::shared_ptr<void> allocate_bytes(std::string const& label, std::size_t bytes);

/// These copy between the host's memory and the kernels', after all earlier kernels.
void copy_to_host(void* to, void const* from, std::size_t bytes);
void copy_to_device(void* to, void const* from, std::size_t bytes);

/// A running count of the bytes that the context has allocated for kernels.
std::int64_t& allocated_bytes();

/// The bytes that a large copy reads and writes in a second, on all ranks together.
double copy_bandwidth();

/// From now on, loops take fewer CPU threads while other programs need the cores. OpenMP may then
/// replace threads that Kokkos has numbered, so this is not for programs with kernels of their own.
void yield_busy_cores();

/// Waits for all kernels of the context.
void fence();

/// Throws if there is no Runtime, and the program has not started Kokkos either.
void require_backend();

/// Calls work() in another context. Its kernels run after
/// those that the caller has launched, and they are done when this returns.
void run_in(Context& context, std::function<void()> const& work);

/// The number of threads that are now inside `run_in`, but at least 1. They share the processor.
int working_side_by_side();

}  // namespace nuphar::detail
