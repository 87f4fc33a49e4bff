// Applies the conditions of side_conditions.hpp to the sides of the domain.
#pragma once

#include "nuphar/exec/fused.hpp"
#include "nuphar/expr/program_store.hpp"
#include "nuphar/flow/ambient.hpp"
#include "nuphar/immersed/band.hpp"
#include "nuphar/poisson/weights.hpp"
#include "nuphar/stencil/conditions.hpp"

namespace nuphar::detail {

/// A place on a side of the domain.
template <int D>
struct SidePlace {
  int condition;  ///< The side's place in SideConditions.
  bool has_velocity;
  Index<D> face;  ///< The face that lies on the side.
  Index<D> cell;  ///< The cell inside that face.
  Delta in;       ///< A step into the domain.
};

/// The places on a side across x lie far apart in memory, so a CPU fetches them this far ahead.
inline constexpr int places_ahead = 6;

/// The velocity of an inflow's eddies at some places of its side, followed by their rms. It owns
/// nothing, and turbulent_inflow.hpp fills it.
template <int D>
struct EddyValues {
  Region<D> places{};
  Vec<double, D + 1>* values = nullptr;

  NUPHAR_INLINE Vec<double, D + 1>& operator()(Index<D> const& I) const {
    return values[places.rank(I)];
  }
};

/// The two sides of one axis, for kernels. In a loop over their places, the index along that axis
/// is 0 on the low side and 1 on the high one.
template <class G, int D>
struct SidePair {
  Grid<D> grid;
  int axis;
  Vec<SideKind, 2> kinds;
  Vec<Vec<Program, 3>, 2> velocities;
  Vec<bool, 2> borders;  ///< A box's border is no side of the domain, and has no places here.
  Vec<EddyValues<D>, 2> eddies{};
  Vec<bool, 2> has_pressure{};  ///< Whether the case gives the static pressure on an open side.
  Vec<Program, 2> pressures{};

  Region<D> places(int margin = 0) const {
    if (grid.periodic[axis]) return {};
    Region<D> const both = places_on_sides(grid, axis, margin);
    return overlap(both, both.along(axis, int{borders[0]}, 2 - int{borders[1]}));
  }

  NUPHAR_INLINE SidePlace<D> place(Index<D> const& I) const {
    int const high = index_along(I, axis);
    int const n = index_along(grid.size, axis);
    return {.condition = kinds[high].condition,
            .has_velocity = kinds[high].has_velocity,
            .face = with(I, axis, high * n),
            .cell = with(I, axis, high * (n - 1)),
            .in = (1 - 2 * high) * delta(axis)};
  }

  /// Gives component i of the side's given velocity, at the point of the side next to face (I, i).
  /// A program's `custom` closure for a side replaces the case's formulas.
  NUPHAR_INLINE G velocity(Index<D> const& I, int i, double t, auto const& custom) const {
    int const high = index_along(I, axis);
    Program const& program = velocities[high][i];
    auto const x = [&] { return on_side(grid, grid.face(I, i), axis, high); };
    G value = program.size == 0 ? program.constant : program(resized<3>(x()), t);
    custom.each([&](int side, auto const& closure) {
      if (side == 2 * axis + high) value = G(closure(x(), t)[i]);
    });
    if (eddies[high].values != nullptr) value = value + eddies[high](I)[i];
    return value;
  }

  /// Whether face (I, i) lies beyond a side of an earlier axis, and so in an edge of the ghosts.
  NUPHAR_INLINE bool is_in_edge(Index<D> const& I, int i) const {
    return sum<D>([&](auto k) {
             return int{k != i && k < axis && !grid.periodic[k] &&
                        (I[k] < 0 || I[k] >= grid.size[k])};
           }) > 0;
  }
};

/// The rules of the open sides for one stage of a step. They set the pressure on those sides, which
/// is stored in the ghosts of p, and correct the momentum that entering fluid brings.
template <class T, int D>
struct OpenSideRules {
  Real<T> tau = 0;    ///< The time over which the stage acts. With zero, the rules do nothing.
  FaceField<T, D> u;  ///< The velocity that the stage starts from, with its ghosts filled.
  Field<T, D> p;
  Ranges ambient;            ///< The velocities that the ambient fluid may have.
  Vec<double, D> slope{};    ///< The gradient of the ambient pressure, in the units of p.
  Vec<double, D> zero_at{};  ///< A point at which the ambient pressure is zero.
  double time = 0;
  double datum = 0;  ///< A given pressure is stored less this, and divided by `unit`.
  double unit = 1;

