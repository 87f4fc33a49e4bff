#pragma once

#include "nuphar/io/series.hpp"
#include "nuphar/particles/particles.hpp"

namespace nuphar {
namespace detail {

struct PlaceOf {
  NUPHAR_INLINE auto operator()(auto const& p) const { return resized<3>(converted<double>(p.x)); }
};

}  // namespace detail

/// A series of files of particles for ParaView: NAME.pvd, which lists NAME/000000.vtp and so on. It
/// treats other files as Snapshots does.
class ParticleSnapshots {
 public:
  explicit ParticleSnapshots(std::filesystem::path const& name)
      : series_(name, detail::Series::Format::vtp) {}

  /// Writes the particles with their ids. Pairs of a name and a formula of a particle may follow.
  template <class P, int D>
  void write(double time, Particles<P, D> const& particles, auto const&... named) {
    detail::PolyData data{.time = time, .corners_each = 1, .arrays = {{"id"}}};
    for (auto const& item : store_of(particles).numbered(detail::PlaceOf{})) {
      data.points.push_back(item.value);
      data.arrays[0].values.push_back(static_cast<double>(item.id));
    }
    if constexpr (sizeof...(named) > 0) add(data, particles, named...);
    series_.add(data);
  }

  friend void serialize_item(detail::Archive& archive, std::string const& name,
                             ParticleSnapshots& snapshots) {
    snapshots.series_.serialize(archive, name);
  }

 private:
  template <class P, int D, class Formula>
  static void add(detail::PolyData& data, Particles<P, D> const& particles, std::string const& name,
                  Formula const& formula, auto const&... rest) {
    data.arrays.push_back({name, detail::Number<detail::ValueOf<P, Formula>>::count});
    for (auto const& value : particles.to_vector(formula)) {
      for (double const number : detail::flattened(value).values)
        data.arrays.back().values.push_back(number);
    }
    if constexpr (sizeof...(rest) > 0) add(data, particles, rest...);
  }

  detail::Series series_;
};

}  // namespace nuphar
