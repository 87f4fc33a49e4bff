// Immersed walls: what they do to the fluid, and the loads that follow. docs/method.md derives it.
#pragma once

#include <functional>

#include "nuphar/grid/field.hpp"
#include "nuphar/grid/region_sums.hpp"
#include "nuphar/immersed/band_store.hpp"
#include "nuphar/immersed/wall_convection.hpp"
#include "nuphar/immersed/wall_stress.hpp"
#include "nuphar/motion/arrangement.hpp"
#include "nuphar/motion/load.hpp"
#include "nuphar/poisson/weights.hpp"

namespace nuphar::detail {

/// Gives the rate at which a wall without slip draws an open face to its own velocity. That rate
/// has a floor where fluid moves across the wall, to stop it before a moving wall closes its face.
template <class T, int D>
NUPHAR_INLINE T no_slip_friction(Band<T, D> const& band, FaceField<T, D> const& u,
                                 Index<D> const& I, int j, T const& nu, Real<T> h) {
  if (nu == 0) return 0;
  T const open = band.open.band(I, j);
  T const viscous = band.friction(I, j) * nu / square(h);
  if (!band.moves || open == 1 || band.is_still(I)) return viscous;
  Vec<T, D> const body = band.velocity(I, j);
  auto const slip = vec<D>([&](auto k) { return at_face(u, I, j, k); }) - body;
  T const across = min(abs(dot(slip, band.normal(I, j))), norm(body));
  return max(viscous, 3 * square(1 - open) * across / (open * h));
}

/// The viscosity on the faces: a uniform one, and maybe a field on top of it.
template <class T, int D>
struct FaceViscosity {
  T uniform;
  bool varies = false;
  Field<T, D> added{};

  NUPHAR_INLINE T operator()(Index<D> const& I, int j) const {
    return varies ? uniform + (added(I) + added(I - delta(j))) / 2 : uniform;
  }
};

/// What `Walls::blend` gives the solid share of a face: the body's velocity, its acceleration, or
/// its velocity on just those faces that lie on a side of the domain.
enum class Blend { velocity, acceleration, sides };

template <class T, int D>
class Walls {
  using G = Wide<T>;
  /// The force and the moment from the drag, and then the force and the moment from the pressure.
  using Parts = Vec<Vec<G, 3>, 4>;

 public:
  /// `grid` is that of the patch, which must outlive this object. With the wall model, `roughness`
  /// has that of each body, and otherwise it is empty.
  Walls(Patch const& patch, Grid<D> const& grid, T const& viscosity,
        BoxWeights<Real<T>, D> const& box, std::vector<double> const& roughness)
      : patch_(patch),
        grid_(grid),
        viscosity_{viscosity},
        box_(box),
        band_(grid, patch.first, roughness) {}

  Band<T, D> band() const { return band_.view(); }
  BandField<T, D> speed() const { return band_.speed(); }
  /// The smallest region that holds this rank's part of the band.
  Region<D> const& around_band() const { return around_band_; }
  /// The rate at which each face is drawn to its body's velocity, in the order of the records.
  T const* friction() const { return friction_.data(); }
  FaceViscosity<T, D> const& viscosity() const { return viscosity_; }

  /// Finds the band of the bodies where they are now. `scene` is the kernels' copy of the
  /// arrangement.
  void measure(Arrangement const& arrangement, int bodies, auto const& scene,
               PoseOf<Wide<T>> const* poses, BandNeeds needs) {
    needs.covered = !patch_.covered.empty();
    band_.measure(scene, bodies, poses, needs);
    band_.fit(friction_);
    band_.fit(drag_);
    if (needs.moves) band_.fit(uncovered_);
    around_band_ = cells_around(band().cells.tiles);
    // A shape that is given by a formula has no bounds of its own.
    sums_.arrange(overlap(share_of(grid_.corners()), around_band_), bodies,
                  [&](int n) { return arrangement.cells_near(n, patch_); });
  }

