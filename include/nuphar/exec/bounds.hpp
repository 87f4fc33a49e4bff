// Catches accesses that would go wrong: out of bounds in a debug build, and from the host in any.
#pragma once

#include <Kokkos_Core.hpp>

#include "nuphar/grid/grid.hpp"

namespace nuphar::detail {

/// The first access out of bounds. An axis that the array lacks has the range from 0 to 1.
struct Fault {
  int count;
  int dimensions;
  Index<3> index;
  Region<3> bounds;
};

/// The one record, where both kernels and the host can reach it.
Fault* fault_record();

/// Waits for the kernel with this label, and throws an Error if it left a fault.
void report_fault(char const* label);

[[noreturn]] void refuse_host_access();

template <int D>
class Bounds {
 public:
  Bounds() = default;
  explicit Bounds(Region<D> const& valid) : valid_(valid) {}

  Region<D> const& valid() const { return valid_; }

  /// I, or in place of a faulty one, a valid index.
  NUPHAR_INLINE Index<D> checked(Index<D> const& I) const {
#if NUPHAR_CHECK_BOUNDS
    if (!valid_.contains(I)) {
      if (Kokkos::atomic_fetch_add(&fault_->count, 1) == 0) {
        fault_->dimensions = D;
        fault_->index = resized<3>(I);
        fault_->bounds = resized<3>(valid_);
      }
      return valid_.lower;
    }
#endif
    return I;
  }

  /// The same, for memory that only kernels can reach.
  NUPHAR_INLINE Index<D> checked_on_device(Index<D> const& I) const {
#if defined(KOKKOS_ENABLE_CUDA) && !defined(__CUDA_ARCH__)
    refuse_host_access();
#endif
    return checked(I);
  }

 private:
  Region<D> valid_{};
  Fault* fault_ = fault_record();
};

}  // namespace nuphar::detail
