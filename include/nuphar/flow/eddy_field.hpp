// A random velocity field that has no divergence, and an rms of 1 in each component. It is the curl
// of a potential, which is white noise on the nodes of a lattice, smoothed by a bump. The noise is
// a hash of the node, so the field is the same wherever it is computed. Lengths are in units of the
// lattice's pitch.
#pragma once

#include "nuphar/core/hash.hpp"
#include "nuphar/core/region.hpp"

namespace nuphar::detail {

/// The bump is (1 - (r / reach)^2)^4 along each axis. It is wide enough that the field's variance
/// between the nodes is within 1% of that on them.
struct Bump {
  static constexpr int reach = 3;

  template <class R>
  NUPHAR_INLINE static R at(R r, bool slope) {
    R const s = 1 - square(r) / square(reach);
    return s * s * s * (slope ? -8 * r / square(reach) : s);
  }

  /// Gives the integral of (1 - x^2)^n from -1 to 1.
  static constexpr double integral(int n) {
    return n == 0 ? 2 : integral(n - 1) * 2 * n / (2 * n + 1);
  }

  /// Gives the integral length of a component of the velocity, along its own axis.
  static constexpr double length() { return reach * square(integral(4)) / (2 * integral(8)); }

  /// Gives the rms of a component of the curl, for noise that is uniform from -1 to 1.
  static double rms_of_curl(int dimensions) {
    double const of_slope = 64 * integral(6) / (15 * reach);
    return sqrt((dimensions - 1) * of_slope * pow(reach * integral(8), dimensions - 1) / 3);
  }
};

/// The potential on one plane across an axis, smoothed along that axis only. It owns nothing.
template <class R, int D>
struct EddyPlane {
  /// The potential, and its derivative along the plane's axis.
  using Node = Vec<Vec<R, 3>, 2>;

  int axis;
  Region<D> nodes;  ///< They have the index 0 along the axis.
  Node* values;

  /// Gives the values at a node of the plane that lies at `depth` along the axis. The noise repeats
  /// after `periods` nodes along each axis on which that is not zero.
  NUPHAR_INLINE Node smoothed(Index<D> const& N, double depth, Index<D> const& periods,
                              std::uint64_t seed) const {
    each<D>([&](auto j) {
      int const n = periods[j] > 0 ? (N[j] % periods[j] + periods[j]) % periods[j] : N[j];
      seed = split_mix(seed, static_cast<std::uint64_t>(n));
    });
    Node total{};
    for (int k = 1 - Bump::reach; k <= Bump::reach; ++k) {
      auto const layer = static_cast<std::int64_t>(floor(depth)) + k;
      std::uint64_t const bits = split_mix(seed, static_cast<std::uint64_t>(layer));
      auto const noise =
          vec<3>([&](auto c) { return R(bits >> 21 * c & 0x1FFFFF) / 0x100000 - 1; });
      auto const r = R(depth - floor(depth) - k);
      total[0] += Bump::at(r, false) * noise;
      total[1] += Bump::at(r, true) * noise;
    }
    return total;
  }

  /// Gives component i of the curl at a point of the plane.
  NUPHAR_INLINE R curl(Vec<double, D> const& x, int i) const {
    int const j = (i + 1) % 3;
    int const k = (i + 2) % 3;
    return (j < D ? derivative(x, k, j) : 0) - (k < D ? derivative(x, j, k) : 0);
  }

 private:
  /// Gives the derivative along axis j of the potential's component c. The axes a and b span the
  /// plane, and in 2D there is no b.
  NUPHAR_INLINE R derivative(Vec<double, D> const& x, int c, int j) const {
    constexpr int width = 2 * Bump::reach;
    int const a = axis == 0 ? 1 : 0;
    int const b = D == 2 ? axis : 3 - axis - a;
    auto const first = vec<D>(
        [&](auto k) { return k == axis ? 0 : static_cast<int>(floor(x[k])) + 1 - Bump::reach; });
    auto const along_a =
        vec<width>([&](auto n) { return Bump::at(R(x[a] - first[a] - n), j == a); });
    R total = 0;
    for (int m = 0; m < (D == 2 ? 1 : width); ++m) {
      Node const* const row = values + nodes.rank(first + m * delta(b));
      total += (D == 2 ? 1 : Bump::at(R(x[b] - first[b] - m), j == b)) *
               sum<width>([&](auto n) { return along_a[n] * row[int{n}][int{j == axis}][c]; });
    }
    return total;
  }
};

}  // namespace nuphar::detail
