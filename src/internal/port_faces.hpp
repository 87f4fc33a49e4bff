// The kernels of the ports. A port on a body is a patch of its wall that has a velocity through it,
// as a deforming wall has. A port on a side of the domain gives the faces there their velocity.
#pragma once

#include "nuphar/flow/block_parts.hpp"

namespace nuphar::detail {

/// Gives the cells of a grid that a box overlaps, within some limits.
template <int D>
Region<D> cells_in(Grid<D> const& grid, Box const& box, Region<D> limits) {
  auto const middle = unwrapped(grid, resized<D>(box.middle()));
  for (int j = 0; j < D; ++j) {
    auto const index = [&](double side) {
      double const at = (middle[j] + side * box.extent()[j] / 2 - grid.origin[j]) / grid.spacing;
      return static_cast<int>(clamp(floor(at) + side + 1, limits.lower[j], limits.upper[j]));
    };
    if (!grid.periodic[j] || box.extent()[j] + 4 * grid.spacing < grid.extent()[j])
      limits = limits.along(j, index(-1) - int{index(-1) > limits.lower[j]}, index(1));
  }
  return limits;
}

/// One port on one block.
template <class T, int D>
struct PortPatch {
  PortShape shape;
  int number;
  Grid<D> grid;
  Band<T, D> band;
  BoxWeights<T, D> box;

  PortPatch(BlockParts<T, D> const& block, PortFlows const& ports, int n)
      : shape(ports.shapes()[n]),
        number(n),
        grid(block.grid),
        band(block.walls.band()),
        box(block.projection.box()) {}

  Region<D> among(Region<D> const& cells) const {
    return cells_in(grid, shape.box(grid.spacing), cells);
  }

  NUPHAR_INLINE bool is_in_band(Index<D> const& I) const {
    return band.cells.tiles.size > 0 && band.cells.tiles.slot(I) >= 0;
  }

  NUPHAR_INLINE bool is_on_closed_side(Index<D> const& I, int j) const {
    return !grid.periodic[j] && box(I, j) == 0;
  }

  /// Whether the projection reaches cell I.
  NUPHAR_INLINE bool is_open(Index<D> const& I) const {
    return diagonal(ScaledWeights<T, D, Openness<T, D>>{box, band.open}, I) > 0;
  }

  NUPHAR_INLINE double profile(Index<D> const& I, int j) const {
    return shape.profile(resized<3>(grid.face(first_copy(grid, I), j)), grid.spacing);
  }

  /// Gives the velocity that this port gives its wall, through face (I, j).
  NUPHAR_INLINE T wall_speed(Index<D> const& I, int j) const {
    return is_in_band(I) && band.port(I, j) == number + 1 ? band.deformation(I, j).velocity[j]
                                                          : T(0);
  }

  /// Gives the part of the velocity through a face that is the port's, if its profile peaks at
  /// `speed`. The walls must have that speed too.
  NUPHAR_INLINE T own_part(Index<D> const& I, int j, T speed) const {
    if (shape.side < 0) return (1 - band.open(I, j)) * wall_speed(I, j);
    bool const is_own = j == shape.side / 2 && is_on_closed_side(I, j) &&
                        (index_along(I, j) > 0) == (shape.side % 2 == 1);
    return is_own ? band.open(I, j) * T(profile(I, j) * shape.normal[j]) * speed : T(0);
  }