  /// Applies the rules at one place. `next` is the stage's result.
  template <class Rules>
  NUPHAR_INLINE void apply(Rules const& rules, SidePair<Wide<T>, D> const& pair,
                           SidePlace<D> const& at, FaceField<T, D> const& next) const {
    if constexpr (Rules::traits.open) {
      if (tau == 0) return;
      Grid<D> const& grid = pair.grid;
      int const axis = pair.axis;
      auto const inward = Real<T>(at.in.cells);
      auto const h = Real<T>(grid.spacing);
      int const high = int{inward < 0};
      auto const x = on_side(grid, grid.centre(at.cell), axis, high);
      T pressure = T(dot(slope, x - zero_at));
      if (pair.has_pressure[high]) {
        pressure = T((pair.pressures[high](resized<3>(x), time) - datum) / unit);
      } else if (T const speed = inward * u(at.face, axis); speed > 0) {
        T const excess = inward * ambient.excess(u(at.face, axis), axis);
        T const opposing = max(inward * ambient.excess(T(0), axis), T(0));
        pressure += rules.entering_pressure(speed / h, excess, opposing);
      }
      p(at.cell - at.in) = pressure;
      for (int i = 0; i < D; ++i) {
        // The sides of axis i set the faces on them, and read those one cell inside.
        int const k = index_along(at.cell, i);
        if (i == axis || (!grid.periodic[i] && (k < 2 || k > grid.size[i] - 2))) continue;
        T const speed = inward * (u(at.face, axis) + u(at.face - delta(i), axis)) / 2;
        if (speed > 0)
          next(at.cell, i) +=
              rules.entering_flux(speed * (tau / h), ambient.excess(u(at.cell, i), i));
      }
    }
  }
};

/// How ghosts are extrapolated through a wall's value. A parabola makes the wall's shear second
/// order, and a line lets linear interpolation return the wall's value.
enum class Extrapolation { line, parabola };

/// The flow through all sides of the domain, as sums of the velocity over their faces.
struct SideFlow {
  double net_inflow = 0;
  double gross = 0;  ///< Inflow and outflow both count as positive here.
};

template <class T, int D, class Custom>
class Boundaries {
 public:
  using Pair = SidePair<Wide<T>, D>;

  Boundaries(Grid<D> const& grid, Borders<3> const& borders, Setup const& setup,
             Ambient const& ambient, Custom const& custom)
      : grid_(grid), custom_(custom), ambient_(ambient), density_(setup.density) {
    for (int axis = 0; axis < D; ++axis) {
      Pair& pair = pairs_[axis];
      pair.grid = grid;
      pair.axis = axis;
      pair.borders = borders[axis];
      for (int high = 0; high < 2; ++high) {
        pair.kinds[high] = setup.side(axis, high).kind;
        pair.velocities[high] = store_.add(setup.side(axis, high).velocity);
        pair.has_pressure[high] = setup.side(axis, high).pressure.has_value();
        pair.pressures[high] = store_.add(setup.side(axis, high).pressure.value_or(0));
        open_[axis][high] = pair.kinds[high].open && !pair.borders[high];
      }
    }
  }

  Pair& pair(int axis) { return pairs_[axis]; }

  /// The sides on which the pressure is given.
  FixedSides<D> const& open_sides() const { return open_; }

  /// Gives the rules of the open sides for a stage that starts from u at the time t, acts for the
  /// time tau, and solves for the pressure p.
  OpenSideRules<T, D> open_rules(FaceField<T, D> const& u, double t, Real<T> tau,
                                 Field<T, D> const& p, double datum) const {
    return {.tau = tau,
            .u = u,
            .p = p,
            .ambient = ambient_.velocities(t),
            .slope = resized<D>(ambient_.pressure_gradient(t) / grid_.spacing),
            .zero_at = resized<D>(ambient_.centre()),
            .time = t,
            .datum = datum,
            .unit = density_ * grid_.spacing};
  }

  /// Sets the velocity u through the sides for the time t, and applies the rules of the open sides.
  /// With a `span`, u is a rate of change, and takes the mean rate from t to t + span.
  void impose(FaceField<T, D> const& u, double t, OpenSideRules<T, D> const& open = {},
              double span = 0) const {
    auto const pairs = pairs_;
    auto const custom = custom_;
    for_each_layer(
        "boundary faces", places(0), KOKKOS_LAMBDA(Index<D> I, int axis) {
          Pair const& pair = pairs[axis];
          SidePlace<D> const at = pair.place(I);
          prefetch(u, at.face + places_ahead * delta(1), axis);
          Wide<T> given = pair.velocity(I, axis, t, custom);
          if (span > 0) given = (pair.velocity(I, axis, t + span, custom) - given) / span;
          SideConditions::with(at.condition, [&](auto condition) {
            u(at.face, axis) = condition.normal_velocity(T(given), u(at.face + at.in, axis));
            open.apply(condition, pair, at, u);
          });
        });
  }

