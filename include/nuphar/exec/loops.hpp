// Parallel loops over cells or a count. A body is a KOKKOS_LAMBDA of an Index, or of an int. It may
// not write what another's body reads. The label names the loop in profiles and in errors.
// Ranks share the cells of a grid, and each runs all of any other loop.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstring>

#include "nuphar/core/number.hpp"
#include "nuphar/exec/bounds.hpp"
#include "nuphar/exec/buffer.hpp"
#include "nuphar/parallel/partition.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "nuphar/exec/kokkos/launch.hpp"
#else
#include "nuphar/exec/cpu/launch.hpp"
#endif

namespace nuphar {

/// Whether this build runs its kernels on a GPU.
inline constexpr bool on_gpu =
    !std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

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

template <class T, int D>
struct Gather {
  Region<D> cells;
  T* out;
  NUPHAR_INLINE void set(Index<D> const& I, T const& value) const { out[cells.rank(I)] = value; }
};

/// Passes a Vec on to a reduction.
struct Pass {
  NUPHAR_INLINE auto operator()(auto const& /*I*/, auto const& terms) const { return terms; }
};

/// Passes on all the numbers of a value, in double.
struct Widen {
  NUPHAR_INLINE auto operator()(auto const& /*I*/, auto const& value) const {
    return flattened(value);
  }
};

template <class Body>
struct Counted {
  Body body;
  NUPHAR_INLINE auto operator()(Index<1> const& I) const { return body(I[0]); }
};

/// The cells that a loop runs over. A count becomes a row of them.
template <class Cells>
auto as_cells(Cells const& cells) {
  if constexpr (std::is_integral_v<Cells>) {
    return Region<1>{{0}, {checked_count(static_cast<std::int64_t>(cells))}};
  } else {
    return cells;
  }
}

/// The body of a loop over those cells.
template <class Cells, class Body>
auto as_body(Body const& body) {
  static_assert(sizeof(Body) <= 4096,
                "This kernel captures more than 4 KB. Put its large arrays in a nuphar::Table, "
                "made from a std::vector, and capture that.");
  if constexpr (std::is_integral_v<Cells>) {
    return Counted<Body>{body};
  } else {
    return body;
  }
}

/// What a formula gives in one of those cells.
template <class Cells, class Formula>
using Result = std::remove_cvref_t<
    std::invoke_result_t<decltype(as_body<Cells>(std::declval<Formula>())),
                         decltype(Region<decltype(as_cells(Cells{}))::dimensions>::lower)>>;

/// The region that a set of cells lies in.
auto& region_of(auto& cells) {
  if constexpr (requires { cells.region; }) {
    return cells.region;
  } else {
    return cells;
  }
}

template <class Cells, class Read, class Write>
void loop(Label label, Cells cells, Read const& read, Write const& write) {
  region_of(cells) = cover_of(region_of(cells));
  if (region_of(cells).size() == 0) return;
  KernelScope const scope(label, count_of(cells));
  launch(label.name, cells, read, write);
  if constexpr (NUPHAR_CHECK_BOUNDS) report_fault(label.name);
}

/// Reduces write(I, read(I)) by the rule of Reduction<N, S>. Only `write` may change fields. Terms
/// in single precision may be joined with those of a few neighbours before they are widened.
template <int N, int S, class Cells, class Read, class Write = Pass>
Vec<double, N> reduce_terms(Label label, Cells cells, Read const& read, Write const& write = {}) {
  bool const shared = is_shared(region_of(cells));
  region_of(cells) = share_of(region_of(cells));
  KernelScope const scope(label, count_of(cells));
  auto totals = launch_tally<Reduction<N, S>>(label.name, cells, read, write);
  if constexpr (NUPHAR_CHECK_BOUNDS) report_fault(label.name);
  if (shared) join_ranks(totals.values, S);
  return totals;
}

}  // namespace detail

/// Calls body(I) for each cell.
template <class Cells, class Body>
void for_each(detail::Label label, Cells const& cells, Body const& body) {
  auto const call = detail::as_body<Cells>(body);
  detail::loop(label, detail::as_cells(cells), detail::ReadNothing{},
               detail::Call<decltype(call)>{call});
}

/// Sets `out` to formula(I) in each cell: a value for a Field, a Vec for a FaceField. On a GPU this
/// is faster than for_each, since neighbouring cells can share their loads.
template <class Cells, class Out, class Formula>
void assign(detail::Label label, Cells const& cells, Out const& out, Formula const& formula) {
  detail::loop(label, cells, detail::as_body<Cells>(formula), detail::Store<Out>{out});
}

/// The sum of formula(I) over the cells, taken in double and in the same order on every run. The
/// formula may give a number, a Dual, or a Vec of either.
template <class Cells, class Formula>
auto reduce(detail::Label label, Cells const& cells, Formula const& formula) {
  Wide<detail::Result<Cells, Formula>> total;
  constexpr int size = detail::Number<decltype(total)>::count;
  auto const sums = detail::reduce_terms<size, size>(
      label, detail::as_cells(cells), detail::as_body<Cells>(formula), detail::Widen{});
  std::memcpy(static_cast<void*>(&total), &sums, sizeof total);
  return total;
}

/// The largest formula(I) over the cells: NaN if any is, and minus infinity if there are none.
template <class Cells, class Formula>
double reduce_max(detail::Label label, Cells const& cells, Formula const& formula) {
  return detail::reduce_terms<1, 0>(label, detail::as_cells(cells), detail::as_body<Cells>(formula),
                                    detail::Widen{})[0];
}

/// Brings formula(I), or a Field, to the host of every rank for each cell, with x running fastest.
template <class Cells, class Formula>
auto to_vector(Cells const& cells, Formula const& formula) {
  using T = detail::Result<Cells, Formula>;
  auto const region = detail::as_cells(cells);
  detail::Scratch<T> const values(region.size());
  assign("to_vector", detail::share_of(region),
         detail::Gather<T, region.dimensions>{region, values.buffer.data()},
         detail::as_body<Cells>(formula));
  return detail::collect(values.buffer, detail::is_shared(region));
}

namespace detail {

/// The numbers of formula(I) in some cells, with the components and then x running fastest.
template <int D, class Formula>
std::vector<double> cell_values(Region<3> const& cells, Formula const& formula) {
  std::vector<double> numbers;
  for (auto const& value : to_vector(resized<D>(cells), formula)) {
    for (double const number : flattened(value).values) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace detail

}  // namespace nuphar
