// Turns solid and fluid voxels into a signed distance. Far from walls, that is the distance to the
// nearest voxel of the other kind. Near them it follows from the share of solid in a small
// neighbourhood, which places a wall within a fraction of a voxel and has no staircase.
#include "nuphar/core/threads.hpp"
#include "nuphar/shape/voxel_grid.hpp"

namespace nuphar::detail {
namespace {

/// The margin around a sample is so many of the flow's cells wide.
constexpr double margin_cells = 6;

/// Distances are cut off at so many cells, which is enough to tell that a tile is clear of walls.
constexpr double farthest_cells = 16;

/// Replaces the values by next(line, i), along each axis in turn. `line` holds the old values of
/// one line of voxels, and i is the place in it.
template <class V>
void filter_lines(Region<3> const& voxels, std::vector<V>& values, auto const& next) {
  for (int j = 0; j < 3; ++j) {
    Region<3> const starts = voxels.along(j, 0, 1);
    std::int64_t const stride = voxels.rank(Index<3>{} + delta(j));
    constexpr std::int64_t batch = 64;
    on_host_threads(divide_up(starts.size(), batch), [&](std::int64_t part) {
      std::vector<V> line(voxels.extent(j));
      for (auto n = part * batch; n < min((part + 1) * batch, starts.size()); ++n) {
        V* const first = &values[voxels.rank(starts.cell(n))];
        for (int i = 0; i < voxels.extent(j); ++i) line[i] = first[i * stride];
        for (int i = 0; i < voxels.extent(j); ++i) first[i * stride] = next(line, i);
      }
    });
  }
}

/// One pass of the Euclidean distance transform. The values are squared distances, which are
/// negative in the solid.
float nearest_other(std::vector<float> const& line, int i) {
  float const sign = copysign(1.0F, line[i]);
  float best = abs(line[i]);
  for (int k = 1; float(k * k) < best; ++k) {
    for (int const other : {i - k, i + k}) {
      if (other >= 0 && other < std::ssize(line))
        best = min(best, float(k * k) + max(sign * line[other], 0.0F));
    }
  }
  return sign * best;
}

/// One pass of the binomial filter. All three together give the share of solid, in 64ths.
char binomial(std::vector<char> const& line, int i) {
  auto const last = static_cast<int>(line.size()) - 1;
  return static_cast<char>(line[max(i - 1, 0)] + 2 * line[i] + line[min(i + 1, last)]);
}

float distance_from(float squared, int solid_64ths) {
  float const other = sqrt(abs(squared));
  auto const foreign = float(squared > 0 ? solid_64ths : 64 - solid_64ths);
  // Next to a plane wall of any slope, the share of the other kind is nearly a logistic function.
  float const estimate = foreign > 0 ? 0.455F * log(64 / foreign - 1) : other - 0.5F;
  return copysign(clamp(estimate, max(other - 0.87F, 0.1F), other - 0.1F), squared);
}

}  // namespace

VoxelShape::VoxelShape(Grid<3> const& sample, std::vector<char> const& solid, int dimensions,
                       Vec<Vec<Beyond, 2>, 3> const& ends, double cell)
    : voxels_(sample), box_{sample.origin, sample.origin + sample.extent()} {
  double const ratio = cell / sample.spacing;
  auto const margin = vec<3>([&](auto j) {
    return j < dimensions ? static_cast<int>(min(margin_cells * ratio, 1.0 * sample.size[j])) + 3
                          : 0;
  });
  voxels_.size += 2 * margin;
  voxels_.origin -= sample.spacing * converted<double>(margin);
  for (int j = 0; j < dimensions; ++j) {
    if (ends[j][0] != Beyond::fluid) box_.low[j] -= margin[j] * sample.spacing;
    if (ends[j][1] != Beyond::fluid) box_.high[j] += margin[j] * sample.spacing;
  }
  auto const is_solid = [&](Index<3> I) {
    for (int j = 0; j < 3; ++j) {
      int const n = sample.size[j];
      if (I[j] >= 0 && I[j] < n) continue;
      Beyond const end = ends[j][int{I[j] >= n}];
      if (end == Beyond::fluid) return false;
      I[j] = end == Beyond::more ? clamp(I[j], 0, n - 1) : (I[j] % n + n) % n;
    }
    return solid[sample.cells().rank(I)] != 0;
  };
  Region<3> const all{{}, voxels_.size};
  auto const each_voxel = [&](auto const& visit) {
    Region<3> const rows = all.along(0, 0, 1);
    on_host_threads(rows.size(), [&](std::int64_t row) {
      Index<3> const first = rows.cell(row);
      for (int i = 0; i < all.upper[0]; ++i) visit(first + i * delta(0), row * all.upper[0] + i);
    });
  };
  std::vector<char> shares(all.size());
  distances_.resize(all.size());
  auto const farthest = float(square(farthest_cells * ratio + 3));
  each_voxel([&](Index<3> const& I, std::int64_t n) {
    shares[n] = is_solid(I - margin) ? 1 : 0;
    distances_[n] = shares[n] != 0 ? -farthest : farthest;
  });
  filter_lines(all, distances_, nearest_other);
  filter_lines(all, shares, binomial);
  each_voxel([&](Index<3> const& /*I*/, std::int64_t n) {
    distances_[n] = distance_from(distances_[n], shares[n]);
  });
}

}  // namespace nuphar::detail
