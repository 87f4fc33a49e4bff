// VTK's XML formats: .vti for values on a grid, and .pvd for a series of those in time.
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
};

/// All that comes before an image's values.
std::string vti_header(Image const& image);

/// Asks for the values a slab at a time, so a whole array is never in memory.
void write_vti(std::filesystem::path const& path, Image const& image);

/// The images NAME/000000.vti and so on, with their index NAME.pvd, which is valid at all times.
class ImageSeries {
 public:
  explicit ImageSeries(std::filesystem::path name) : name_(std::move(name)) {}

  void add(Image const& image);

 private:
  std::filesystem::path name_;
  std::string entries_;
  int count_ = 0;
};

}  // namespace nuphar::detail
