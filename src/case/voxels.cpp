#include "case/voxels.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace nuphar::detail {

void read_voxel_shape(Entry const& table, Setup const& setup, ShapeUse const& use,
                      CaseInputs& inputs, Shape& shape) {
  Entry const file = table.at("file", "file = \"rock.npy\"");
  Entry const voxel = table.at("voxel_size", "voxel_size = 1e-5");
  auto const threshold = table.find("threshold");
  Grid<3> sample{.spacing = voxel.positive()};
  Scan const scan = inputs.scan(file, setup.dimensions, threshold ? threshold->number() : 0.5);
  sample.size = scan.size;
  if (setup.dimensions == 2) sample = resized<3>(resized<2>(sample));
  if (std::ranges::max(sample.extent().values) < use.cells[0] / use.refinement) {
    voxel.fail("the whole sample is smaller than a cell. Give this in the units of the domain.");
  }
  if (std::ranges::count(scan.solid, 0) == 0)
    inputs.warn(file, "all of its voxels are above the threshold, and so solid. Check threshold.");

  // A sample that lies along the axes goes on through those sides of the domain that it reaches.
  bool aligned = use.fixed;
  Vec3 corner = setup.grid.origin;
  for (Placement const& step : use.placements) {
    aligned = aligned && !step.map && step.axes == identity3;
    corner -= step.origin;
  }
  Vec<Vec<Beyond, 2>, 3> ends{};
  double const slack = sample.spacing / 2;
  for (int j = 0; j < setup.dimensions && aligned; ++j) {
    double const spare = sample.extent()[j] - setup.grid.extent()[j];
    if (setup.grid.periodic[j] && spare > -slack) {
      ends[j] = filled<2>(spare < slack ? Beyond::repeated : Beyond::more);
      double const low = clamp(corner[j], 0.0, max(spare, 0.0));
      shape.extended_about[j] = setup.grid.middle()[j] - corner[j] + low - use.origin[j];
    } else if (!setup.grid.periodic[j]) {
      if (corner[j] > -slack) ends[j][0] = Beyond::more;
      if (corner[j] - spare < slack) ends[j][1] = Beyond::more;
      if (corner[j] > sample.extent()[j] || corner[j] < -setup.grid.extent()[j]) ends[j] = {};
    }
  }
  shape.primitive.kind = Primitive::Kind::voxels;
  shape.voxels =
      std::make_shared<VoxelShape>(sample, scan.solid, setup.dimensions, ends, use.cells[1]);
}

}  // namespace nuphar::detail
