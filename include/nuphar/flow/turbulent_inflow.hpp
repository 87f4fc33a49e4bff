// The eddies that enter with an inflow. The mean flow carries the frozen field of eddy_field.hpp
// through the side, so the only state is how far that field has drifted. Once in each step, the
// eddies are computed on the side's faces, where the boundary conditions add them to the mean.
#pragma once

#include "nuphar/flow/boundaries.hpp"
#include "nuphar/flow/eddy_field.hpp"
#include "nuphar/grid/archive.hpp"

namespace nuphar::detail {

/// The frozen field of one inflow.
template <int D>
struct EddyStream {
  Side const* side;
  Program intensity;
  Vec<double, D> pitch{};  ///< The distance between the nodes of its lattice, along each axis.
  Index<D> periods{};      ///< Along a periodic axis, the number of nodes in the domain.
  Vec<double, D> drift{};  ///< How far it has moved.
  Vec<double, D> velocity{};
  double time = 0;  ///< The time at which the drift holds.

  EddyStream(Setup const& setup, Side const& inflow, ProgramStore& store)
      : side(&inflow), intensity(store.add(inflow.eddies->intensity)), time(setup.time.start) {
    for (int j = 0; j < D; ++j) {
      pitch[j] = inflow.eddies->length / Bump::length();
      if (!setup.grid.periodic[j]) continue;
      periods[j] = static_cast<int>(max(std::round(setup.grid.extent()[j] / pitch[j]), 1.0));
      pitch[j] = setup.grid.extent()[j] / periods[j];
    }
  }
};

/// The eddies on the part of one side that belongs to a block.
template <class T, int D>
class SideEddies {
 public:
  /// The integrals over a side of the eddies' rms, and of the mean velocity times that rms, and the
  /// eddies' flux along the side's axis.
  using Sums = Vec<double, D + 2>;

  /// Computes the eddies, and gives this rank's share of their sums. `pair` is told where they are.
  template <class Custom>
  Sums compute(EddyStream<D> const& stream, Patch const& patch, SidePair<double, D>& pair,
               Custom const& custom, Openness<T, D> const& open) {
    int const axis = pair.axis;
    int const high = stream.side->high;
    Region<D> const places = overlap(pair.places(1), pair.places(1).along(axis, high, high + 1));
    if (places.size() == 0 || !stream.side->eddies->fit(patch.grid.spacing)) return {};
    reserve(values_, "inflow eddies", places.size());
    pair.eddies[high] = {};
    SidePair<double, D> const mean = pair;
    EddyValues<D> const out = pair.eddies[high] = view_ = {places, values_.data()};

    // On the lattice of the eddies, the block's corner I lies at origin + step * I.
    double const h = patch.grid.spacing;
    auto const step = vec<D>([&](auto j) { return h / stream.pitch[j]; });
    auto const origin = vec<D>([&](auto j) {
      return (j == axis ? 0 : patch.first[j] * step[j]) - stream.drift[j] / stream.pitch[j];
    });
    auto const plane = smooth(stream, places, origin, step);
    double const unit = 1 / Bump::rms_of_curl(D);
    Program const intensity = stream.intensity;
    double const t = stream.time;
    auto const mean_at = KOKKOS_LAMBDA(Index<D> I) {
      return vec<D>([&](auto i) { return mean.velocity(I, i, t, custom); });
    };
    for_each(
        "inflow eddies", places, KOKKOS_LAMBDA(Index<D> I) {
          auto const x = on_side(mean.grid, mean.grid.centre(I), axis, high);
          double const rms = intensity(resized<3>(x), 0) * norm(mean_at(I));
          out(I) = {};
          // The formulas need not make sense inside a body.
          if (!(rms > 0 && rms < infinity)) return;
          out(I)[D] = rms;
          for (int i = 0; i < D; ++i) {
            auto const face =
                vec<D>([&](auto j) { return origin[j] + step[j] * (I[j] + (j == i ? 0 : 0.5)); });
            out(I)[i] = rms * unit * plane.curl(face, i);
          }
        });

    Sums sums{};
    int const layer = high * (patch.grid.size[axis] - 1);
    for (Region<3> const& cells :
         patch.exposed({patch.grid.cells().along(axis, layer, layer + 1)})) {
      sums += reduce_terms<D + 2, D + 2>(
          "inflow eddies' flux", overlap(resized<D>(cells), share_of(mean.grid.cells())),
          KOKKOS_LAMBDA(Index<D> cell) {
            Index<D> const I = with(cell, axis, high);
            double const share = open(mean.place(I).face, axis);
            double const weight = share * out(I)[D];
            if (weight == 0) return Sums{};
            Sums terms = resized<D + 2>(weight * mean_at(I));
            terms[D] = weight;
            terms[D + 1] = share * out(I)[axis];
            return terms;
          });
    }
    return pow(h, D - 1) * sums;
  }

