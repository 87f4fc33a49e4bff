// Conditions on the sides of the domain.
#pragma once

#include "nuphar/exec/fused.hpp"
#include "nuphar/expr/program_store.hpp"
#include "nuphar/flow/setup.hpp"
#include "nuphar/immersed/band.hpp"
#include "nuphar/poisson/weights.hpp"
#include "nuphar/stencil/conditions.hpp"

namespace nuphar::detail {

/// A place on a side of the domain.
template <int D>
struct Border {
  SideKind kind;
  int axis;
  Index<D> face;  ///< On the side.
  Index<D> cell;  ///< The first inside.
  Delta in;       ///< A step into the domain.
};

/// The two sides of one axis, for kernels. A loop over them has index 0 or 1 along that axis.
template <class G, int D>
struct SidePair {
  Grid<D> grid;
  int axis;
  Vec<SideKind, 2> kinds;
  Vec<Vec<Program, 3>, 2> velocities;

  Region<D> places(int margin = 0) const {
    return grid.periodic[axis] ? Region<D>{} : places_on_sides(grid, axis, margin);
  }

  NUPHAR_INLINE Border<D> border(Index<D> const& I) const {
    int const high = index_along(I, axis);
    int const n = index_along(grid.size, axis);
    return {kinds[high], axis, with(I, axis, high * n), with(I, axis, high * (n - 1)),
            (1 - 2 * high) * delta(axis)};
  }

  /// Component i of the side's velocity, on the side and next to face (I, i). A program's
  /// `custom` closures, by side, replace the formulas.
  NUPHAR_INLINE G velocity(Index<D> const& I, int i, double t, auto const& custom) const {
    int const high = index_along(I, axis);
    Program const& program = velocities[high][i];
    auto const x = [&] { return on_side(grid, grid.face(I, i), axis, high); };
    G value = program.size == 0 ? program.constant : program(resized<3>(x()), t);
    custom.each([&](int side, auto const& closure) {
      if (side == 2 * axis + high) value = G(closure(x(), t)[i]);
    });
    return value;
  }
};

/// Whether face (I, i) lies beyond a side of an axis that comes before this pair's.
template <class G, int D>
NUPHAR_INLINE bool is_ghost_aside(SidePair<G, D> const& pair, Index<D> const& I, int i) {
  return sum<D>([&](auto k) {
           return int{k != i && k < pair.axis && !pair.grid.periodic[k] &&
                      (I[k] < 0 || I[k] >= pair.grid.size[k])};
         }) > 0;
}

/// How ghosts are extrapolated through a wall's value. A parabola makes the wall's shear second
/// order; a line lets interpolation return the wall's value.
enum class Extrapolation { line, parabola };

template <class T, int D, class Custom>
class Boundaries {
 public:
  using Pair = SidePair<Wide<T>, D>;

  Boundaries(Setup const& setup, Custom const& custom)
      : grid_(resized<D>(setup.grid)), custom_(custom) {
    for (int axis = 0; axis < D; ++axis) {
      Pair& pair = pairs_[axis] = {grid_, axis, {}, {}};
      if (grid_.periodic[axis]) continue;
      for (int high = 0; high < 2; ++high) {
        pair.kinds[high] = setup.side(axis, high).kind;
        pair.velocities[high] = store_.add(setup.side(axis, high).velocity);
        outflows_[axis][high] = pair.kinds[high] == SideKind::outflow;
      }
    }
  }

  FixedSides<D> const& outflows() const { return outflows_; }

  /// Sets the velocity through the sides to its value at time t, or with a `span`, to its mean rate
  /// of change from then on. An outflow takes the value next to it, for the projection to correct.
  void hold(FaceField<T, D> const& u, double t, double span = 0) const {
    auto const pairs = pairs_;
    auto const custom = custom_;
    for_each_layer(
        "boundary faces", places(0), KOKKOS_LAMBDA(Index<D> I, int j) {
          Pair const& pair = pairs[j];
          auto const [kind, axis, face, cell, in] = pair.border(I);
          Wide<T> value = kind == SideKind::outflow ? Wide<T>(u(face + in, axis))
                                                    : pair.velocity(I, axis, t, custom);
          if (span > 0 && kind != SideKind::outflow) {
            value = (pair.velocity(I, axis, t + span, custom) - value) / span;
          }
          u(face, axis) = T(value);
        });
  }

