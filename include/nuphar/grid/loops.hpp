// Parallel loops over cells. A body is a KOKKOS_LAMBDA of an Index. It may not write what another
// cell's body reads. The label names the loop in profiles.
#pragma once

#include <Kokkos_Core.hpp>

#include "nuphar/grid/runtime.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "nuphar/grid/launch_cuda.hpp"
#else
#include "nuphar/grid/launch_cpu.hpp"
#endif

namespace nuphar {
namespace detail {

// The back ends run a loop as write(I, read(I)), so that they may read ahead.

struct ReadNothing {
  NUPHAR_INLINE ReadNothing operator()(auto const& /*I*/) const { return {}; }
};

template <class Body>
struct Call {
  Body body;
  NUPHAR_INLINE void operator()(auto const& I, ReadNothing /*value*/) const { body(I); }
};

template <class Out>
struct Store {
  Out out;
  NUPHAR_INLINE void operator()(auto const& I, auto const& value) const { out.set(I, value); }
};

/// Passes a value on to a reduction, as a Vec.
struct Pass {
  template <class T, int N>
  NUPHAR_INLINE Vec<T, N> operator()(auto const& /*I*/, Vec<T, N> const& values) const {
    return values;
  }
  NUPHAR_INLINE Vec<double, 1> operator()(auto const& /*I*/, double value) const { return {value}; }
};

/// Reduces write(I, read(I)) by the rule of Tally<N, S>. Only `write` may change fields.
template <int N, int S, class Cells, class Read, class Write = Pass>
Vec<double, N> tally(char const* label, Cells const& cells, Read const& read,
                     Write const& write = {}) {
  KernelScope const scope(label);
  return launch_tally<Tally<N, S>>(label, cells, read, write);
}

}  // namespace detail

/// Calls body(I) for each cell.
template <class Cells, class Body>
void for_each(char const* label, Cells const& cells, Body const& body) {
  detail::KernelScope const scope(label);
  detail::launch(label, cells, detail::ReadNothing{}, detail::Call<Body>{body});
}

/// Sets `out` to formula(I) in each cell: a value for a Field, a Vec for a FaceField. On a GPU this
/// is faster than for_each, since neighbouring cells can share their loads.
template <class Cells, class Out, class Formula>
void assign(char const* label, Cells const& cells, Out const& out, Formula const& formula) {
  detail::KernelScope const scope(label);
  detail::launch(label, cells, formula, detail::Store<Out>{out});
}

/// The sum of formula(I) over the cells, taken in double and in the same order on every run.
template <class Cells, class Formula>
double reduce(char const* label, Cells const& cells, Formula const& formula) {
  return detail::tally<1, 1>(label, cells, formula)[0];
}

/// The largest formula(I) over the cells: NaN if any is, and minus infinity if there are none.
template <class Cells, class Formula>
double reduce_max(char const* label, Cells const& cells, Formula const& formula) {
  return detail::tally<1, 0>(label, cells, formula)[0];
}

}  // namespace nuphar