  /// Fills all ghosts of u.
  void fill_ghosts(FaceField<T, D> const& u, Band<T, D> const& band, double t,
                   Extrapolation extrapolation = Extrapolation::parabola) const {
    fill_sides(u, band, t, extrapolation);
    exchange_ghosts(grid_, u);
  }

  /// Fills those beyond the sides. Where a body covers a side, the ghosts continue the body's
  /// motion, so that the side does not drag on it.
  void fill_sides(FaceField<T, D> const& u, Band<T, D> const& band, double t,
                  Extrapolation extrapolation = Extrapolation::parabola) const {
    auto const pairs = pairs_;
    auto const custom = custom_;
    for_each_layer(
        "boundary ghosts", places(1), KOKKOS_LAMBDA(Index<D> I, int axis) {
          Pair const& pair = pairs[axis];
          SidePlace<D> const at = pair.place(I);
          bool const deep = pair.grid.size[axis] > 1;
          bool const parabola = deep && extrapolation == Extrapolation::parabola;
          // All components are asked for at once, so that the waits for them overlap.
          each<D>([&](auto i) { prefetch(u, at.cell + places_ahead * delta(1), i); });
          auto const inside = vec<D>([&](auto i) {
            return Vec<T, 2>{u(at.cell, i), u(at.cell + int{deep} * at.in, i)};
          });
          SideConditions::with(at.condition, [&](auto condition) {
            u(at.face - at.in, axis) =
                condition.normal_ghost(u(at.face, axis), u(at.face + at.in, axis));
          });
          for (int i = 0; i < D; ++i) {
            if (i == axis) continue;
            T const first = inside[i][0];
            T const second = inside[i][1];
            Index<D> const stored = pair.grid.corners().nearest(at.cell);
            T const open = band.open(stored, i);
            Vec<T, 2> ghost{};
            if (open == 0) {
              Vec3 out{};
              out[axis] = -at.in.cells * pair.grid.spacing;
              T const change = (band.velocity(stored, i, out) - band.velocity(stored, i))[i];
              ghost = {first + change, first + 2 * change};
            } else if (!parabola && deep && pair.is_in_edge(at.cell, i)) {
              ghost = {2 * first - second, 3 * first - 2 * second};
            } else {
              T given = first;
              if (at.has_velocity) given += open * (T(pair.velocity(I, i, t, custom)) - first);
              SideConditions::with(at.condition, [&](auto condition) {
                ghost = condition.tangential_ghosts(
                    TangentialProfile<T>{first, second, given, parabola});
              });
            }
            u(at.cell - at.in, i) = ghost[0];
            u(at.cell - 2 * at.in, i) = ghost[1];
          }
        });
  }

  /// A body that only comes near a side gives its faces a share of its velocity. That is no flow
  /// through the side, and does not count.
  SideFlow flow_through_sides(FaceField<T, D> const& u, Band<T, D> const& band) const {
    Vec<double, 2> total{};
    for (Pair const& pair : pairs_.values) {
      total += reduce_terms<2, 2>(
          "inflow", pair.places(), KOKKOS_LAMBDA(Index<D> I) {
            SidePlace<D> const at = pair.place(I);
            int const j = pair.axis;
            double const open = value_of(band.open(at.face, j));
            double const speed = value_of(u(at.face, j));
            double const near =
                open > 0.5 && open < 1 ? (1 - open) * value_of(band.velocity(at.face, j)[j]) : 0;
            return Vec<double, 2>{at.in.cells * (speed - near), abs(speed)};
          });
    }
    join_ranks(total.values, 2);
    return {.net_inflow = total[0], .gross = total[1]};
  }

 private:
  Vec<Region<D>, D> places(int margin) const {
    return vec<D>([&](auto j) { return pairs_[j].places(margin); });
  }

  Grid<D> grid_;
  ProgramStore store_;
  Vec<Pair, D> pairs_;
  Custom custom_;
  Ambient const& ambient_;
  double density_;
  FixedSides<D> open_{};
};

}  // namespace nuphar::detail
