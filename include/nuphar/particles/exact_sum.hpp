// A sum that does not depend on the order of its terms. Particles lie in memory in no fixed order,
// and yet runs must repeat to the bit, on any number of ranks.
#pragma once

#include "nuphar/exec/loops.hpp"

namespace nuphar::detail {

/// Gives, for each of the N numbers in terms(n), a power of two that is above its size for every n
/// on every rank. It is NaN if any such number is not finite.
template <int N, class Terms>
Vec<double, N> bounds_of(Label label, int count, Terms const& terms) {
  auto largest = reduce_max(
      label, count, KOKKOS_LAMBDA(int n) {
        Vec<double, N> const own = terms(n);
        return vec<N>([&](auto k) { return abs(own[k]); });
      });
  join_ranks(largest.values, 0);
  return vec<N>([&](auto k) {
    if (!(largest[k] < infinity)) return double{NAN};
    return std::ldexp(2.0, std::ilogb(max(largest[k], 0x1p-900)));
  });
}

/// Sums terms(n) over the items of all ranks. Each term is cut into three whole numbers of 21 bits,
/// and doubles add up to 2^32 of those without rounding.
template <int N, class Terms>
Vec<double, N> exact_sum(Label label, int count, Terms const& terms) {
  Vec<double, N> const bounds = bounds_of<N>(label, count, terms);
  auto digits = reduce(
      label, count, KOKKOS_LAMBDA(int n) {
        Vec<double, N> const own = terms(n);
        return vec<N>([&](auto k) {
          double rest = own[k] / bounds[k];
          return vec<3>([&](auto /*digit*/) {
            double const whole = rint(rest *= 0x1p21);
            rest -= whole;
            return whole;
          });
        });
      });
  auto all = flattened(digits);
  join_ranks(all.values, std::size(all.values));
  return vec<N>([&](auto k) {
    return bounds[k] * 0x1p-21 *
           (all[3 * k] + 0x1p-21 * (all[3 * k + 1] + 0x1p-21 * all[3 * k + 2]));
  });
}

}  // namespace nuphar::detail
