// The kernels of an implicit step, which flow/implicit_step.hpp puts together.
//
// A = 1 + tau (friction - div viscosity grad) is the operator by which the fluid answers a
// residual. Its answer to a uniform force is its mobility, which is 1 where only inertia resists
// that force.
#pragma once

#include "internal/diffusion.hpp"
#include "models/added_viscosity.hpp"
#include "nuphar/flow/block_parts.hpp"
#include "nuphar/stencil/conditions.hpp"

namespace nuphar::detail {

/// The parts of A on one block.
template <class T, int D>
struct ViscousOperator {
  Grid<D> grid;
  BoxWeights<T, D> box;
  Openness<T, D> open;
  WallRecords<D> records;
  T const* friction;
  FaceViscosity<T, D> viscosity;
  T tau;
  T number;  ///< The diffusion number of the uniform viscosity.

  ViscousOperator(BlockParts<T, D> const& block, double step)
      : grid(block.grid),
        box(block.projection.box()),
        open(block.walls.band().open),
        records(block.walls.band().records),
        friction(block.walls.friction()),
        viscosity(block.walls.viscosity()),
        tau(T(step)),
        number(T(step * block.setup.viscosity / square(grid.spacing))) {}

  /// Whether a face lies on a side of the domain, where it obeys that side's condition.
  NUPHAR_INLINE bool is_on_side(Index<D> const& I, int j) const {
    return !grid.periodic[j] && box(I, j) != 1;
  }

  /// Gives 1 + tau friction.
  NUPHAR_INLINE T resistance(Index<D> const& I, int j) const {
    if (records.tiles.size == 0 || records.tiles.slot(I) < 0) return 1;
    return 1 + tau * records(friction, I, j);
  }

  /// Gives the viscosity on a face, over the uniform one.
  NUPHAR_INLINE T thickness(Index<D> const& I, int j) const {
    return viscosity(I, j) / viscosity.uniform;
  }

  /// Gives how readily the faces of cell I yield to a pressure in it, relative to free fluid.
  NUPHAR_INLINE T yielding(Index<D> const& I) const {
    return sum<2 * D>([&](auto n) {
             Index<D> const J = I + n % 2 * delta(n / 2);
             T const viscous = 2 * D * number * abs(thickness(J, n / 2));
             return open(J, n / 2) * (1 + viscous) / (resistance(J, n / 2) + viscous);
           }) /
           (2 * D);
  }

  /// Gives the viscosity's ratio between faces (I - delta(j), i) and (I, i). Along a face's own
  /// axis, an added viscosity acts twice.
  NUPHAR_INLINE T conductance(Index<D> const& I, int i, int j) const {
    if (!viscosity.varies) return 1;
    T const added = viscosity_between(viscosity.added, I, i, j) / viscosity.uniform;
    return max(1 + added + (i == j ? max(added, T(0)) : T(0)), T(1e-3));
  }
};

/// Gives the weights of component i at the sides. Its unknowns are the lower faces of the cells.
template <class T, int D>
BoxWeights<T, D> component_weights(BlockParts<T, D> const& block, int i) {
  BoxWeights<T, D> box = block.projection.box();
  for (int n = 0; n < 2 * D; ++n) {
    int const j = n / 2;
    SideKind const& kind = block.setup.sides[n].kind;
    if (kind.periodic || block.patch.borders[j][n % 2]) continue;
    // The ghosts along a wall lie on a parabola, which weighs the wall's value by 8/3.
    box.side[j][n % 2] = j == i ? T(n % 2 == 1 && !kind.open) : T(kind.has_velocity ? 8.0 / 3 : 0);
  }
  return box;
}

/// States the problem A x = r for component i. A face that is closed, or on a side, is tied to
/// zero.
template <class T, int D>
void state_component(BlockParts<T, D> const& block, ViscousOperator<T, D> const& A, int i,
                     FaceField<T, D> const& r, DiffusionFields<T, D> const& out) {
  auto const box = component_weights(block, i);
  bool const opens_below = A.box.side[i][0] == 2;
  for_each(
      "viscous problem", A.grid.corners(), KOKKOS_LAMBDA(Index<D> I) {
        each<D>([&](auto j) {
          bool const follows = opens_below && j == i && I[j] == 1;
          if (A.grid.has_face(I, j)) out.w(I, j) = follows ? 0 : box(I, j) * A.conductance(I, i, j);
        });
        if (!A.grid.cells().contains(I)) return;
        bool const tied = A.open(I, i) == 0 || A.is_on_side(I, i);
        out.c(I) =
            A.resistance(I, i) / A.number + (tied ? 100 * max(A.thickness(I, i), T(1e-3)) : 0);
        out.b(I) = tied ? 0 : r(I, i) * (out.scale / A.number);
      });
}

template <class T, int D>
void store_component(ViscousOperator<T, D> const& A, int i, DiffusionFields<T, D> const& solved,
                     FaceField<T, D> const& result) {
  for_each(
      "viscous answer", A.grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        result(I, i) = A.open(I, i) == 0 || A.is_on_side(I, i) ? 0 : solved.x(I) / solved.scale;
      });
}

