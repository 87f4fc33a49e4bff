#include "preview.hpp"

#include <algorithm>

#include "nuphar/grid/ranks.hpp"
#include "nuphar/io/png.hpp"

namespace nuphar::detail {
namespace {

constexpr double longest_edge = 900;  ///< In pixels.
constexpr int shortest_edge = 16;

/// From clockwise to anticlockwise, with the same steps in lightness on both sides.
constexpr std::array<Vec3, 5> palette{
    {{24, 64, 130}, {110, 160, 205}, {248, 247, 244}, {226, 135, 105}, {135, 22, 36}}};
constexpr Vec3 solid{70, 70, 74};
constexpr Vec3 not_finite{255, 0, 255};

/// One component of a quantity on the middle plane, as means over squares of cells.
class Plane {
 public:
  Plane(Grid<3> const& grid, AnyFlow& flow, Item item, int component) {
    int const edge = max(static_cast<int>(max(grid.size[0], grid.size[1]) / longest_edge), 1);
    squares_ = {{}, {divide_up(grid.size[0], edge), divide_up(grid.size[1], edge)}};
    values_.resize(squares_.size());
    std::vector<int> counts(values_.size());
    Region<3> const middle = grid.cells().along(2, (grid.size[2] - 1) / 2, grid.size[2] / 2 + 1);
    each_slab(middle, [&](Region<3> const& box) {
      auto const numbers = flow.sample(item, {box.lower, box.upper, grid.size});
      for (std::int64_t n = 0; n < box.size(); ++n) {
        auto const square = squares_.rank(resized<2>(box.cell(n)) / edge);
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
  Plane const vorticity(grid, flow, Quantity::vorticity, 2);
  Plane const distance(grid, flow, Quantity::distance, 0);
  as_root([&] {
    double const scale = full_scale(vorticity, distance);
    double const pixel = max(grid.extent()[0], grid.extent()[1]) / longest_edge;
    auto const size = vec<2>([&](auto j) {
      return max(static_cast<int>(std::lround(grid.extent()[j] / pixel)), shortest_edge);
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