  /// Gives the faces that finer boxes cover the mean openness of the fine faces in them.
  /// restrict_boxes() must write that mean to those faces of `scratch`.
  void take_openness(FaceField<T, D> const& scratch,
                     std::function<void()> const& restrict_boxes) const {
    Inside<D> const cells = band_.measured();
    auto const open = band_.view().open.band;
    scratch.fill(1);
    for_each(
        "covered openness", cells,
        KOKKOS_LAMBDA(Index<D> I) { each<D>([&](auto j) { scratch(I, j) = open(I, j); }); });
    restrict_boxes();
    exchange_ghosts(grid_, scratch);
    for_each(
        "covered openness", cells,
        KOKKOS_LAMBDA(Index<D> I) { each<D>([&](auto j) { open(I, j) = scratch(I, j); }); });
  }

  void forget_drag() const { fill(drag_, T(0)); }

  /// From now on, the friction adds this field to the viscosity.
  void add_viscosity(Field<T, D> const& added) { viscosity_ = {viscosity_.uniform, true, added}; }

  /// Gives the solid share of each face the body's motion.
  void blend(FaceField<T, D> const& u, Blend what) const {
    Grid<D> const grid = grid_;
    Band<T, D> const band = band_.view();
    for_each(
        "blend bodies", band.cells, KOKKOS_LAMBDA(Index<D> I) {
          for (int j = 0; j < D; ++j) {
            if (what == Blend::sides && (grid.periodic[j] || I[j] % grid.size[j] != 0)) continue;
            T const open = band.open.band(I, j);
            T const body =
                what == Blend::acceleration ? band.acceleration(I, j) : band.velocity(I, j)[j];
            u(I, j) = (open > 0 ? open * u(I, j) : 0) + (1 - open) * body;
          }
        });
  }

  /// Corrects the convection in a stage's result, which so far knows nothing of bodies. The drag of
  /// the step starts with what this takes from the fluid.
  template <class Stage, class Scheme>
  void convect(Stage const& stage, Scheme const& scheme) const {
    using Stencil = FaceStencil<T, D>;
    Grid<D> const grid = grid_;
    Band<T, D> const band = band_.view();
    CutFaces<T, D> const faces{stage.u, band_.cover(stage.first), band.measured};
    bool const moves = band.moves;
    T* const drag = drag_.data();
    T* const uncovered = uncovered_.data();
    auto const h = Real<T>(grid.spacing);
    for_each_at_walls(
        "convection at walls", band_.wall_cells(), KOKKOS_LAMBDA(Index<D> I, OwnFaces own) {
          int near = 0;  // It has a bit for each axis.
          each<D>([&](auto i) {
            if (own.has(i) && band.distance(I, i) < wall_reach && band.open.band(I, i) > 0)
              near |= int{grid.periodic[i] || I[i] > 0} << i;
          });
          each<D>([&](auto i) {
            if (own.has(i) && (stage.first || stage.span > 0)) band.records(drag, I, i) = 0;
          });
          if (near == 0 || !grid.cells().contains(I)) return;
          auto const here = faces.find(I);
          auto const places =
              vec<2 * D>([&](auto n) { return faces.find(I + Stencil::towards(n)); });
          for (int i = 0; i < D; ++i) {
            if ((near >> i & 1) == 0) continue;
            T const open = band.open.band(I, i);
            Stencil const stencil(faces, I, i, here, places);
            typename Stencil::Loss loss{};
            if (open < 1 || stencil.is_cut())
              loss = stencil.loss(scheme, open, band.velocity(I, i));
            // The walls move once in a step, so both stages take in the same fluid.
            if (moves && stage.first) band.records(uncovered, I, i) = loss.uncovered / stage.dt;
            T const rate =
                loss.convected / (2 * h) - (moves ? band.records(uncovered, I, i) : T(0));
            stage.next(I, i) -= stage.tau() * rate;
            band.records(drag, I, i) += stage.span > 0 ? rate : rate / 2;
          }
        });
  }

