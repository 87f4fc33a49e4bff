// Starting the back end. This header does not include Kokkos and MPI.
#pragma once

#include <type_traits>

#include "nuphar/parallel/context.hpp"

namespace nuphar {

/// Makes Nuphar ready for use. It starts Kokkos, and under a launcher MPI, unless the program has
/// done so. Neither can start twice, so what a Runtime starts runs until the process exits, and
/// another Runtime may follow this one. All its ranks must make it, and end it, together.
class Runtime {
 public:
  /// Works on all launched processes. Inside another Runtime, it works on that one's ranks.
  Runtime() { start(); }

  /// Works on the ranks of an MPI_Comm. The program must have started MPI.
  template <class MpiComm>
  explicit Runtime(MpiComm communicator)
      : context_(detail::join(std::as_bytes(std::span(&communicator, 1)))) {
    static_assert(std::is_scalar_v<MpiComm>, "A Runtime takes an MPI_Comm, or no argument.");
    start();
  }

  /// The number of this rank, from 0, and the count of all ranks.
  static int rank() { return detail::this_rank(); }
  static int ranks() { return detail::rank_count(); }

 private:
  static void start();

  detail::RuntimeContext context_;
};

}  // namespace nuphar
