#include "nuphar/io/vtk.hpp"

#include <fmt/format.h>

#include <bit>

#include "nuphar/io/file.hpp"

namespace nuphar::detail {
namespace {

constexpr std::int64_t slab_cells = 1 << 13;

std::string escaped(std::string const& text) {
  std::string xml;
  for (char const c : text) {
    bool const markup = c == '<' || c == '>' || c == '&' || c == '"';
    xml += markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return xml;
}

std::string opening(char const* type) {
  return fmt::format(
      "<?xml version=\"1.0\"?>\n"
      "<VTKFile type=\"{}\" version=\"1.0\" byte_order=\"{}Endian\" header_type=\"UInt64\">\n",
      type, std::endian::native == std::endian::little ? "Little" : "Big");
}

std::uint64_t bytes_of(Image const& image, CellArray const& array) {
  return image.grid.cells().size() * array.components * (image.double_precision ? 8 : 4);
}

}  // namespace

std::string vti_header(Image const& image) {
  Grid<3> const& grid = image.grid;
  bool const flat = image.dimensions == 2;
  std::string const extent =
      fmt::format("0 {} 0 {} 0 {}", grid.size[0], grid.size[1], flat ? 0 : grid.size[2]);
  std::string arrays;
  std::uint64_t offset = 0;
  for (CellArray const& array : image.arrays) {
    arrays += fmt::format(
        "<DataArray type=\"Float{}\" Name=\"{}\" NumberOfComponents=\"{}\" format=\"appended\" "
        "offset=\"{}\"/>\n",
        image.double_precision ? 64 : 32, escaped(array.name), array.components, offset);
    offset += sizeof offset + bytes_of(image, array);
  }
  return opening("ImageData") +
         fmt::format(R"(<ImageData WholeExtent="{0}" Origin="{1} {2} {3}" Spacing="{4} {4} {4}">
<FieldData>
<DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">{5}</DataArray>
</FieldData>
<Piece Extent="{0}">
<CellData>
{6}</CellData>
</Piece>
</ImageData>
<AppendedData encoding="raw">
_)",
                     extent, grid.origin[0], grid.origin[1], flat ? 0 : grid.origin[2],
                     grid.spacing, image.time, arrays);
}

void write_vti(std::filesystem::path const& path, Image const& image) {
  OutputFile file(path);
  file.write(vti_header(image));
  Region<3> const cells = image.grid.cells();
  int const axis = image.dimensions - 1;
  int const layers = cells.extent(axis);
  auto const depth = static_cast<int>(divide_up(slab_cells, cells.size() / layers));
  for (CellArray const& array : image.arrays) {
    std::uint64_t const bytes = bytes_of(image, array);
    file.write(&bytes, sizeof bytes);
    for (int first = 0; first < layers; first += depth) {
      auto const values = array.values(cells.along(axis, first, min(first + depth, layers)));
      if (image.double_precision) {
        file.write(values.data(), values.size() * sizeof(double));
      } else {
        std::vector<float> const narrow(values.begin(), values.end());
        file.write(narrow.data(), narrow.size() * sizeof(float));
      }
    }
  }
  file.write("\n</AppendedData>\n</VTKFile>\n");
  file.close();
}

void ImageSeries::add(Image const& image) {
  std::string const file = fmt::format("{}/{:06}.vti", name_.filename().string(), count_++);
  write_vti(name_.parent_path() / file, image);
  entries_ += fmt::format("<DataSet timestep=\"{}\" file=\"{}\"/>\n", image.time, escaped(file));
  write_text(name_.string() + ".pvd",
             opening("Collection") + "<Collection>\n" + entries_ + "</Collection>\n</VTKFile>\n");
}

}  // namespace nuphar::detail