  /// Subtracts a multiple of the local rms from the velocity through the side.
  void subtract(int axis, double multiple) const {
    EddyValues<D> const out = view_;
    for_each(
        "inflow eddies", out.places,
        KOKKOS_LAMBDA(Index<D> I) { out(I)[axis] -= multiple * out(I)[D]; });
  }

  /// Gives the potential on all the nodes whose bumps reach some places.
  EddyPlane<T, D> smooth(EddyStream<D> const& stream, Region<D> const& places,
                         Vec<double, D> const& origin, Vec<double, D> const& step) {
    int const axis = stream.side->axis;
    auto const node = [&](Index<D> const& I) {
      return vec<D>([&](auto j) {
        return j == axis ? 0 : static_cast<int>(floor(origin[j] + step[j] * I[j]));
      });
    };
    Region<D> const nodes =
        Region<D>{node(places.lower), node(places.upper)}.grown(Bump::reach + 1).along(axis, 0, 1);
    reserve(nodes_, "inflow eddies", nodes.size());
    EddyPlane<T, D> const plane{axis, nodes, nodes_.data()};
    double const depth = origin[axis];
    Index<D> const periods = stream.periods;
    std::uint64_t const seed = split_mix(stream.side->eddies->seed, 2 * axis + stream.side->high);
    for_each(
        "inflow noise", nodes, KOKKOS_LAMBDA(Index<D> N) {
          plane.values[nodes.rank(N)] = plane.smoothed(N, depth, periods, seed);
        });
    return plane;
  }

 private:
  Buffer<typename EddyPlane<T, D>::Node> nodes_;
  Buffer<Vec<double, D + 1>> values_;
  EddyValues<D> view_{};
};

/// All the inflows of a flow that have eddies.
template <class T, int D>
class TurbulentInflows {
 public:
  explicit TurbulentInflows(Setup const& setup) {
    for (Side const& side : setup.sides) {
      if (side.eddies) streams_.emplace_back(setup, side, store_);
    }
    if (is_dual<T> && !streams_.empty()) {
      throw KeyError("boundary." + streams_[0].side->name() + ".turbulence",
                     "eddies carry no derivatives. Take them out, or run without Dual numbers.");
    }
  }

  /// Gives the blocks their eddies for the time t. The bodies must be in their places.
  template <class Blocks>
  void renew([[maybe_unused]] Blocks& blocks, [[maybe_unused]] double t) {
    if constexpr (!is_dual<T>) {
      for (EddyStream<D>& stream : streams_) {
        stream.drift += (t - std::exchange(stream.time, t)) * stream.velocity;
        int const axis = stream.side->axis;
        int const number = 2 * axis + stream.side->high;
        typename SideEddies<T, D>::Sums sums{};
        for (auto& block : blocks) {
          sums += block.eddies[number].compute(stream, block.patch, block.boundaries.pair(axis),
                                               block.problem.hooks.sides, block.walls.band().open);
        }
        join_ranks(sums.values, D + 2);
        double const weight = sums[D];
        stream.velocity = weight > 0 ? resized<D>(sums) / weight : Vec<double, D>{};
        // Any net flux would make the pressure of the whole domain ring.
        for (auto const& block : blocks)
          block.eddies[number].subtract(axis, weight > 0 ? sums[D + 1] / weight : 0);
      }
    }
  }

  /// After reading, `renew` must follow.
  void serialize(Archive& archive) {
    for (EddyStream<D>& stream : streams_)
      archive.record("flow/eddies/" + stream.side->name(), stream.time, stream.drift);
  }

 private:
  ProgramStore store_;
  std::vector<EddyStream<D>> streams_;
};

}  // namespace nuphar::detail
