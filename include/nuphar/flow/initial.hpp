// The velocity at the start, before it is made free of divergence.
#pragma once

#include "nuphar/expr/program_store.hpp"
#include "nuphar/flow/setup.hpp"
#include "nuphar/grid/field.hpp"
#include "nuphar/grid/loops.hpp"

namespace nuphar::detail {

/// A number from -1 to 1 that depends on nothing but these two: term n of a SplitMix64 sequence.
NUPHAR_INLINE double noise(std::uint64_t seed, std::uint64_t n) {
  std::uint64_t z = (n + 1 + (seed << 40)) * 0x9E3779B97F4A7C15 + seed;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return static_cast<double>((z ^ z >> 31) >> 11) * 0x1p-52 - 1;
}

template <class T, int D>
void set_initial_velocity(Setup const& setup, FaceField<T, D> const& u) {
  ProgramStore store;
  auto const programs = store.add(setup.initial_velocity);
  Grid<D> const grid = resized<D>(setup.grid);
  double const amplitude = setup.noise;
  int const seed = setup.seed;
  assign(
      "initial velocity", grid.cells(), u, KOKKOS_LAMBDA(Index<D> I) {
        return vec<D>([&](auto j) {
          return programs[j](resized<3>(grid.face(I, j)), 0) +
                 amplitude * noise(seed, D * grid.cells().rank(I) + j);
        });
      });
  fence();
}

}  // namespace nuphar::detail
