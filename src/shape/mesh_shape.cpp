#include "nuphar/shape/mesh_shape.hpp"

#include <algorithm>
#include <atomic>

#include "nuphar/core/threads.hpp"
#include "nuphar/shape/wall_profile.hpp"
#include "shape/triangle_tree.hpp"

namespace nuphar::detail {
namespace {

using Hit = TriangleTree::Hit;

/// A little over a half, which is what a flat sheet has right beside it.
constexpr double inside_winding = 0.505;

/// The signed distance to the outside of a mesh, whatever holes and inner faces it has.
class Gauge {
 public:
  /// What the last point found, to shorten the search at one close by.
  struct Trail {
    Vec3 x{};
    Hit hit;
    double winding = 0;
  };

  /// Distances up to `exact` from the shape are exact.
  Gauge(Mesh const& mesh, double thickness, bool has_holes, double spacing, double exact)
      : mesh_(mesh),
        tree_(mesh),
        half_thickness_(thickness / 2),
        has_holes_(has_holes),
        spacing_(spacing),
        exact_(exact + half_thickness_),
        exposure_(mesh.triangles.size()) {}

  DistanceSample operator()(Vec3 const& x, Trail& trail) const {
    Surface const surface = measure(x, trail);
    return {static_cast<float>(surface.distance), converted<float>(surface.normal)};
  }

 private:
  enum class Exposure : char { unknown, exposed, hidden };

  Surface measure(Vec3 const& x, Trail& trail) const {
    int const last = trail.hit.triangle;
    Hit hit = tree_.nearest(x, last < 0 ? Hit{} : tree_.nearest_on(last, x), exact_);
    if (half_thickness_ > 0) {
      trail.hit = hit;
      return {hit.distance - half_thickness_, away(hit, x, 1)};
    }
    // A point on a face counts as just in front of it.
    Vec3 const probe = hit.distance < hair() ? hit.point + hair() * normal(hit) : x;
    bool const crossed = 0.9 * max(trail.hit.distance, hit.distance) < norm(x - trail.x);
    bool const known = last >= 0 && !crossed && !has_holes_;
    trail = {x, hit, known ? trail.winding : tree_.winding(probe)};
    bool const inside = abs(trail.winding) > inside_winding;
    double const clearance = hit.distance;
    if (inside && hit.distance < exact_ && !is_exposed(hit)) {
      hit = tree_.nearest(x, {exact_ + spacing_, x + (exact_ + spacing_) * normal(hit)}, infinity,
                          [&](Hit const& other) { return is_exposed(other); });
    }
    double const sign = inside ? -1 : 1;
    Surface const wall{sign * hit.distance, away(hit, x, sign)};
    if (!has_holes_ || clearance < spacing_ / 2 || abs(abs(trail.winding) - 0.5) > 0.4) return wall;
    Surface const lid = lid_of_hole(x, abs(trail.winding), clearance / 2);
    return abs(lid.distance) < 0.7 * hit.distance ? lid : wall;
  }

  /// The surface on which the winding number turns to "inside", which closes a hole.
  Surface lid_of_hole(Vec3 const& x, double winding, double step) const {
    Vec3 const fall = vec<3>([&](auto j) {
      Vec3 const shift = step * identity3[j];
      return (abs(tree_.winding(x - shift)) - abs(tree_.winding(x + shift))) / (2 * step);
    });
    return {(inside_winding - winding) / norm(fall), fall / norm(fall)};
  }

  /// Whether there is fluid on either side. A small triangle is asked only once.
  bool is_exposed(Hit const& hit) const {
    std::atomic<Exposure>& known = exposure_[hit.triangle];
    if (known != Exposure::unknown) return known == Exposure::exposed;
    auto const [a, b, c] = mesh_.corners(mesh_.triangles[hit.triangle]).values;
    bool const small = std::max({norm(a - b), norm(b - c), norm(c - a)}) < spacing_;
    Vec3 const inward = (a + b + c) / 3 - hit.point;
    Vec3 const x = hit.point + (small ? 1 : min(100 * hair() / norm(inward), 1.0)) * inward;
    bool const exposed = abs(tree_.winding(x + hair() * normal(hit))) < inside_winding ||
                         abs(tree_.winding(x - hair() * normal(hit))) < inside_winding;
    if (small) known = exposed ? Exposure::exposed : Exposure::hidden;
    return exposed;
  }

