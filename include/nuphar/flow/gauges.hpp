// Gathers statistics at gauges on the bodies' walls. All ranks hold all gauges. On one rank, their
// values stay in the memory of the kernels until output asks for them.
#pragma once

#include "nuphar/flow/sampling.hpp"

namespace nuphar::detail {

template <class T, int D>
class Gauges {
 public:
  /// One of the three places at which a gauge samples the flow.
  struct Place {
    Vec3 x;
    bool found;  ///< Whether a block holds it. Those that are finer come first.
  };

  /// The flow at such a place. All its bytes are zero on the ranks that do not own the place.
  struct Sample {
    Reading reading;
    double added_viscosity;
    double in_fluid;
  };

  void set(std::vector<Gauge> const& gauges) {
    count_ = checked_count(3 * std::ssize(gauges)) / 3;
    upload(gauges_, "gauges", gauges);
    reserve(places_, "gauges", 3 * count_);
    reserve(samples_, "gauges", 3 * count_);
  }

  std::vector<Gauge> get() const {
    return count_ > 0 ? download(gauges_, count_) : std::vector<Gauge>{};
  }

  /// Adds the present state of the flow, which counts for some time.
  template <class H>
  void gather(FlowState<T, D, H>& flow, double time) {
    if (count_ == 0) return;
    Setup const& setup = flow.problem.setup;
    locate(setup.grid, flow.poses.data());
    flow.from_finest([&](Block<T, D, H> const& block) {
      auto const added = setup.has_own_viscosity ? model_field(flow, block, Quantity::own_viscosity,
                                                               0, block.grid.cells())
                                                 : std::nullopt;
      if (added) exchange_ghosts(block.grid, added->values, 1);
      sample(view_of(flow, block), added);
    });
    if (rank_count() > 1) upload(samples_, "gauges", collect(samples_, true));
    add({setup.density, setup.viscosity, setup.wall_model}, flow.poses.data(), time);
  }

  void locate(Grid<3> const& domain, Pose const* poses) const {
    Gauge const* const gauges = gauges_.data();
    Place* const places = places_.data();
    Sample* const samples = samples_.data();
    for_each(
        "locate gauges", 3 * count_, KOKKOS_LAMBDA(int n) {
          Gauge const& gauge = gauges[n / 3];
          Pose const& pose = poses[gauge.body];
          Vec3 x = pose.position +
                   pose.to_domain(gauge.near ? gauge.arm + gauge.site.offset(n % 3) : gauge.arm);
          each<D>([&](auto j) {
            double const period = domain.extent()[j];
            if (domain.periodic[j]) x[j] -= period * floor((x[j] - domain.origin[j]) / period);
          });
          places[n] = {x, false};
          samples[n] = {};
        });
  }

  /// Samples the places that lie in one block, and in no finer one.
  void sample(FlowView<T, D> const& flow, std::optional<ModelField<T, D>> const& viscosity) const {
    Place* const places = places_.data();
    Sample* const samples = samples_.data();
    Region<D> const own = share_of(flow.grid.cells());
    bool const adds = viscosity.has_value();
    Field<T, D> const added = adds ? viscosity->values : Field<T, D>{};
    for_each(
        "sample gauges", 3 * count_, KOKKOS_LAMBDA(int n) {
          if (places[n].found) return;
          Grid<D> const& grid = flow.grid;
          auto const x = unwrapped(grid, resized<D>(places[n].x));
          // A wall that meets a side has points on that side, give or take round-off.
          auto const excess = [&](auto j) {
            return abs(x[j] - grid.middle()[j]) - grid.extent()[j] / 2;
          };
          if (max<D>(excess) > 1e-6 * grid.spacing) return;
          places[n].found = true;
          Index<D> const I = cell_at(grid, x);
          if (!own.contains(I)) return;
          samples[n] = {reading_at(flow, resized<3>(x)),
                        adds ? fluid_value_at(flow, resized<3>(x), false, added) : 0,
                        flow.is_fluid(I) ? 1.0 : 0.0};
        });
  }

  /// Adds the samples to the statistics. A gauge rests while its places are outside the domain, or
  /// in another solid.
  void add(WallFluid const& fluid, Pose const* poses, double time) const {
    Gauge* const gauges = gauges_.data();
    Place const* const places = places_.data();
    Sample const* const samples = samples_.data();
    for_each(
        "add to gauges", count_, KOKKOS_LAMBDA(int n) {
          Gauge& gauge = gauges[n];
          int const first = 3 * n;
          Sample const* const own = samples + first;
          if (!gauge.near) {
            if (places[first].found) gauge.add(own[0].reading.pressure, {}, time);
            return;
          }
          if (own[0].in_fluid * own[1].in_fluid * own[2].in_fluid == 0) return;
          Pose const& pose = poses[gauge.body];
          WallSite site = gauge.site;
          site.normal = pose.to_domain(site.normal);
          site.wall_velocity = pose.velocity_at(pose.to_domain(gauge.arm) -
                                                site.distance * site.spacing * site.normal);
          site.spin = pose.spin;
          WallReading const reading = site.read(
              {own[0].reading, own[1].reading, own[2].reading},
              {fluid.density, fluid.viscosity + own[0].added_viscosity, fluid.wall_model});
          gauge.add(reading.pressure, pose.to_body(reading.shear), time);
        });
  }

 private:
  int count_ = 0;
  Buffer<Gauge> gauges_;
  Buffer<Place> places_;
  Buffer<Sample> samples_;
};

}  // namespace nuphar::detail
