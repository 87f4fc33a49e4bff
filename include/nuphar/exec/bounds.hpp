// Catches accesses that would go wrong. A debug build finds those that are out of bounds, and every
// GPU build finds those from the host.
#pragma once

#include "nuphar/core/region.hpp"
#include "nuphar/exec/space.hpp"

namespace nuphar::detail {

/// The first access out of bounds. An axis that the array lacks has the range from 0 to 1.
struct Fault {
  int count;
  int dimensions;
  Index<3> index;
  Region<3> bounds;
};

/// Gives the one record of faults, which both kernels and the host can reach.
Fault* fault_record();

/// Waits for the kernel with this label, and throws an Error if it left a fault.
void report_fault(char const* label);

[[noreturn]] void refuse_host_access();
[[noreturn]] void refuse_cells(char const* label);

template <int D>
class Bounds {
 public:
  Bounds() = default;
  explicit Bounds(Region<D> const& valid) : valid_(valid) {}

  NUPHAR_INLINE Region<D> const& valid() const { return valid_; }

  /// Gives I. If I is out of bounds, it records the fault and gives a valid index instead.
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
#if !NUPHAR_DEVICE_PASS
    if constexpr (on_gpu) refuse_host_access();
#endif
    return checked(I);
  }

 private:
  Region<D> valid_{};
  Fault* fault_ = fault_record();
};

}  // namespace nuphar::detail