  /// Gives what the port brings into the fluid of cell I, as a divergence.
  NUPHAR_INLINE T source(Index<D> const& I, T speed) const {
    if (!is_open(I)) return 0;
    T const swelling = divergence([&](Index<D> const& J, int j) { return wall_speed(J, j); }, I);
    return (1 - band.open.of_cell(I)) * swelling -
           divergence([&](Index<D> const& J, int j) { return own_part(J, j, speed); }, I);
  }
};

/// Sums terms(I) over the cells around a port that no finer box covers.
template <int N, class T, int D, class Terms>
Vec<double, N> sum_around(BlockParts<T, D> const& block, PortPatch<T, D> const& port,
                          Terms const& terms) {
  Vec<double, N> total{};
  for (Region<3> const& cells : block.patch.exposed({resized<3>(port.among(block.grid.cells()))})) {
    if (cells.size() > 0) total += reduce_terms<N, N>("port", resized<D>(cells), terms);
  }
  return total;
}

/// Gives a port's wall the velocity whose profile peaks at `speed`. That velocity has a divergence,
/// which the solid's share of each cell takes up.
template <class T, int D>
void blow_wall(BlockParts<T, D> const& block, PortPatch<T, D> const& port, T speed,
               T acceleration) {
  if (port.shape.side >= 0 || port.band.cells.tiles.size == 0) return;
  auto const speeds = block.walls.speed();
  auto const normal = converted<T>(resized<D>(port.shape.normal));
  for_each(
      "port's wall", port.among(port.band.measured), KOKKOS_LAMBDA(Index<D> I) {
        Band<T, D> const& band = port.band;
        for (int j = 0; j < D && port.is_in_band(I); ++j) {
          // Other walls beside the port keep their friction.
          if (band.open.band(I, j) > 0 && dot(band.normal(I, j), normal) < T(0.3)) continue;
          T const profile = T(port.profile(I, j));
          if (profile == 0) continue;
          band.port(I, j) = static_cast<std::uint8_t>(port.number + 1);
          band.deformation(I, j) = {profile * speed * normal, profile * acceleration * normal[j]};
          speeds(I, j) = profile * speed * normal[j];
        }
      });
  for_each(
      "port's wall", port.among(block.grid.cells()), KOKKOS_LAMBDA(Index<D> I) {
        Band<T, D> const& band = port.band;
        if (!port.is_in_band(I) || !band.is_still(I)) return;
        auto const wall = [&](Index<D> const& J, int j) {
          return port.is_in_band(J) ? band.velocity(J, j)[j] : T(0);
        };
        band.dilatation.band(I) = (1 - band.open.of_cell(I)) * divergence(wall, I);
      });
}

template <class T, int D>
void PortFaces<T, D>::blow(PortValues const& rates, PortValues const& accelerations) const {
  for (auto const& block : blocks) {
    for (int n = 0; n < std::ssize(rates); ++n) {
      double const unit = ports.unit_flows[n];
      blow_wall<T, D>(block, {block, ports, n}, T(rates[n] / unit), T(accelerations[n] / unit));
    }
  }
}

template <class T, int D>
void PortFaces<T, D>::pin(PortValues const& rates) const {
  for (auto const& block : blocks) {
    for (int n = 0; n < std::ssize(rates); ++n) {
      PortPatch<T, D> const port(block, ports, n);
      T const speed = T(rates[n] / ports.unit_flows[n]);
      auto const u = block.u;
      for_each(
          "port's faces", port.among(block.grid.corners()), KOKKOS_LAMBDA(Index<D> I) {
            for (int j = 0; j < D; ++j) {
              if (!port.grid.has_face(I, j) ||
                  (port.band.open(I, j) > 0 && !port.is_on_closed_side(I, j)))
                continue;
              bool const is_own = port.shape.side < 0
                                      ? port.is_in_band(I) && port.band.port(I, j) == n + 1
                                      : port.own_part(I, j, 1) != 0;
              if (is_own) u(I, j) = port.own_part(I, j, speed);
            }
          });
    }
  }
}

template <class T, int D>
PortValues PortFaces<T, D>::unit_flows() const {
  PortValues flows(ports.shapes().size());
  for (int n = 0; n < std::ssize(flows); ++n) {
    int holders = 0;
    for (auto const& block : blocks) {
      PortPatch<T, D> const port(block, ports, n);
      blow_wall(block, port, T(1), T(0));
      double const own = sum_around<1>(
          block, port, KOKKOS_LAMBDA(Index<D> I) { return Vec<double, 1>{port.source(I, 1)}; })[0];
      flows[n] += own * pow(block.grid.spacing, D - 1);
      holders += int{own != 0};
    }
    std::string const& key = blocks[0].setup.ports[n].key;
    if (holders > 1 && ports.shapes()[n].side < 0)
      throw KeyError(
          key, "the border of a refined box cuts this port. Let the box hold all of it, or none.");
    if (flows[n] < 0.25 * ports.shapes()[n].area) {
      throw KeyError(key,
                     "this port is blocked, or has fluid right behind it. Keep other bodies off "
                     "it, and make its wall four cells thick.");
    }
  }
  return flows;
}

template <class T, int D>
double PortFaces<T, D>::net_inflow() const {
  double total = 0;
  for (auto const& block : blocks) {
    PortPatch<T, D> const any(block, ports, 0);
    auto const u = block.u;
    for (Region<3> const& cells : block.patch.exposed()) {
      total += pow(block.grid.spacing, D - 1) *
               reduce(
                   "net inflow", resized<D>(cells), KOKKOS_LAMBDA(Index<D> I) {
                     auto const given = [&](Index<D> const& J, int j) {
                       if (any.is_on_closed_side(J, j)) return double{u(J, j)};
                       return any.band.open(J, j) > 0 ? 0.0 : double{any.band.velocity(J, j)[j]};
                     };
                     return any.is_open(I) ? any.band.dilatation(I) - divergence(given, I) : 0.0;
                   });
    }
  }
  return total;
}

/// Gives the depth of a cell before a port, in the finest cells there, and its weight in the layer
/// in which the fluid is measured. That layer lies just beyond the wall's smoothing.
template <class T, int D>
NUPHAR_INLINE Vec<double, 2> in_layer(PortPatch<T, D> const& port, Index<D> const& I) {
  PortShape const& shape = port.shape;
  Vec3 const x = resized<3>(port.grid.centre(I));
  double const depth = shape.depth_of(x) / shape.spacing;
  double const past = depth - shape.unevenness / shape.spacing;
  auto const radius = shape.radii(x);
  if (!port.band.open.is_fluid(I)) return {depth, 0};
  return {depth, port.band.open.of_cell(I) * clamp(min(past - 1, 6 - past), 0.0, 1.0) *
                     clamp((radius[1] - radius[0]) / shape.spacing + 0.5, 0.0, 1.0)};
}

/// A straight line through the pressures in that layer, by least squares, leads to the port's
/// plane.
template <class T, int D>
PortValues PortFaces<T, D>::pressures() const {
  PortValues result(ports.shapes().size());
  for (int n = 0; n < std::ssize(result); ++n) {
    Vec<double, 5> sums{};
    for (auto const& block : blocks) {
      PortPatch<T, D> const port(block, ports, n);
      auto const p = block.pressure;
      double const unit = block.setup.density * block.grid.spacing;
      sums += block.patch.cell_volume() *
              sum_around<5>(
                  block, port, KOKKOS_LAMBDA(Index<D> I) {
                    auto const at = in_layer(port, I);
                    double const own = at[1] > 0 ? unit * p(I) : 0;
                    return at[1] * Vec<double, 5>{1, at[0], square(at[0]), own, own * at[0]};
                  });
    }
    auto const [weight, s, ss, p, ps] = sums.values;
    result[n] = (p * ss - ps * s) / (weight * ss - s * s);
  }
  return result;
}

}  // namespace nuphar::detail
