// Parallel loops over cells, or over a count. A body is a KOKKOS_LAMBDA of an Index, or of an int,
// and must not write what the body of another cell reads. The label names the loop in profiles and
// in errors. Ranks share a loop over the cells of a grid, and each rank runs all of any other loop.
#pragma once

#include <cstring>

#include "nuphar/core/number.hpp"
#include "nuphar/core/place.hpp"
#include "nuphar/exec/bounds.hpp"
#include "nuphar/exec/buffer.hpp"
#include "nuphar/exec/profile.hpp"
#include "nuphar/parallel/partition.hpp"

#ifdef NUPHAR_TUNED_CPU
#include "nuphar/exec/cpu/launch.hpp"
#else
#include "nuphar/exec/kokkos/launch.hpp"
#endif

namespace nuphar {
namespace detail {

// The back ends run a loop as write(I, read(I)), so that they may read for several cells before
// they write any. The structs below are the two halves of each kind of loop.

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

/// A formula that has the same value in every cell, or on every face.
template <class T>
struct Constant {
  T value;
  NUPHAR_INLINE T operator()(auto const&... /*place*/) const { return value; }
};

/// Passes a Vec of terms on to a reduction.
struct Pass {
  NUPHAR_INLINE auto operator()(auto const& /*I*/, auto const& terms) const { return terms; }
};

/// Passes on all the numbers of a value, in double precision.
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

/// The cells that a loop runs over. A count becomes a row of cells.
template <class Cells>
auto as_cells(Cells const& cells) {
  if constexpr (std::is_integral_v<Cells>) {
    return Region<1>{{0}, {checked_count(static_cast<std::int64_t>(cells))}};
  } else {
    return cells;
  }
}

/// The body of a loop over those cells. Common mistakes get their advice here.
template <class Cells, class Body>
decltype(auto) as_body(Body const& body) {
  static_assert(sizeof(Body) <= 4096,
                "This kernel captures more than 4 KB. Put its large arrays in a nuphar::Table, "
                "made from a std::vector, and capture that.");
  if constexpr (std::is_integral_v<Cells>) {
    return Counted<Body>{body};
  } else {
    using I = Index<Cells::dimensions>;
    if constexpr (!std::is_invocable_v<Body const&, I>) {
      constexpr bool on_faces = std::is_invocable_v<Body const&, I, int>;
      static_assert(!on_faces,
                    "A loop needs a formula of the cell I alone, and this takes (I, j), as a "
                    "FaceField does. Give it a KOKKOS_LAMBDA(Index<D> I) that returns "
                    "vec<D>([&](auto j) { return u(I, j); }), or at_centre(u, I, j) for output.");
      static_assert(on_faces,
                    "The body of a loop over cells takes one Index<D>, with the D of its grid. In "
                    "place of (i, j), write KOKKOS_LAMBDA(Index<D> I) and use I[0] and I[1].");
    }
    return body;
  }
}

/// The type that a formula gives in one of those cells.
template <class Cells, class Formula>
using Result = std::remove_cvref_t<
    std::invoke_result_t<decltype(as_body<Cells>(std::declval<Formula const&>())),
                         decltype(Region<decltype(as_cells(Cells{}))::dimensions>::lower)>>;

/// The region that a set of cells lies in.
auto& region_of(auto& cells) {
  if constexpr (requires { cells.region; }) {
    return cells.region;
  } else {
    return cells;
  }
}

/// Throws if `item` is a field that lacks some of these cells. A formula cannot be checked.
template <int D>
void require_cells(char const* label, auto const& item, Region<D> const& cells) {
  if constexpr (requires { stored_cells(item); }) {
    if (overlap(stored_cells(item), cells).size() < cells.size()) refuse_cells(label);
  }
}

template <class Cells, class Read, class Write>
void loop(Label label, Cells cells, Read const& read, Write const& write) {
  region_of(cells) = cover_of(region_of(cells));
  if (region_of(cells).size() == 0) return;
  require_cells(label.name, read, region_of(cells));
  if constexpr (requires { write.out; }) require_cells(label.name, write.out, region_of(cells));
  KernelTimer const timer(label, count_of(cells));
  launch(label.name, cells, read, write);
  if constexpr (NUPHAR_CHECK_BOUNDS) report_fault(label.name);
}

/// Starts to reduce the N terms of write(I, read(I)) over the cells. The first S are summed, and
/// the maximum is taken of the others. Only `write` may change fields. Terms in single precision
/// may be joined with those of a few neighbours before they are widened to double.
template <int N, int S, class Cells, class Read, class Write = Pass>
Pending<N, S> start_reduction(Label label, Cells cells, Read const& read, Write const& write = {}) {
  bool const shared = is_shared(region_of(cells));
  region_of(cells) = share_of(region_of(cells));
  require_cells(label.name, read, region_of(cells));
  KernelTimer const timer(label, count_of(cells));
  auto totals = launch_reduction<Reduction<N, S>>(label.name, cells, read, write);
  if constexpr (NUPHAR_CHECK_BOUNDS) report_fault(label.name);
  totals.shared = shared;
  return totals;
}

template <int N, int S, class Cells, class Read, class Write = Pass>
Vec<double, N> reduce_terms(Label label, Cells cells, Read const& read, Write const& write = {}) {
  return start_reduction<N, S>(label, cells, read, write).await();
}

/// Reduces all the numbers in formula(I), as sums or as maxima, and gives them in the same shape.
template <bool Sums, class Cells, class Formula>
auto reduce_numbers(Label label, Cells const& cells, Formula const& formula) {
  Wide<Result<Cells, Formula>> total;
  constexpr int size = Number<decltype(total)>::count;
  auto const numbers = reduce_terms < size,
             Sums ? size : 0 > (label, as_cells(cells), as_body<Cells>(formula), Widen{});
  std::memcpy(static_cast<void*>(&total), &numbers, sizeof total);
  return total;
}

/// A number, or a Vec of numbers at any depth, without derivatives.
template <class T>
auto without_slopes(T const& x) {
  if constexpr (NotVec<T>) {
    return value_of(x);
  } else {
    return vec<sizeof x / sizeof x[0]>([&](auto k) { return without_slopes(x[k]); });
  }
}

}  // namespace detail

/// Calls body(I) for each cell.
template <class Cells, class Body>
void for_each(detail::Label label, Cells const& cells, Body const& body) {
  using Call = detail::Call<std::remove_cvref_t<decltype(detail::as_body<Cells>(body))>>;
  detail::loop(label, detail::as_cells(cells), detail::ReadNothing{},
               Call{detail::as_body<Cells>(body)});
}

/// Sets `out` to formula(I) in each cell, which is a value for a Field and a Vec for a FaceField.
/// On a GPU this is faster than for_each, since neighbouring cells can share their loads.
template <class Cells, class Out, class Formula>
void assign(detail::Label label, Cells const& cells, Out const& out, Formula const& formula) {
  if constexpr (requires { detail::Staggering{Out::staggering}; }) {
    // A Field of Vecs may fill the faces of each cell.
    if constexpr (Out::staggering != detail::Staggering::faces)
      detail::require_kind<Out::staggering, Formula>();
  }
  detail::loop(label, cells, detail::as_body<Cells>(formula), detail::Store<Out>{out});
}

/// The sum of formula(I) over the cells, taken in double and in the same order on every run. The
/// formula may give a number, a Dual, or a Vec of either.
template <class Cells, class Formula>
auto reduce(detail::Label label, Cells const& cells, Formula const& formula) {
  return detail::reduce_numbers<true>(label, cells, formula);
}

/// The largest formula(I) over the cells, as a double, or for a Vec the largest of each component.
/// It is NaN if any value is, and minus infinity if there are no cells.
template <class Cells, class Formula>
auto reduce_max(detail::Label label, Cells const& cells, Formula const& formula) {
  return detail::without_slopes(detail::reduce_numbers<false>(label, cells, formula));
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
