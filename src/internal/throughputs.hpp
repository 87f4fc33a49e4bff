// Measures what passes the ports and the sections: the flow rate, the mean pressure, and each
// scalar weighted by the flow. Where nothing flows, the scalars are plain means.
#pragma once

#include "internal/port_faces.hpp"
#include "nuphar/expr/program_store.hpp"

namespace nuphar::detail {

/// Takes the sums of a flow, of its size and of an area, and then those of the first and the last
/// times a scalar.
inline double bulk_value(Vec<double, 5> const& sums) {
  auto const [flow, gross, area, carried, spread] = sums.values;
  if (abs(flow) > 1e-3 * gross) return carried / flow;
  return area > 0 ? spread / area : 0;
}

template <class T, int D>
double scalar_at_port(PortFaces<T, D> const& faces, std::vector<FlowView<T, D>> const& views, int n,
                      int scalar) {
  double const rate = faces.ports.rates()[n];
  auto const& given = faces.blocks[0].setup.ports[n].scalars;
  bool const enters = rate > 0 && given.contains(scalar);
  ProgramStore store;
  Program const value = enters ? store.add(given.at(scalar)) : Program{};
  T const speed = T(rate / faces.ports.unit_flows[n]);
  Vec<double, 5> sums{};
  for (std::size_t k = 0; k < views.size(); ++k) {
    PortPatch<T, D> const port(faces.blocks[k], faces.ports, n);
    FlowView<T, D> const& flow = views[k];
    sums += pow(port.grid.spacing, D - 1) *
            sum_around<5>(
                faces.blocks[k], port, KOKKOS_LAMBDA(Index<D> I) {
                  double const source = port.source(I, speed);
                  double const own = flow.scalar(scalar, I);
                  double const carried = enters && source > 0
                                             ? value(resized<3>(port.grid.centre(I)), flow.time)
                                             : own;
                  double const area = in_layer(port, I)[1];
                  return Vec<double, 5>{source, abs(source), area, source * carried, area * own};
                });
  }
  return bulk_value(sums);
}

/// A section on one block. It lies within one layer of cells.
template <class T, int D>
struct SectionLayer {
  FlowView<T, D> flow;
  Band<T, D> band;
  int axis;
  double past;  ///< How far it lies from the lower faces, in cells.
  Box bounds;

  /// Gives the share of cell I's section that lies within the bounds.
  NUPHAR_INLINE double share(Index<D> const& I) const {
    auto const x = flow.grid.centre(I);
    double const h = flow.grid.spacing;
    return product<D>([&](auto j) {
      return j == axis
                 ? 1.0
                 : max(min(x[j] + h / 2, bounds.high[j]) - max(x[j] - h / 2, bounds.low[j]), 0.0) /
                       h;
    });
  }

  /// Gives the fluid's flux and the open area.
  NUPHAR_INLINE Vec<double, 2> passage(Index<D> const& I) const {
    auto const at = [&](Index<D> const& J) {
      T const open = band.open(J, axis);
      T const solid = open < 1 ? (1 - open) * band.velocity(J, axis)[axis] : T(0);
      return Vec<double, 2>{flow.u(J, axis) - solid, open};
    };
    return share(I) * ((1 - past) * at(I) + past * at(I + delta(axis)));
  }

  /// Interpolates a value at the centres to the plane, with the nearer neighbour. If that is not
  /// fluid, it takes the cell's own value, or `extrapolates` from the other neighbour.
  NUPHAR_INLINE double value(Index<D> const& I, bool extrapolates, auto const& f) const {
    for (int way = past < 0.5 ? -1 : 1, tries = 0; tries <= int{extrapolates};
         ++tries, way = -way) {
      Index<D> const J = I + way * delta(axis);
      if (flow.grid.cells().contains(J) && band.open.is_fluid(J))
        return f(I) + way * (past - 0.5) * (f(J) - f(I));
    }
    return f(I);
  }
};

/// Gives the sums that `bulk_value` takes, for one scalar, or for the pressure if that is negative.
template <class T, int D>
Vec<double, 5> section_sums(BlockParts<T, D> const& block, FlowView<T, D> const& flow,
                            Section const& section, int scalar) {
  Grid<D> const& grid = block.grid;
  int const j = section.axis;
  Grid<3> const& lattice = block.patch.lattice;
  double const at =
      clamp((section.at - lattice.origin[j]) / grid.spacing, 0.0, 1.0 * lattice.size[j]);
  int const layer = min(static_cast<int>(at), lattice.size[j] - 1);
  int const own = (layer - block.patch.first[j] + lattice.size[j]) % lattice.size[j];
  Vec<double, 5> sums{};
  if (own >= grid.size[j]) return sums;
  SectionLayer<T, D> const plane{flow, block.walls.band(), j, at - layer, section.bounds};
  for (Region<3> const& cells :
       block.patch.exposed({block.patch.grid.cells().along(j, own, own + 1)})) {
    sums += reduce_terms<5, 5>(
        "section", resized<D>(cells), KOKKOS_LAMBDA(Index<D> I) {
          auto const through = plane.passage(I);
          double const area = plane.band.open.is_fluid(I) ? through[1] : 0;
          double const value = plane.value(I, scalar < 0, [&](Index<D> const& J) {
            return scalar < 0 ? plane.flow.pressure(J) : plane.flow.scalar(scalar, J);
          });
          return Vec<double, 5>{through[0], abs(through[0]), area, through[0] * value,
                                area * value};
        });
  }
  return pow(grid.spacing, D - 1) * sums;
}

template <class T, int D>
std::vector<Throughput> PortFaces<T, D>::throughputs(std::vector<FlowView<T, D>> const& views,
                                                     double level) const {
  Setup const& setup = blocks[0].setup;
  auto const scalars = static_cast<int>(setup.scalars.size());
  std::vector<Throughput> all;
  PortValues const at_ports = pressures();
  for (int n = 0; n < std::ssize(at_ports); ++n) {
    Throughput& own = all.emplace_back(Throughput{ports.rates()[n], at_ports[n] - level});
    for (int k = 0; k < scalars; ++k) own.scalars.push_back(scalar_at_port(*this, views, n, k));
  }
  for (Section const& section : setup.sections) {
    auto const sums_of = [&](int scalar) {
      Vec<double, 5> sums{};
      for (std::size_t n = 0; n < blocks.size(); ++n)
        sums += section_sums(blocks[n], views[n], section, scalar);
      return sums;
    };
    auto const [flow, gross, area, carried, spread] = sums_of(-1).values;
    Throughput& own = all.emplace_back(Throughput{flow, area > 0 ? spread / area : 0});
    for (int k = 0; k < scalars; ++k) own.scalars.push_back(bulk_value(sums_of(k)));
  }
  return all;
}

}  // namespace nuphar::detail
