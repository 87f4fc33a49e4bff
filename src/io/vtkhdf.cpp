#include "io/hdf5.hpp"
#include "nuphar/io/vtk.hpp"

namespace nuphar::detail {

std::vector<std::uint64_t> lay_out_vtkhdf(std::filesystem::path const& path, Image const& image) {
  Grid<3> const& grid = image.grid;
  Hdf5File file(path, Hdf5File::Mode::create);
  file.write("VTKHDF/FieldData/TimeValue", Word::twice, std::as_bytes(std::span(&image.time, 1)));
  file.set_attribute("VTKHDF", "Version", std::vector<std::int64_t>{1, 0});
  file.set_attribute("VTKHDF", "Type", std::string("ImageData"));
  file.set_attribute("VTKHDF", "WholeExtent",
                     std::vector<std::int64_t>{0, grid.size[0], 0, grid.size[1], 0, grid.size[2]});
  file.set_attribute("VTKHDF", "Origin", std::vector(grid.origin.values, grid.origin.values + 3));
  file.set_attribute("VTKHDF", "Spacing", std::vector(3, grid.spacing));
  file.set_attribute("VTKHDF", "Direction", std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1});
  std::vector<std::uint64_t> offsets;
  for (CellArray const& array : image.arrays) {
    Hdf5File::Shape shape{grid.size[2], grid.size[1], grid.size[0]};
    if (array.components > 1) shape.push_back(array.components);
    offsets.push_back(file.reserve("VTKHDF/CellData/" + array.name, image.word(array), shape));
  }
  file.close();
  return offsets;
}

}  // namespace nuphar::detail
