// VTK's XML formats: .vti for values on a grid, .vtp for those on a surface, and .pvd for a series
// in time.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "nuphar/grid/grid.hpp"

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
  int flat_axis = -1;  ///< Along which a slice has one cell, of no thickness.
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

/// Asks for the values a slab at a time, so a whole array is never in memory.
void write_vti(std::filesystem::path const& path, Image const& image);

void write_vtp(std::filesystem::path const& path, PolyData const& data);

/// The files NAME/000000.vti and so on, with their index NAME.pvd, which is valid at all times.
class Series {
 public:
  explicit Series(std::filesystem::path name) : name_(std::move(name)) {}

  void add(Image const& image);
  void add(PolyData const& data);

 private:
  std::filesystem::path next_file(char const* ending) const;
  void list(char const* ending, double time);

  std::filesystem::path name_;
  std::string entries_;
  int count_ = 0;
};

}  // namespace nuphar::detail
