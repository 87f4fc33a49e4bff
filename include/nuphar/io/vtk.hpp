// VTK's formats: .vti and .vtkhdf for values on a grid, and .vtp for those on a surface.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "nuphar/grid/raw_field.hpp"

namespace nuphar::detail {

struct CellArray {
  std::string name;
  int components = 1;
  /// Gives the values of some cells, with the components and then x running fastest.
  std::function<std::vector<double>(Region<3> const&)> values;
};

struct Image {
  Grid<3> grid;
  int dimensions = 3;  ///< A 2D image is flat.
  bool double_precision = false;
  double time = 0;
  std::vector<CellArray> arrays;
  int flat_axis = -1;  ///< Along which a slice has one cell, of no thickness. All ranks then ask
                       ///< for all its values together, and otherwise each for its own.

  Word word() const { return double_precision ? Word::twice : Word::single; }
};

struct PointArray {
  std::string name;
  int components = 1;
  std::vector<double> values;
};

/// Lines or triangles, with values at their corners.
struct PolyData {
  double time = 0;
  std::vector<Vec3> points;
  int sides = 3;  ///< The corners of each, 2 or 3.
  std::vector<std::int64_t> corners;
  std::vector<PointArray> arrays;
};

/// All that comes before an image's values.
std::string vti_header(Image const& image);

/// These write all but the values, and give the place of each array's in the file.
std::vector<std::uint64_t> lay_out_vti(std::filesystem::path const& path, Image const& image);
std::vector<std::uint64_t> lay_out_vtkhdf(std::filesystem::path const& path, Image const& image);

void write_vtp(std::filesystem::path const& path, PolyData const& data);

struct TimedFile {
  double time;
  std::string file;
};

/// The text of a .pvd.
std::string pvd_index(std::vector<TimedFile> const& files);

}  // namespace nuphar::detail
