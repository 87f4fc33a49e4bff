#include "run/earlier_state.hpp"

#include <fmt/format.h>

#include "nuphar/io/checkpoint.hpp"
#include "nuphar/parallel/partition.hpp"
#include "nuphar/run/job_control.hpp"
#include "run/case_record.hpp"

namespace nuphar::detail {
namespace {

/// The two values of the old grid between which a point lies, along one axis.
struct Bracket {
  int low;
  int step;       ///< From the low value to the high one. It is zero along an axis that is missing.
  double weight;  ///< The weight of the high value.
};

/// Fills a field of the new grid by linear interpolation of the checkpoint's field of that name.
class Resampler {
 public:
  Resampler(std::shared_ptr<Checkpoint> file, CaseRecord const& old, Grid<3> const& grid)
      : file_(std::move(file)), old_(old.grid), dimensions_(old.dimensions), grid_(grid) {}

  bool operator()(std::string const& name, RawField const& field) const {
    if (!file_->takes(name)) return false;
    double const offset = offset_of(name);
    for (int c = 0; c < min(field.components, file_->components(name)); ++c) {
      each_slab(share_of(field.cells()), [&](Region<3> const& box) {
        auto numbers = values(name, c, field.components > 1 ? c : -1, box);
        for (double& number : numbers) number += offset;
        auto const words = as_words(numbers, field.word);
        // A dual number's slopes stay zero.
        auto const size = static_cast<int>(field.word);
        std::vector<std::byte> cells(box.size() * field.stride[0]);
        for (std::int64_t n = 0; n < box.size(); ++n)
          std::memcpy(&cells[n * field.stride[0]], &words[n * size], size);
        field.write(box, c, cells);
      });
    }
    return true;
  }

 private:
  /// Gives the number that was subtracted from a field before it was stored. Only a scalar has one,
  /// in an entry beside its values, and only from format 2 on.
  double offset_of(std::string const& name) const {
    std::string const entry = name.substr(0, name.rfind('/')) + "/offset";
    double offset = 0;
    if (file_->takes(entry)) file_->record(entry, offset);
    return offset;
  }

  /// Near a side of the domain that is not periodic, this takes the nearest value inside. The ghost
  /// cells there hold boundary conditions, and may not continue the field smoothly.
  Bracket bracket(int i, int axis, bool on_face) const {
    if (axis >= dimensions_) return {0, 0, 0};
    double const half = on_face ? 0 : 0.5;
    double const size = old_.size[axis];
    double at =
        (grid_.origin[axis] + (i + half) * grid_.spacing - old_.origin[axis]) / old_.spacing - half;
    at = old_.periodic[axis] ? at - size * floor(at / size) : clamp(at, 0, size - 2 * half);
    int const low = static_cast<int>(at);
    return {low, 1, at - low};
  }

  std::vector<double> values(std::string const& name, int component, int face_axis,
                             Region<3> const& box) const {
    std::array<std::vector<Bracket>, 3> axes;
    Region<3> source{filled<3>(std::numeric_limits<int>::max()), {}};
    for (int j = 0; j < 3; ++j) {
      for (int i = box.lower[j]; i < box.upper[j]; ++i) {
        Bracket const b = axes[j].emplace_back(bracket(i, j, j == face_axis));
        source.lower[j] = min(source.lower[j], b.low);
        source.upper[j] = max(source.upper[j], b.low + b.step + 1);
      }
    }
    auto const old = file_->values(name, dimensions_, component, source);
    std::vector<double> result(box.size());
    for (std::int64_t n = 0; n < box.size(); ++n) {
      Index<3> const I = box.cell(n) - box.lower;
      auto const b = vec<3>([&](auto j) { return axes[j][I[j]]; });
      // Interpolating the differences from one corner keeps a uniform field exactly uniform.
      double const first = old[source.rank(vec<3>([&](auto j) { return b[j].low; }))];
      result[n] =
          first + sum<8>([&](auto corner) {
            auto const K = vec<3>([&](auto j) { return corner >> j & 1; });
            return product<3>([&](auto j) { return K[j] == 0 ? 1 - b[j].weight : b[j].weight; }) *
                   (old[source.rank(vec<3>([&](auto j) { return b[j].low + K[j] * b[j].step; }))] -
                    first);
          });
    }
    return result;
  }

  std::shared_ptr<Checkpoint> file_;
  Grid<3> old_;
  int dimensions_;
  Grid<3> grid_;
};

void require_within_old_domain(Checkpoint const& file, CaseRecord const& old, Setup const& setup) {
  if (old.dimensions > setup.dimensions ||
      file.words_in_row("flow/velocity") != old.grid.size[0] + 2 * ghosts) {
    throw Error(Error::Kind::bad_input,
                "a 2D run cannot start from a 3D one, nor any run from one in dual numbers. Name "
                "another checkpoint.");
  }
  for (int j = 0; j < old.dimensions; ++j) {
    auto const ends = [j](Grid<3> const& grid) {
      return std::pair{grid.origin[j], grid.corner(grid.size)[j]};
    };
    auto const [low, high] = ends(old.grid);
    auto const [own_low, own_high] = ends(setup.grid);
    if (old.grid.periodic[j] || max(low - own_low, own_high - high) <= old.grid.spacing) continue;
    throw Error(Error::Kind::bad_input,
                fmt::format("that run has {} only from {:g} to {:g}. Keep this domain within that.",
                            "xyz"[j], low, high));
  }
}

}  // namespace

Setup with_earlier_state(CaseFile const& from) try {
  Setup setup = from.setup;
  if (from.initial_from.empty()) return setup;
  auto const in_folder = from.initial_from / checkpoint_name;
  auto const path = root_finds(in_folder) ? in_folder : from.initial_from;
  if (!root_finds(path) || is_directory(path)) {
    throw Error(
        Error::Kind::bad_input,
        fmt::format(
            "there is no checkpoint at {}. Name an earlier run's {}, from the folder of this file.",
            path.string(), checkpoint_name));
  }
  auto const file = std::make_shared<Checkpoint>(path);
  CaseRecord old;
  old.serialize(*file);
  require_within_old_domain(*file, old, setup);
  setup.earlier_state = Resampler(file, old, setup.grid);
  return setup;
} catch (Error const& error) {
  throw KeyError("initial.from", error.what(), error.kind());
}

}  // namespace nuphar::detail