template <class T, int D>
FaceField<T, D> const& change_of(BlockParts<T, D> const& block) {
  return block.implicit.value().change;
}

/// Makes the fine faces on a box's borders pass what the parent's do. Where a wall cuts a coarse
/// face, its fine ones share the change by their openness, and with `keeps` differ as they did.
template <class T, int D>
void follow_parent(BlockParts<T, D> const& box, FaceField<T, D> const& parent,
                   FaceField<T, D> const& u, bool keeps) {
  Coupling<T, D> const& coupling = *box.coupling;
  auto const coarse = coupling.faces();
  coupling.bring_rim(raw_field(parent), raw_field(coarse));
  auto const places = coupling.coarse_places();
  Region<D> const known = coupling.known;
  Openness<T, D> const open = box.walls.band().open;
  for_each(
      "border faces", places.count(), KOKKOS_LAMBDA(int n) {
        BorderPlace<D> const whole = places[n];
        int const j = whole.axis;
        T const mean = restricted_face(open, whole.face, j);
        T const lack = coarse(whole.face, j) - (keeps ? restricted_face(u, whole.face, j) : T(0));
        each_part(whole, [&](BorderPlace<D> const& at) {
          T const shared =
              (keeps ? u(at.face, j) : T(0)) + (mean > 0 ? lack * (open(at.face, j) / mean) : T(0));
          u(at.face, j) = mean < 1 ? shared : interpolated_face(known, coarse, at.face, j);
        });
      });
}

template <class T, int D>
void inherit_changes(std::vector<BlockParts<T, D>> const& blocks) {
  for (auto const& box : std::span(blocks).subspan(1))
    follow_parent(box, change_of(blocks[box.patch.parent]), change_of(box), false);
}

/// Replaces the `change` of all blocks by A's answer to it, as far as some cycles find that.
template <class T, int D>
void answer(std::vector<BlockParts<T, D>> const& blocks, double step, int cycles) {
  for (int i = 0; i < D; ++i) {
    DiffusionSystem<T, D> system;
    std::vector<DiffusionFields<T, D>> fields;
    for (auto const& block : blocks) {
      fields.push_back(system.add(block.patch, block.coupling, block.diffusion));
      state_component(block, {block, step}, i, change_of(block), fields.back());
    }
    system.take_weights();
    system.solve({.reduction = 1e-4, .most_cycles = cycles});
    for (std::size_t n = 0; n < blocks.size(); ++n)
      store_component<T, D>({blocks[n], step}, i, fields[n], change_of(blocks[n]));
  }
}

/// Gives each face on an open side the value of the next face inside, and the answer of its own
/// half cell to the difference between their pressure gradients. With no pressure, the values are
/// mobilities, of which that answer is the least.
template <class T, int D>
void continue_to_open_sides(ViscousOperator<T, D> const& A, FaceField<T, D> const& u,
                            Field<T, D> const& p, bool has_pressure) {
  for (int j = 0; j < D; ++j) {
    if (A.box.side[j][0] != 2 && A.box.side[j][1] != 2) continue;
    for_each(
        "open sides", places_on_sides(A.grid, j, 0), KOKKOS_LAMBDA(Index<D> place) {
          int const high = index_along(place, j);
          Index<D> const I = with(place, j, high * index_along(A.grid.size, j));
          Index<D> const J = I + (1 - 2 * high) * delta(j);
          T const open = A.open(I, j);
          if (A.box(I, j) != 2 || open == 0) return;
          T const inner = u(J, j) * open / max(A.open(J, j), open);
          T const own = open / (A.resistance(I, j) + 2 * A.number * A.thickness(I, j));
          u(I, j) = has_pressure ? inner - A.tau * own * (2 * gradient(p, I, j) - gradient(p, J, j))
                                 : max(inner, own);
        });
  }
}

