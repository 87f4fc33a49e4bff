#include "output/preview.hpp"

#include <algorithm>

#include "nuphar/io/png.hpp"
#include "nuphar/motion/body_system.hpp"
#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {
namespace {

constexpr double longest_edge = 900;  ///< In pixels.
constexpr int shortest_edge = 16;

/// From clockwise to anticlockwise, with the same steps in lightness on both sides.
constexpr std::array<Vec3, 5> palette{
    {{24, 64, 130}, {110, 160, 205}, {248, 247, 244}, {226, 135, 105}, {135, 22, 36}}};
constexpr Vec3 solid{70, 70, 74};
constexpr Vec3 not_finite{255, 0, 255};

/// The cells that the picture shows, and its axes: to the right, upwards, and into the plane.
struct Cut {
  Region<3> cells;
  Index<3> axes;

  template <class T>
  Vec<T, 2> seen(Vec<T, 3> const& v) const {
    return {v[axes[0]], v[axes[1]]};
  }
};

/// It runs along the longest axis, through the middle unless that misses the first body.
Cut cut_of(Grid<3> const& grid, std::vector<Piece> const& pieces) {
  int const j = grid.size[2] > max(grid.size[0], grid.size[1]) ? 1 : 2;
  Cut cut{grid.cells().along(j, (grid.size[j] - 1) / 2, grid.size[j] / 2 + 1), {0, 3 - j, j}};
  if (pieces.empty()) return cut;
  Box const& box = pieces.front().box;
  double const place = (box.middle()[j] - grid.origin[j]) / grid.spacing;
  if (abs(box.middle()[j] - grid.middle()[j]) > box.extent()[j] / 4 && place >= 0 &&
      place < grid.size[j]) {
    cut.cells = grid.cells().along(j, static_cast<int>(place), static_cast<int>(place) + 1);
  }
  return cut;
}

/// One component of a quantity on a cut, as means over squares of cells.
class Plane {
 public:
  Plane(Cut const& cut, AnyFlow& flow, Item item, int component) {
    auto const size = cut.seen(cut.cells.grid_size);
    int const edge = max(static_cast<int>(max(size[0], size[1]) / longest_edge), 1);
    squares_ = {{}, {divide_up(size[0], edge), divide_up(size[1], edge)}};
    values_.resize(squares_.size());
    std::vector<int> counts(values_.size());
    each_slab(cut.cells, [&](Region<3> const& box) {
      auto const numbers = flow.sample(item, {box.lower, box.upper, cut.cells.grid_size});
      for (std::int64_t n = 0; n < box.size(); ++n) {
        auto const square = squares_.rank(cut.seen(box.cell(n)) / edge);
        values_[square] +=
            (numbers[n * item.components() + component] - values_[square]) / ++counts[square];
      }
    });
  }

  std::vector<double> const& values() const { return values_; }

  /// At shares of the plane's two edges.
  double operator()(Vec<double, 2> const& place) const {
    auto const at = vec<2>([&](auto j) { return place[j] * squares_.upper[j] - 0.5; });
    return sum<4>([&](auto corner) {
      auto const I =
          vec<2>([&](auto j) { return static_cast<int>(floor(at[j])) + (corner >> j & 1); });
      return product<2>([&](auto j) { return 1 - abs(at[j] - I[j]); }) *
             values_[squares_.rank(squares_.nearest(I))];
    });
  }

 private:
  Region<2> squares_;
  std::vector<double> values_;
};

/// The vorticity at which the colours end. The thin layers on walls go beyond it.
double full_scale(Plane const& vorticity, Plane const& distance) {
  std::vector<double> sizes{0};
  for (std::size_t n = 0; n < vorticity.values().size(); ++n) {
    double const size = abs(vorticity.values()[n]);
    if (distance.values()[n] > 0 && size < infinity) sizes.push_back(size);
  }
  std::ranges::sort(sizes);
  return std::max({sizes[sizes.size() * 99 / 100], sizes.back() / 20, 1e-30});
}

Vec3 colour(double share) {
  if (std::isnan(share)) return not_finite;
  double const at = 2 * (clamp(share, -1, 1) + 1);
  int const low = min(static_cast<int>(at), 3);
  return palette[low] + (at - low) * (palette[low + 1] - palette[low]);
}

}  // namespace

void write_preview(std::filesystem::path const& path, Grid<3> const& grid, AnyFlow& flow) {
  Cut const cut = cut_of(grid, flow.bodies().arrangement().pieces());
  Plane const vorticity(cut, flow, Quantity::vorticity, cut.axes[2]);
  Plane const distance(cut, flow, Quantity::distance, 0);
  as_root([&] {
    // With x to the right, z points at the viewer and y away.
    double const scale = (cut.axes[2] == 2 ? 1 : -1) * full_scale(vorticity, distance);
    auto const extent = cut.seen(grid.extent());
    double const pixel = max(extent[0], extent[1]) / longest_edge;
    auto const size = vec<2>([&](auto j) {
      return max(static_cast<int>(std::lround(extent[j] / pixel)), shortest_edge);
    });
    std::vector<Rgb> pixels;
    pixels.reserve(Region<2>{{}, size}.size());
    for (int y = size[1] - 1; y >= 0; --y) {
      for (int x = 0; x < size[0]; ++x) {
        Vec<double, 2> const place{(x + 0.5) / size[0], (y + 0.5) / size[1]};
        double const fluid = clamp(distance(place) / pixel + 0.5, 0, 1);
        pixels.push_back(
            converted<std::uint8_t>(solid + fluid * (colour(vorticity(place) / scale) - solid)));
      }
    }
    write_png(path, size[0], pixels);
  });
}

}  // namespace nuphar::detail
