// The state on and near a body's wall, extrapolated from three samples further out in the fluid.
// The host and kernels share these formulas. This header does not include Kokkos.
#pragma once

#include "nuphar/core/dual.hpp"
#include "nuphar/shape/box.hpp"
#include "nuphar/shape/wall_law.hpp"

namespace nuphar::detail {

/// The state at a point.
struct Reading {
  Vec3 velocity;
  double pressure;
};

/// The state at a point, together with the stress on the nearest wall. That is zero away from
/// walls.
struct WallReading : Reading {
  Vec3 shear{};
  double y_plus = 0;  ///< The width of a cell, in wall units.
};

/// Gives the distances from the wall, in cells, at which the fluid is sampled.
NUPHAR_INLINE constexpr Vec3 sample_depths() { return {1.25, 2.25, 3.25}; }

/// Gives the Lagrange weights that evaluate, at x, the parabola through values at three nodes.
template <class S>
NUPHAR_INLINE Vec<S, 3> parabola_weights(Vec3 const& nodes, S const& x) {
  return vec<3>([&](auto i) {
    return product<3>(
        [&](auto j) { return i == j ? S(1) : (x - nodes[j]) / (nodes[i] - nodes[j]); });
  });
}

struct WallFluid {
  double density;
  double viscosity;
  bool wall_model;
};

/// A point near a wall.
struct WallSite {
  double distance = 0;  ///< Its distance from the wall, in cells.
  Vec3 normal{};
  Vec3 wall_velocity{};
  Vec3 spin{};         ///< The angular velocity of the wall's body.
  double spacing = 0;  ///< The width of the finest cells there.
  double roughness = 0;

  /// Gives the offset from the point to the place of sample k.
  NUPHAR_INLINE Vec3 offset(int k) const {
    return (sample_depths()[k] - distance) * spacing * normal;
  }

  /// Gives the weights of the samples in a value at the point, or at the wall if the point is in
  /// the solid.
  NUPHAR_INLINE Vec3 weights() const {
    return parabola_weights(sample_depths(), max(distance, 0.0));
  }

  NUPHAR_INLINE WallReading read(Vec<Reading, 3> const& samples, WallFluid const& fluid) const {
    Vec3 const depths = sample_depths();
    Vec3 const pressures = vec<3>([&](auto k) { return samples[k].pressure; });
    Mat3 const outer = vec<3>([&](auto k) { return samples[k].velocity; });
    WallReading reading{{dot(weights(), outer), dot(weights(), pressures)}};
    if (fluid.viscosity == 0) return reading;
    // A viscous fluid has the wall's velocity at the wall, so the profile passes through that.
    Vec3 const nodes{0, depths[0], depths[1]};
    Mat3 const profile{wall_velocity, outer[0], outer[1]};
    reading.velocity = dot(parabola_weights(nodes, max(distance, 0.0)), profile);
    auto const at_wall = parabola_weights(nodes, Dual<double, 1>::variable(0, 0));
    Vec3 rate = shearing(sum<3>([&](auto k) { return at_wall[k].slope[0] * profile[k]; }));
    if (fluid.wall_model) {
      constexpr double depth = 2.5;
      double const height = depth * spacing;
      Vec3 const linear =
          shearing((dot(parabola_weights(depths, depth), outer) - wall_velocity) / depth);
      WallShear<double> const law(norm(linear) * height, depth, spacing, fluid.viscosity,
                                  roughness);
      rate = (1 - law.modelled) * rate +
             law.modelled * law.transfer * height / fluid.viscosity * linear;
    }
    reading.shear = fluid.density * fluid.viscosity * rate;
    reading.y_plus = spacing * sqrt(norm(rate) / fluid.viscosity);
    return reading;
  }

 private:
  /// Gives the rate of shear along the wall, from the change of the velocity in one cell outwards.
  NUPHAR_INLINE Vec3 shearing(Vec3 const& change) const {
    Vec3 const slope = change / spacing - cross(spin, normal);
    return slope - dot(slope, normal) * normal;
  }
};

/// A point that is fixed to a rigid body's wall, with the statistics of the loads there. Its
/// vectors are in the body's axes.
struct Gauge {
  int body = -1;      ///< It is negative for a point that is on no rigid wall.
  Vec3 arm{};         ///< The offset from the body's origin.
  bool near = false;  ///< If false, the fluid beside it is too narrow, and it is sampled directly.
  WallSite site{};    ///< Its velocities are unused.
  double duration = 0;
  double mean_pressure = 0;
  double squares = 0;  ///< The integral over time of the squared deviation from that mean.
  double min_pressure = 0;
  double max_pressure = 0;
  Vec3 mean_shear{};

  /// Adds loads that have lasted for some time, by Welford's method.
  NUPHAR_INLINE void add(double pressure, Vec3 const& shear, double time) {
    min_pressure = duration > 0 ? min(min_pressure, pressure) : pressure;
    max_pressure = duration > 0 ? max(max_pressure, pressure) : pressure;
    duration += time;
    double const deviation = pressure - mean_pressure;
    mean_pressure += time / duration * deviation;
    squares += time * deviation * (pressure - mean_pressure);
    mean_shear += time / duration * (shear - mean_shear);
  }

  void serialize(auto& record) {
    record(body, arm, near, site.distance, site.normal, site.spacing, site.roughness, duration,
           mean_pressure, squares, min_pressure, max_pressure, mean_shear);
  }
};

}  // namespace nuphar::detail