/// Keeps a mobility between that of a face whose neighbours are at rest, and that of free fluid.
template <class T, int D>
void bound_mobility(ViscousOperator<T, D> const& A, FaceField<T, D> const& m) {
  for_each(
      "bound mobility", A.grid.corners(), KOKKOS_LAMBDA(Index<D> I) {
        for (int j = 0; j < D; ++j) {
          if (!A.grid.has_face(I, j)) continue;
          T const least =
              A.open(I, j) / (A.resistance(I, j) + 4 * D * A.number * abs(A.thickness(I, j)));
          m(I, j) = least > 0 ? clamp(m(I, j), least, T(1)) : 0;
        }
      });
}

template <int D>
struct EveryTile {
  NUPHAR_INLINE bool operator()(Index<D> const& /*tile*/) const { return true; }
};

template <class T, int D>
void ViscousPass<T, D>::weigh_projection(double step) const {
  for (auto const& block : blocks) {
    Openness<T, D> const open = block.walls.band().open;
    assign(
        "uniform force", block.grid.corners(), change_of(block),
        KOKKOS_LAMBDA(Index<D> I) { return vec<D>([&](auto j) { return open(I, j); }); });
  }
  answer(blocks, step, 8);
  inherit_changes(blocks);
  for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
    ImplicitFields<T, D>& own = block->implicit.value();
    FaceField<T, D> const m = own.change;
    ViscousOperator<T, D> const A(*block, step);
    exchange_ghosts(block->grid, m, 1);
    continue_to_open_sides(A, m, block->pressure, false);
    bound_mobility(A, m);
    for (auto const& box : blocks) {
      if (box.coupling != nullptr && &blocks[box.patch.parent] == &*block)
        box.coupling->restrict_faces(change_of(box), m);
    }
    exchange_ghosts(block->grid, m, 1);
    // The projection reads its weights from a band, which here has every tile.
    if (own.all_tiles.tiles().size == 0) own.all_tiles.select(EveryTile<D>{});
    Tiles<D> const tiles = own.all_tiles.tiles();
    if (own.mobility.size() == 0)
      own.mobility = allocate<T>("mobility", std::int64_t{tiles.size} * D * tile_cells<D>);
    BandField<T, D> const stored{tiles, own.mobility.data()};
    for_each(
        "store mobility", block->grid.corners(),
        KOKKOS_LAMBDA(Index<D> I) { each<D>([&](auto j) { stored(I, j) = m(I, j); }); });
    block->projection.set_weights({stored}, block->grid.corners());
    own.mobility_step = step;
  }
}

template <class T, int D>
void ViscousPass<T, D>::hold_solids() const {
  for (auto const& block : blocks) {
    Grid<D> const grid = block.grid;
    Band<T, D> const band = block.walls.band();
    auto const box = block.projection.box();
    auto const u = block.u;
    for_each(
        "hold solids", band.cells, KOKKOS_LAMBDA(Index<D> I) {
          for (int j = 0; j < D; ++j) {
            T const open = band.open.band(I, j);
            if (grid.has_face(I, j) && (open == 0 || (!grid.periodic[j] && box(I, j) == 0)))
              u(I, j) = (open > 0 ? open * u(I, j) : 0) + (1 - open) * band.velocity(I, j)[j];
          }
        });
  }
}

