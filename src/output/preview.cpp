#include "output/preview.hpp"

#include <algorithm>

#include "nuphar/io/png.hpp"
#include "nuphar/motion/body_system.hpp"
#include "nuphar/parallel/communicator.hpp"
#include "output/preview_plane.hpp"

namespace nuphar::detail {
namespace {

/// These bound the picture's edges, in pixels.
constexpr double longest_edge = 900;
constexpr int shortest_edge = 16;

/// The colours run from clockwise to anticlockwise, with equal steps in lightness for both senses.
constexpr std::array<Vec3, 5> palette{
    {{24, 64, 130}, {110, 160, 205}, {248, 247, 244}, {226, 135, 105}, {135, 22, 36}}};
constexpr Vec3 solid{70, 70, 74};
constexpr Vec3 not_finite{255, 0, 255};

/// One component of a quantity on the plane. On a large grid it is averaged over squares of cells.
class Picture {
 public:
  Picture(PreviewPlane const& cut, AnyFlow& flow, Item item, int component) {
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

  /// Interpolates to a place, whose coordinates run from 0 to 1 along the plane's two edges.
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

/// Returns the vorticity at which the colour scale ends. Thin boundary layers go beyond it.
double full_scale(Picture const& vorticity, Picture const& distance) {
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

void write_preview(std::filesystem::path const& path, Setup const& setup, AnyFlow& flow) {
  Grid<3> const& grid = setup.grid;
  PreviewPlane const cut = preview_plane(setup, flow.bodies().arrangement());
  Picture const vorticity(cut, flow, Quantity::vorticity, cut.axes[2]);
  Picture const distance(cut, flow, Quantity::distance, 0);
  as_root([&] {
    // The third axis points at the viewer if the three are in cyclic order.
    double const scale =
        (cut.axes[1] == (cut.axes[0] + 1) % 3 ? 1 : -1) * full_scale(vorticity, distance);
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
