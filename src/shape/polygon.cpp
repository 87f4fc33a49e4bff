#include "nuphar/shape/polygon.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {
namespace {

/// Gaps under this share of a polygon's size are put down to the rounding of its coordinates.
constexpr double rounding = 1e-9;

constexpr std::size_t most_points = 100'000;

/// Returns how far x lies to the left of the line from a to b.
double left_of(Vec3 const& a, Vec3 const& b, Vec3 const& x) {
  return cross(b - a, x - a)[2] / norm(b - a);
}

}  // namespace

Polygon::Polygon(std::vector<Vec3> const& points) {
  if (points.size() > most_points) {
    throw Error(
        Error::Kind::bad_input,
        fmt::format("it has more points than the limit of {}. Thin them out.", most_points));
  }
  if (!std::ranges::all_of(points, [](Vec3 const& x) { return norm(x) < 1e37; })) {
    throw Error(Error::Kind::bad_input,
                "a point is too far out to be finite. Check the points and the scale.");
  }
  Box all;
  for (Vec3 const& x : points) all.add(x);
  auto const same = [&](Vec3 const& a, Vec3 const& b) {
    return norm(a - b) <= rounding * norm(all.extent());
  };
  std::ranges::unique_copy(points, std::back_inserter(points_), same);
  if (points_.size() > 1 && same(points_.front(), points_.back())) points_.pop_back();
  if (points.size() < 3 || points_.size() < 2) {
    throw Error(Error::Kind::bad_input, "a polygon needs three or more points.");
  }
  points_.push_back(points_.front());
  double area = 0;
  for (std::size_t n = 1; n < points_.size(); ++n) {
    area += cross(points_[n - 1] - points_[0], points_[n] - points_[0])[2];
  }
  if (area < 0) std::ranges::reverse(points_);

  PolygonView const sizes = view();
  boxes_.resize(sizes.runs());
  for (int n = 0; n < sizes.edges; ++n) {
    for (int const end : {n, n + 1}) boxes_[n / sizes.run].add(points_[end]);
  }
  if (auto const x = crossing()) {
    throw Error(Error::Kind::bad_input,
                fmt::format("the outline crosses itself near ({:.4g}, {:.4g}). List the points in "
                            "their order around the shape.",
                            (*x)[0], (*x)[1]));
  }
}

Polygon Polygon::naca(std::string const& digits, double chord) {
  double const camber = (digits[0] - '0') / 100.0;
  double const crest = (digits[1] - '0') / 10.0;
  double const thickness = std::stoi(digits.substr(2)) / 100.0;
  constexpr int steps = 100;
  std::vector<Vec3> points;
  for (int n = -steps; n <= steps; ++n) {
    double const x = (1 - cos(pi * n / steps)) / 2;
    double const half =
        5 * thickness *
        (0.2969 * sqrt(x) + x * (-0.126 + x * (-0.3516 + x * (0.2843 - 0.1015 * x))));
    double const bend = camber / square(x < crest ? crest : 1 - crest);
    double const slope = atan(2 * bend * (crest - x));
    Vec3 const middle{x, camber - bend * square(x - crest), 0};
    points.push_back(chord * (middle + copysign(half, n) * Vec3{-sin(slope), cos(slope), 0}));
  }
  return Polygon(points);
}

PolygonView Polygon::view() const {
  int const edges = static_cast<int>(points_.size()) - 1;
  return {points_.data(), boxes_.data(), edges, static_cast<int>(sqrt(edges)) + 3};
}

Box Polygon::box() const {
  Box all;
  for (Box const& box : boxes_) all.add(box);
  return all;
}

std::optional<Vec3> Polygon::crossing() const {
  PolygonView const self = view();
  double const tiny = rounding * norm(box().extent());
  // Edges may touch, as at a cusp. They cross there if the area beside one is wound wrongly.
  std::vector<bool> cleared(self.edges);
  auto const wound_wrongly = [&](int n) {
    if (cleared[n]) return false;
    cleared[n] = true;
    Vec3 const edge = points_[n + 1] - points_[n];
    Vec3 const aside = 100 * tiny / norm(edge) * Vec3{-edge[1], edge[0], 0};
    return std::ranges::any_of(std::array{0.01, 0.99}, [&](double share) {
      Vec3 const x = points_[n] + share * edge;
      return self.winding(x + aside) > 1 || self.winding(x - aside) < 0;
    });
  };
  for (int m = 0; m < self.edges; ++m) {
    Vec3 const& a = points_[m];
    Vec3 const& b = points_[m + 1];
    Box near{a, a};
    near.add(b);
    for (int r = m / self.run; r < self.runs(); ++r) {
      if (near.grown(tiny).overlap(boxes_[r]).is_empty()) continue;
      int const end = min((r + 1) * self.run, self.edges - int{m == 0});
      for (int n = max(r * self.run, m + 2); n < end; ++n) {
        Vec3 const& c = points_[n];
        Vec3 const& d = points_[n + 1];
        auto const [c_side, d_side] = std::pair{left_of(a, b, c), left_of(a, b, d)};
        auto const [a_side, b_side] = std::pair{left_of(c, d, a), left_of(c, d, b)};
        // This is positive if each edge has its two ends on opposite sides of the other edge.
        double const reach = std::min(
            {max(c_side, d_side), -min(c_side, d_side), max(a_side, b_side), -min(a_side, b_side)});
        if (reach > tiny) return c + c_side / (c_side - d_side) * (d - c);
        Box other{c, c};
        other.add(d);
        bool const touch = reach >= -tiny && !near.grown(tiny).overlap(other).is_empty();
        if (touch && (wound_wrongly(m) || wound_wrongly(n))) {
          return abs(c_side) < abs(d_side) ? c : d;
        }
      }
    }
  }
  return {};
}

}  // namespace nuphar::detail
