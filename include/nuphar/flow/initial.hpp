// The velocity at the start, before it is made free of divergence.
#pragma once

#include "nuphar/core/hash.hpp"
#include "nuphar/exec/loops.hpp"
#include "nuphar/expr/program_store.hpp"
#include "nuphar/flow/closures.hpp"
#include "nuphar/flow/setup.hpp"
#include "nuphar/grid/field.hpp"

namespace nuphar::detail {

/// Gives a random number from -1 to 1 that depends only on the seed and on n.
NUPHAR_INLINE double noise(std::uint64_t seed, std::uint64_t n) {
  return static_cast<double>(split_mix(seed, n + (seed << 40)) >> 11) * 0x1p-52 - 1;
}

template <class T, int D>
void set_initial_velocity(Setup const& setup, Grid<D> const& grid, FaceField<T, D> const& u,
                          VelocityLaw<T, D> const& own) {
  ProgramStore store;
  if (own) own(u);
  bool const given =
      own || (setup.earlier_state && setup.earlier_state("flow/velocity", raw_field(u)));
  auto const programs = store.add(setup.initial_velocity);
  double const amplitude = setup.noise;
  int const seed = setup.seed;
  assign(
      "initial velocity", grid.cells(), u, KOKKOS_LAMBDA(Index<D> I) {
        return vec<D>([&](auto j) {
          Wide<T> const base =
              given ? Wide<T>(u(I, j)) : Wide<T>(programs[j](resized<3>(grid.face(I, j)), 0));
          return base + amplitude * noise(seed, D * grid.cells().rank(I) + j);
        });
      });
  fence();
}

/// Copies a velocity to the faces that are not closed. If it is not finite on all of them, this
/// throws and changes nothing.
template <class T, int D>
void copy_fluid_velocity(Grid<D> const& grid, Openness<T, D> const& open,
                         FaceField<T, D> const& from, FaceField<T, D> const& to) {
  auto const chosen = KOKKOS_LAMBDA(Index<D> I) {
    return vec<D>([&](auto j) { return open(I, j) > 0 ? from(I, j) : to(I, j); });
  };
  double const largest = reduce_max(
      "new velocity", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        return sum<D>([&](auto j) { return abs(value_of(chosen(I)[j])); });
      });
  if (!(largest < infinity)) {
    throw Error(Error::Kind::bad_input,
                "set_velocity got a velocity that is not finite. Check its formula.");
  }
  assign("new velocity", grid.cells(), to, chosen);
}

}  // namespace nuphar::detail