  /// Fills all ghosts of u. Where a body covers a side, they continue its motion, so that the side
  /// does not drag on it.
  void fill_ghosts(FaceField<T, D> const& u, Band<T, D> const& band, double t,
                   Extrapolation extrapolation = Extrapolation::parabola) const {
    auto const pairs = pairs_;
    auto const custom = custom_;
    for_each_layer(
        "boundary ghosts", places(1), KOKKOS_LAMBDA(Index<D> I, int j) {
          Pair const& pair = pairs[j];
          bool const deep = pair.grid.size[j] > 1;
          bool const parabola = deep && extrapolation == Extrapolation::parabola;
          auto const [kind, axis, face, cell, in] = pair.border(I);
          bool const outflow = kind == SideKind::outflow;
          u(face - in, axis) = outflow ? u(face, axis) : 2 * u(face, axis) - u(face + in, axis);
          for (int i = 0; i < D; ++i) {
            if (i == axis) continue;
            T const first = u(cell, i);
            T const second = deep ? u(cell + in, i) : first;
            Index<D> const stored = pair.grid.corners().nearest(cell);
            T const share = band.open(stored, i);
            Vec<T, 2> ghost{first, outflow ? first : second};
            if (share == 0) {
              Vec3 out{};
              out[axis] = -in.cells * pair.grid.spacing;
              T const change = (band.velocity(stored, i, out) - band.velocity(stored, i))[i];
              ghost = {first + change, first + 2 * change};
            } else if (!parabola && deep && is_ghost_aside(pair, cell, i)) {
              ghost = {2 * first - second, 3 * first - 2 * second};
            } else if (holds_velocity(kind)) {
              T const held = first + share * (T(pair.velocity(I, i, t, custom)) - first);
              ghost = parabola ? Vec<T, 2>{(8 * held - 6 * first + second) / 3,
                                           8 * held - 9 * first + 2 * second}
                               : Vec<T, 2>{2 * held - first, 4 * held - 3 * first};
            }
            u(cell - in, i) = ghost[0];
            u(cell - 2 * in, i) = ghost[1];
          }
        });
    exchange_ghosts(grid_, u);
  }

  /// Gives the outflows the pressure of fluid at rest under those parts of g that push against two
  /// shut sides, with a mean of zero. `p` is over the spacing.
  void hold_pressure(Field<T, D> const& p, Vec3 const& g) const {
    Vec<double, D> slope{};
    for (Pair const& pair : pairs_.values) {
      bool shut = !grid_.periodic[pair.axis];
      for (SideKind const kind : pair.kinds.values) {
        shut = shut && (kind == SideKind::slip || kind == SideKind::wall);
      }
      if (shut) slope[pair.axis] = g[pair.axis] / grid_.spacing;
    }
    for (Pair const& pair : pairs_.values) {
      if (!outflows_[pair.axis][0] && !outflows_[pair.axis][1]) continue;
      for_each(
          "outflow pressure", pair.places(), KOKKOS_LAMBDA(Index<D> I) {
            Border<D> const border = pair.border(I);
            p(border.cell - border.in) = T(dot(slope, pair.grid.centre(I) - pair.grid.middle()));
          });
    }
  }

  /// The sums of the velocity into the domain over the faces of its sides, and of its size.
  Vec<double, 2> inflow(FaceField<T, D> const& u) const {
    Vec<double, 2> total{};
    for (Pair const& pair : pairs_.values) {
      total = total + reduce_terms<2, 2>(
                          "inflow", pair.places(), KOKKOS_LAMBDA(Index<D> I) {
                            Border<D> const border = pair.border(I);
                            double const speed = value_of(u(border.face, border.axis));
                            return Vec<double, 2>{border.in.cells * speed, abs(speed)};
                          });
    }
    join_ranks(total.values, 2);
    return total;
  }

 private:
  Vec<Region<D>, D> places(int margin) const {
    return vec<D>([&](auto j) { return pairs_[j].places(margin); });
  }

  Grid<D> grid_;
  ProgramStore store_;
  Vec<Pair, D> pairs_{};
  Custom custom_;
  FixedSides<D> outflows_{};
};

}  // namespace nuphar::detail
