// Immersed walls: what they do to the fluid, and the loads that follow. docs/method.md derives it.
#pragma once

#include "nuphar/body/band.hpp"
#include "nuphar/flow/any_flow.hpp"
#include "nuphar/flow/forcing.hpp"
#include "nuphar/poisson/weights.hpp"

namespace nuphar::detail {

/// One of Heun's two stages, from u to `next`.
template <class T, int D>
struct Stage {
  bool first;
  T dt;
  FaceField<T, D> u;
  FaceField<T, D> next;
  Field<T, D> known_pressure;  ///< The latest there is.

  /// The time over which the stage's forces act.
  NUPHAR_INLINE T tau() const { return first ? dt : dt / 2; }
};

template <class T, int D>
class Walls {
 public:
  Walls(Setup const& setup, BoxWeights<T, D> const& box)
      : grid_(resized<D>(setup.grid)),
        viscosity_(T(setup.viscosity)),
        density_(setup.density),
        box_(box),
        band_(grid_) {}

  Band<T, D> band() const { return band_.view(); }

  void measure(Scene const& scene) {
    band_.measure(scene);
    band_.fit(friction_);
    band_.fit(drag_);
  }

  /// Gives the solid share of each face the body's velocity, or with `rates` its acceleration.
  void blend(FaceField<T, D> const& u, bool rates) const {
    Band<T, D> const band = band_.view();
    for_each(
        "blend bodies", band.cells, KOKKOS_LAMBDA(Index<D> I) {
          for (int j = 0; j < D; ++j) {
            T const open = band.open.band(I, j);
            T const body = rates ? band.acceleration(I, j) : band.velocity(I, j)[j];
            u(I, j) = (open > 0 ? open * u(I, j) : 0) + (1 - open) * body;
          }
        });
  }

  /// Corrects the stage's result, which so far knows nothing of bodies, and records the drag.
  void apply(Stage<T, D> const& stage, Acceleration<T, D> const& g) const {
    Grid<D> const grid = grid_;
    Band<T, D> const band = band_.view();
    auto const box = box_;
    auto const friction = band_.on(friction_);
    auto const drag = band_.on(drag_);
    T const h = T(grid.spacing);
    T const nu = viscosity_;
    // This floor under the viscosity keeps the flow separating at any Reynolds number.
    T const floor = nu > 0 ? T(0.02) * h : 0;
    for_each(
        "walls", band.cells, KOKKOS_LAMBDA(Index<D> I) {
          each<D>([&](auto j) {
            if (stage.first) drag(I, j) = 0;
            T const open = band.open.band(I, j);
            T const stiffness = band.contact(I, j).friction;
            if (!grid.has_face(I, j) || (open == 1 && stiffness == 0)) return;
            Vec<T, D> const body = band.velocity(I, j);
            T const free = stage.next(I, j);
            if (!grid.periodic[j] && box(I, j) == 0) {
              stage.next(I, j) = open * free + (1 - open) * body[j];
              return;
            }
            T const push = (1 - open) * (band.acceleration(I, j) - g(I, j));
            T rate = (body[j] - free) / stage.tau();
            if (open > 0) {
              if (stage.first) {
                auto const fluid = vec<D>([&](auto k) { return at_face(stage.u, I, j, k); });
                friction(I, j) = stiffness * max(nu, floor * norm(fluid - body)) / square(h);
              }
              // Friction is implicit, and acts on what a whole step of all forces would leave.
              T const whole = stage.first ? free : 2 * free - stage.u(I, j);
              T const pressure = open * box(I, j) * gradient(stage.known_pressure, I, j);
              rate = pressure + (push - pressure + friction(I, j) * (body[j] - whole)) /
                                    (1 + stage.dt * friction(I, j));
            }
            stage.next(I, j) = open > 0 ? free + stage.tau() * rate : body[j];
            if (!band.contact(I, j).deep) drag(I, j) += (push - rate) / 2;
          });
        });
  }

  /// The load on a body from the recorded drag, and from the mean of two pressures above `level`.
  Load load(int body, Field<T, D> const& p1, Field<T, D> const& p2, double level) const {
    Grid<D> const grid = grid_;
    Band<T, D> const band = band_.view();
    auto const drag = band_.on(drag_);
    auto const sums = tally<12, 12>(
        "loads", band.cells, KOKKOS_LAMBDA(Index<D> I) {
          Vec<double, 12> total{};
          auto const add = [&](int part, Index<D> const& face, int j, double size) {
            if (size == 0 || band.contact(face, j).body != body) return;
            Vec3 const force = vec<3>([&](auto k) { return k == j ? size : 0.0; });
            Vec3 const moment = cross(converted<double>(band.contact(face, j).arm), force);
            each<3>([&](auto k) {
              total[6 * part + k] += force[k];
              total[6 * part + 3 + k] += moment[k];
            });
          };
          each<D>([&](auto j) {
            T const low = band.open.band(I, j);
            if (!grid.periodic[j] || I[j] < grid.size[j]) add(0, I, j, drag(I, j));
            if (!grid.cells().contains(I)) return;
            T const high = band.open(I + delta(j), j);
            double const p = (double{p1(I)} + p2(I)) / 2 - level;
            add(1, high < low ? I + delta(j) : I, j, p * (low - high));
          });
          return total;
        });
    double const mass = density_ * std::pow(grid.spacing, D);
    auto const part = [&](int n) { return mass * Vec3{sums[n], sums[n + 1], sums[n + 2]}; };
    return {part(0) + part(6), part(3) + part(9), part(6), part(9)};
  }

 private:
  Grid<D> grid_;
  T viscosity_;
  double density_;
  BoxWeights<T, D> box_;
  BandStore<T, D> band_;
  Buffer<T> friction_;  ///< The rate at which a face is drawn to its body's velocity in this step.
  Buffer<T> drag_;      ///< The force on the body at a face, per unit mass, beside the pressure's.
};

}  // namespace nuphar::detail