  /// Finds the friction of modelled walls for the step that starts from the velocity u.
  void model_friction(FaceField<T, D> const& u) const {
    Grid<D> const grid = grid_;
    Band<T, D> const band = band_.view();
    T* const friction = friction_.data();
    auto const viscosity = viscosity_;
    for_each_at_walls(
        "wall model", band_.wall_cells(), KOKKOS_LAMBDA(Index<D> I, OwnFaces own) {
          for (int j = 0; j < D; ++j) {
            if (!own.has(j) || band.open.band(I, j) == 0 || band.distance(I, j) >= wall_reach ||
                !grid.has_face(I, j))
              continue;
            T const nu = viscosity(I, j);
            band.records(friction, I, j) = modelled_friction(
                band, grid, u, I, j, nu, no_slip_friction(band, u, I, j, nu, T(grid.spacing)));
          }
        });
  }

  /// Applies the walls' friction and their solid share to the result of a stage, and adds to the
  /// drag. g(I, j) and source(I, j) are the accelerations that the stage has applied.
  template <class Stage, class Acceleration, class Term>
  void apply(Stage const& stage, Acceleration const& g, Term const& source) const {
    Grid<D> const grid = grid_;
    Band<T, D> const band = band_.view();
    auto const box = box_;
    T* const friction = friction_.data();
    T* const drag = drag_.data();
    auto const h = Real<T>(grid.spacing);
    auto const viscosity = viscosity_;
    bool const modelled = band.roughness != nullptr;
    if constexpr (!is_dual<T>) {
      if (modelled && stage.first) model_friction(stage.u);
    }
    for_each_at_walls(
        "walls", band.cells, KOKKOS_LAMBDA(Index<D> I, OwnFaces own) {
          each<D>([&](auto j) {
            if (!own.has(j)) return;
            T const open = band.open.band(I, j);
            auto const distance = band.distance(I, j);
            if (!grid.has_face(I, j) || distance >= wall_reach) return;
            T const body = band.velocity(I, j)[j];
            if (open == 0 && !band.bears_load(I, j)) {
              stage.next(I, j) = body;
              return;
            }
            T const free = stage.next(I, j);
            if (!grid.periodic[j] && box(I, j) == 0) {
              stage.next(I, j) = open * free + (1 - open) * body;
              return;
            }
            T const push = (1 - open) * (band.acceleration(I, j) - g(I, j) - source(I, j));
            T rate = (body - free) / stage.tau();
            if (open > 0) {
              T& pull = band.records(friction, I, j);
              if (stage.first && !modelled)
                pull = no_slip_friction(band, stage.u, I, j, viscosity(I, j), h);
              // Friction is implicit, and acts on what a whole step of all forces would leave.
              T const whole = stage.first ? free : 2 * free - stage.u(I, j);
              T const pressure = open * box(I, j) * gradient(stage.known_pressure, I, j);
              rate = pressure + (push - pressure + pull * (body - whole)) / (1 + stage.dt * pull);
            }
            stage.next(I, j) = open > 0 ? free + stage.tau() * rate : body;
            if (band.bears_load(I, j)) band.records(drag, I, j) += (push - rate) / 2;
          });
        });
  }

  /// Finds the friction of walls without slip, for an implicit step from the velocity u.
  void renew_friction(FaceField<T, D> const& u) const {
    Grid<D> const grid = grid_;
    Band<T, D> const band = band_.view();
    T* const friction = friction_.data();
    auto const viscosity = viscosity_;
    for_each(
        "wall friction", band.cells, KOKKOS_LAMBDA(Index<D> I) {
          for (int j = 0; j < D; ++j) {
            bool const acts = grid.has_face(I, j) && band.open.band(I, j) > 0;
            band.records(friction, I, j) =
                acts ? no_slip_friction(band, u, I, j, viscosity(I, j), Real<T>(grid.spacing))
                     : T(0);
          }
        });
  }

