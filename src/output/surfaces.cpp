#include "output/surfaces.hpp"

#include <algorithm>
#include <tuple>

#include "nuphar/flow/probing.hpp"
#include "nuphar/immersed/body_surface.hpp"

namespace nuphar::detail {
namespace {

/// Gauges are sorted by their body, their spacing, and the cube of that edge in which they lie.
using GaugeBin = std::tuple<int, double, std::array<double, 3>>;

GaugeBin bin_near(Gauge const& gauge, double spacing, Index<3> const& shift) {
  auto const cube = vec<3>([&](auto j) { return floor(gauge.arm[j] / spacing) + shift[j]; });
  return {gauge.body, spacing, std::to_array(cube.values)};
}

GaugeBin bin_of(Gauge const& gauge) { return bin_near(gauge, gauge.site.spacing, {}); }

/// Finds the gauge with statistics that is nearest to a point, if one is within about a cell.
Gauge const* nearest_gauge(std::vector<Gauge> const& gauges, std::vector<double> const& spacings,
                           Gauge const& point) {
  Gauge const* nearest = nullptr;
  double least = infinity;
  auto const search = [&](GaugeBin const& bin) {
    for (auto other = std::ranges::lower_bound(gauges, bin, {}, bin_of);
         other != gauges.end() && bin_of(*other) == bin; ++other) {
      double const distance = norm(other->arm - point.arm);
      if (other->duration == 0 || distance >= least) continue;
      least = distance;
      nearest = &*other;
    }
  };
  // On a fixed body, the point has a gauge of its own.
  search(bin_of(point));
  Region<3> const shifts{filled<3>(-1), filled<3>(2)};
  for (double const spacing : spacings) {
    for (int n = 0; n < shifts.size() && least > 0; ++n)
      search(bin_near(point, spacing, shifts.cell(n)));
  }
  return nearest;
}

void append_vector(PointArray& array, Vec3 const& vector) {
  array.values.insert(array.values.end(), vector.values, vector.values + 3);
}

}  // namespace

void Surfaces::gather() {
  Setup const& setup = stepper_.setup();
  AnyFlow& flow = stepper_.flow();
  double const elapsed = stepper_.clock().time() - setup.statistics_start.value_or(infinity);
  if (!(elapsed > 0)) return;
  if (!std::exchange(started_, true)) {
    std::vector<Gauge> all;
    for (int body = 0; body < std::ssize(setup.bodies); ++body) {
      auto const surface = body_surface(flow.bodies().arrangement(), flow.patches(), body);
      std::ranges::copy_if(Probing(setup, flow, surface.points).gauges(), std::back_inserter(all),
                           [](Gauge const& gauge) { return gauge.body >= 0; });
    }
    std::ranges::stable_sort(all, {}, bin_of);
    flow.set_gauges(all);
  }
  flow.gather_at_gauges(min(elapsed, stepper_.clock().last_step()));
  gauges_ = {};
}

std::vector<Gauge> const& Surfaces::gauges() {
  if (!gauges_.empty()) return gauges_;
  gauges_ = stepper_.flow().gauges();
  for (Gauge const& gauge : gauges_) {
    if (std::ranges::count(spacings_, gauge.site.spacing) == 0)
      spacings_.push_back(gauge.site.spacing);
  }
  return gauges_;
}

PolyData Surfaces::of(int body) {
  Setup const& setup = stepper_.setup();
  AnyFlow& flow = stepper_.flow();
  BodySurface const walls = body_surface(flow.bodies().arrangement(), flow.patches(), body);
  Probing const probing(setup, flow, walls.points);
  auto const readings = probing.readings();
  PointArray pressure{"pressure"};
  PointArray shear{"shear", 3};
  PointArray y_plus{"y_plus"};
  for (WallReading const& reading : readings) {
    pressure.values.push_back(reading.pressure);
    append_vector(shear, reading.shear);
    y_plus.values.push_back(reading.y_plus);
  }
  PolyData surface{stepper_.clock().time(),
                   walls.points,
                   setup.dimensions,
                   walls.corners,
                   {pressure, shear, y_plus}};
  if (setup.statistics_start && !setup.bodies[body].shape->deforms())
    add_statistics(probing.gauges(), readings, surface);
  return surface;
}

void Surfaces::add_statistics(std::vector<Gauge> const& points,
                              std::vector<WallReading> const& readings, PolyData& surface) {
  PointArray mean{"mean_pressure"};
  PointArray rms{"rms_pressure"};
  PointArray least{"min_pressure"};
  PointArray most{"max_pressure"};
  PointArray shear{"mean_shear", 3};
  auto const& all = gauges();
  for (std::size_t n = 0; n < points.size(); ++n) {
    Gauge const* const found =
        points[n].body < 0 ? nullptr : nearest_gauge(all, spacings_, points[n]);
    // Where nothing has been gathered, the statistics are those of the present state.
    Gauge gauge;
    if (found == nullptr) {
      gauge.add(readings[n].pressure, readings[n].shear, 1);
    } else {
      gauge = *found;
      gauge.mean_shear = stepper_.flow().bodies().poses()[gauge.body].to_domain(gauge.mean_shear);
    }
    mean.values.push_back(gauge.mean_pressure);
    rms.values.push_back(sqrt(gauge.squares / gauge.duration));
    least.values.push_back(gauge.min_pressure);
    most.values.push_back(gauge.max_pressure);
    append_vector(shear, gauge.mean_shear);
  }
  surface.arrays.insert(surface.arrays.end(), {mean, rms, least, most, shear});
}

void Surfaces::serialize(Archive& archive) {
  started_ = archive.takes("output/gauges", started_);
  if (!started_) return;
  if (!archive.reads()) gauges();
  archive.record("output/gauges", gauges_);
  if (archive.reads()) stepper_.flow().set_gauges(std::exchange(gauges_, {}));
}

}  // namespace nuphar::detail
