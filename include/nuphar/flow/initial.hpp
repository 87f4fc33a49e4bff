// The velocity at the start, before it is made free of divergence.
#pragma once

#include "nuphar/core/hash.hpp"
#include "nuphar/exec/loops.hpp"
#include "nuphar/expr/program_store.hpp"
#include "nuphar/flow/setup.hpp"
#include "nuphar/grid/field.hpp"

namespace nuphar::detail {

/// Gives a random number from -1 to 1 that depends only on the seed and on n.
NUPHAR_INLINE double noise(std::uint64_t seed, std::uint64_t n) {
  return static_cast<double>(split_mix(seed, n + (seed << 40)) >> 11) * 0x1p-52 - 1;
}

template <class T, int D>
void set_initial_velocity(Setup const& setup, Grid<D> const& grid, FaceField<T, D> const& u) {
  ProgramStore store;
  bool const inherits = setup.earlier_state && setup.earlier_state("flow/velocity", raw_field(u));
  auto const programs = store.add(setup.initial_velocity);
  double const amplitude = setup.noise;
  int const seed = setup.seed;
  assign(
      "initial velocity", grid.cells(), u, KOKKOS_LAMBDA(Index<D> I) {
        return vec<D>([&](auto j) {
          return (inherits ? value_of(u(I, j)) : programs[j](resized<3>(grid.face(I, j)), 0)) +
                 amplitude * noise(seed, D * grid.cells().rank(I) + j);
        });
      });
  fence();
}

}  // namespace nuphar::detail