  double hair() const { return 1e-4 * spacing_; }

  Vec3 normal(Hit const& hit) const {
    Vec3 const area = area_vector(mesh_.corners(mesh_.triangles[hit.triangle]));
    return area / norm(area);
  }

  Vec3 away(Hit const& hit, Vec3 const& x, double sign) const {
    return hit.distance < hair() ? normal(hit) : sign / hit.distance * (x - hit.point);
  }

  Mesh const& mesh_;
  TriangleTree tree_;
  double half_thickness_;
  bool has_holes_;
  double spacing_;
  double exact_;
  mutable std::vector<std::atomic<Exposure>> exposure_;
};

}  // namespace

void MeshShape::sample() const {
  double const reach = wall_depth * coarsest_;
  Gauge const gauge(mesh_, thickness_, report_.open_edges > 0, finest_, reach + finest_);
  Grid<3>& bricks = grid_.bricks;
  bricks.spacing = DistanceGrid::brick_edge * finest_;
  // The odd shift keeps samples off the faces and mid-planes of a tidy mesh.
  bricks.origin = box().low - filled<3>(reach + 2.2371 * finest_);
  bricks.size =
      converted<int>((box().grown(2 * reach).high - bricks.origin) / bricks.spacing) + filled<3>(1);

  auto const sample_row = [&](Grid<3> const& grid, std::int64_t row, DistanceSample* out,
                              Gauge::Trail& trail) {
    int const length = grid.size[0] + 1;
    Index<3> const first = grid.corners().cell(row * length);
    for (int n = 0; n < length; ++n) {
      // Rows run to and fro, so that each point is next to the last.
      int const i = row % 2 == 0 ? n : length - 1 - n;
      out[row * length + i] = gauge(grid.corner(first + i * delta(0)), trail);
    }
  };
  auto const rows = [](Grid<3> const& grid) { return grid.corners().along(0, 0, 1).size(); };
  samples_.resize(bricks.corners().size());
  on_host_threads(rows(bricks), [&](std::int64_t row) {
    Gauge::Trail trail;
    sample_row(bricks, row, samples_.data(), trail);
  });

  slots_.resize(bricks.cells().size());
  on_host_threads(std::ssize(slots_), [&](std::int64_t n) {
    Index<3> const brick = bricks.cells().cell(n);
    auto const is_near = [&](DistanceSample const& sample, double diagonals) {
      return abs(sample.distance) < reach + diagonals * sqrt(3.0) * bricks.spacing;
    };
    Gauge::Trail trail;
    bool const near = is_near(samples_[bricks.corners().rank(brick)], 1.1) &&
                      is_near(gauge(bricks.centre(brick), trail), 0.5);
    slots_[n] = near ? 0 : -1;
  });
  std::vector<Index<3>> fine;
  for (std::int64_t n = 0; n < std::ssize(slots_); ++n) {
    if (slots_[n] < 0) continue;
    slots_[n] = static_cast<int>(fine.size());
    fine.push_back(bricks.cells().cell(n));
  }
  samples_.resize(grid_.first_sample(static_cast<int>(fine.size())));
  on_host_threads(std::ssize(fine), [&](std::int64_t slot) {
    Grid<3> const grid{filled<3>(DistanceGrid::brick_edge), finest_, bricks.corner(fine[slot])};
    Gauge::Trail trail;
    for (int row = 0; row < rows(grid); ++row) {
      sample_row(grid, row, &samples_[grid_.first_sample(static_cast<int>(slot))], trail);
    }
  });
  grid_ = {bricks, samples_.data(), slots_.data(), std::ssize(samples_)};
}

}  // namespace nuphar::detail