  /// Does for the residual of an implicit pass what `apply` does for a stage.
  template <class Stage, class Acceleration, class Term>
  void resist(Stage const& stage, Acceleration const& g, Term const& source) const {
    Grid<D> const grid = grid_;
    Band<T, D> const band = band_.view();
    auto const box = box_;
    T* const friction = friction_.data();
    T* const drag = drag_.data();
    auto const viscosity = viscosity_;
    T const per_area = T(1 / square(grid.spacing));
    for_each(
        "walls", band.cells, KOKKOS_LAMBDA(Index<D> I) {
          for (int j = 0; j < D; ++j) {
            auto const distance = band.distance(I, j);
            if (!grid.has_face(I, j) || distance >= wall_reach ||
                (!grid.periodic[j] && box(I, j) == 0))
              continue;
            T const open = band.open.band(I, j);
            T const push = (1 - open) * (band.acceleration(I, j) - g(I, j) - source(I, j));
            T const pull = band.records(friction, I, j);
            T const rate = open > 0 ? push + pull * (band.velocity(I, j)[j] - stage.u(I, j))
                                    : -stage.next(I, j) / stage.span;
            stage.next(I, j) += stage.span * rate;
            if (!band.bears_load(I, j) || !grid.cells().contains(I)) continue;
            // Where the friction is stiff, it is about to take up what is left of the residual.
            T const stiffness = pull + 2 * D * viscosity(I, j) * per_area + 1 / stage.span;
            band.records(drag, I, j) +=
                push - rate + pull / stiffness * stage.next(I, j) / stage.span;
          }
        });
  }

  /// Starts to sum the load on each body in the exposed cells, from the recorded drag and from the
  /// mean of two pressures less `level`.
  KernelResults start_loads(Field<T, D> const& p1, Field<T, D> const& p2, G const& level) const {
    Grid<D> const grid = grid_;
    Band<T, D> const band = band_.view();
    T* const drag = drag_.data();
    return sums_.start(
        "loads", band.cells.tiles, KOKKOS_LAMBDA(int body, Index<D> const& I, Parts& total) {
          auto const add = [&](int part, Index<D> const& face, int j, G const& size) {
            if (vanishes(size) || band.nearest(face, j).body != body) return;
            auto const force = vec<3>([&](auto k) { return k == j ? size : G(0); });
            total[part] += force;
            total[part + 1] += cross(converted<G>(band.nearest(face, j).arm), force);
          };
          each<D>([&](auto j) {
            T const low = band.open.band(I, j);
            if (!grid.periodic[j] || I[j] < grid.size[j]) add(0, I, j, G(band.records(drag, I, j)));
            if (!grid.cells().contains(I)) return;
            T const high = band.open(I + delta(j), j);
            if (vanishes(low - high)) return;
            G const p = (G(p1(I)) + G(p2(I))) / 2 - level;
            add(2, high < low ? I + delta(j) : I, j, p * G(low - high));
          });
        });
  }

  /// Waits for those loads, and gives them for a fluid of this density.
  std::vector<LoadOf<G>> loads(KernelResults const& started, double density) const {
    std::vector<LoadOf<G>> result;
    for (Parts const& sum : sums_.await(started)) {
      auto const [drag_force, drag_moment, pressure_force, pressure_moment] =
          (density * pow(grid_.spacing, D) * sum).values;
      result.push_back({drag_force + pressure_force, drag_moment + pressure_moment, pressure_force,
                        pressure_moment});
    }
    return result;
  }

 private:
  Patch const& patch_;
  Grid<D> grid_;
  FaceViscosity<T, D> viscosity_;
  BoxWeights<Real<T>, D> box_;
  BandStore<T, D> band_;
  Region<D> around_band_{};
  RegionSums<Parts, D> sums_;
  Buffer<T> friction_;   ///< The rate at which a face is drawn to its body's velocity in this step.
  Buffer<T> uncovered_;  ///< The rate at which a face gains momentum as its wall moves.
  Buffer<T> drag_;       ///< The force on the body at a face, per unit mass, without the pressure.
};

}  // namespace nuphar::detail
