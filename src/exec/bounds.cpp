#include "nuphar/exec/bounds.hpp"

#include <utility>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {

Fault* fault_record() {
  if (!Kokkos::is_initialized()) return nullptr;
  // Fields may outlive any context, so the record belongs to the process and is never freed.
  static auto* const record = new (PinnedSpace().allocate(sizeof(Fault))) Fault{};
  return record;
}

void report_fault(char const* label) {
  fence();
  if (fault_record()->count == 0) return;
  Fault const fault = std::exchange(*fault_record(), {});
  auto const text = [&](Index<3> const& I) {
    std::string list = std::to_string(I[0]);
    for (int j = 1; j < fault.dimensions; ++j) list += ", " + std::to_string(I[j]);
    return "(" + list + ")";
  };
  throw Error(Error::Kind::bad_input, std::string("kernel '") + label +
                                          "' went out of bounds at index " + text(fault.index) +
                                          ". Keep within " + text(fault.bounds.lower) + " to " +
                                          text(fault.bounds.upper - filled<3>(1)) + ".");
}

void refuse_host_access() {
  throw Error(Error::Kind::bad_input,
              "a Field or an Array was used outside a kernel, and its values are on the GPU. Bring "
              "them over with to_vector, or use a Table, which the host can read.");
}

void refuse_cells(char const* label) {
  throw Error(Error::Kind::bad_input,
              std::string("the loop '") + label +
                  "' runs over cells that its field does not have. Make the field from the loop's "
                  "grid, and stay within its ghosts.");
}

}  // namespace nuphar::detail