template <class T, int D>
void ViscousPass<T, D>::subtract_inertia(int number, FaceField<T, D> const& start) const {
  BlockParts<T, D> const& block = blocks[number];
  auto const r = change_of(block);
  auto const last = block.implicit.value().last_change;
  auto const u = block.u;
  auto const p = block.pressure;
  Openness<T, D> const open = block.walls.band().open;
  T const tau = T(times.tau);
  T const memory = T(times.memory);
  assign(
      "inertia", block.grid.cells(), r, KOKKOS_LAMBDA(Index<D> I) {
        return vec<D>([&](auto j) {
          T const inertia = u(I, j) - start(I, j) - (memory > 0 ? memory * last(I, j) : T(0));
          return r(I, j) - tau * open(I, j) * gradient(p, I, j) - inertia;
        });
      });
}

/// Where viscosity resists the flow, the pressure that takes a divergence out is that divergence
/// times the viscosity. The projection finds the pressure that inertia and the walls ask for. For
/// some shapes of the pressure both are right by themselves, so this one is taken at two thirds.
template <class T, int D>
void add_viscous_pressure(BlockParts<T, D> const& block, ViscousOperator<T, D> const& A) {
  auto const u = block.u;
  auto const p = block.pressure;
  auto const dilatation = block.walls.band().dilatation;
  T const per_area = T(2.0 / 3 / square(block.grid.spacing));
  for_each(
      "viscous pressure", block.grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        T const nu = A.viscosity.uniform + (A.viscosity.varies ? A.viscosity.added(I) : T(0));
        T const yielding = A.yielding(I);
        if (yielding == 0) return;
        // A cell in a wall needs more pressure. It gets a part of that, as its neighbours do too.
        T const stiffness = 1 + T(0.4) * (1 / max(yielding, T(1e-4)) - 1);
        p(I) -= per_area * nu * stiffness * (divergence(u, I) - dilatation(I));
      });
}

template <class T, int D>
double add_change(Grid<D> const& grid, FaceField<T, D> const& change, FaceField<T, D> const& u) {
  return reduce_terms<1, 0>(
      "add change", grid.cells(),
      KOKKOS_LAMBDA(Index<D> I) { return vec<D>([&](auto j) { return change(I, j); }); },
      KOKKOS_LAMBDA(Index<D> I, Vec<T, D> const& own) {
        each<D>([&](auto j) { u(I, j) += own[j]; });
        return Vec<T, 1>{sum<D>([&](auto j) { return abs(own[j]); })};
      })[0];
}

template <class T, int D>
double ViscousPass<T, D>::correct() const {
  inherit_changes(blocks);
  answer(blocks, times.tau, 3);
  double largest = 0;
  for (auto const& block : blocks) {
    ViscousOperator<T, D> const A(block, times.tau);
    largest = max(largest, add_change(block.grid, change_of(block), block.u));
    if (block.coupling != nullptr)
      follow_parent(block, blocks[block.patch.parent].u, block.u, true);
    continue_to_open_sides(A, block.u, block.pressure, true);
    exchange(block.grid, block.u, {0, 1, false});
    add_viscous_pressure(block, A);
  }
  return largest;
}

template <class T, int D>
void ViscousPass<T, D>::add_pressure(std::vector<Field<T, D>> const& changes) const {
  for (std::size_t n = 0; n < blocks.size(); ++n) {
    auto const p = blocks[n].pressure;
    auto const& change = changes[n];
    assign(
        "add pressure", blocks[n].grid.cells(), p,
        KOKKOS_LAMBDA(Index<D> I) { return p(I) + change(I); });
  }
  for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
    exchange_ghosts(block->grid, block->pressure);
    if (block->coupling == nullptr) continue;
    block->coupling->restrict_cells(block->pressure, blocks[block->patch.parent].pressure, 0.5,
                                    FluidShares<T, D>{block->walls.band().open.band});
  }
}

template <class T, int D>
void ViscousPass<T, D>::finish(int number, FaceField<T, D> const& start) const {
  BlockParts<T, D> const& block = blocks[number];
  auto const last = block.implicit.value().last_change;
  auto const u = block.u;
  bool const remembers = !block.setup.seeks_steady;
  for_each(
      "finish step", block.grid.cells().grown(ghosts), KOKKOS_LAMBDA(Index<D> I) {
        each<D>([&](auto j) {
          if (remembers) last(I, j) = u(I, j) - start(I, j);
          start(I, j) = u(I, j);
        });
      });
}

}  // namespace nuphar::detail
