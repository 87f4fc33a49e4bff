// The order in which particles lie in memory. Those that are near in it are near in space too, and
// so find the same values of a field in the cache.
#pragma once

#include "nuphar/exec/loops.hpp"

namespace nuphar::detail {

/// A bin is a short row of cells. Bins are numbered brick by brick, and a brick is two bins long
/// and four wide along each other axis.
template <int D>
class ParticleBins {
 public:
  explicit ParticleBins(Region<D> const& cells)
      : lowest_(cells.lower), bricks_{{}, vec<D>([&](auto j) {
                                        return divide_up(cells.extent(j), brick()[j] * bin()[j]);
                                      })} {}

  int count() const { return checked_count(bricks_.size() * per_brick); }

  /// Gives the number of the bin that holds cell I.
  NUPHAR_INLINE int number(Index<D> const& I) const {
    auto const place = vec<D>([&](auto j) { return (I[j] - lowest_[j]) / bin()[j]; });
    auto const of_brick = vec<D>([&](auto j) { return place[j] / brick()[j]; });
    auto const in_brick = vec<D>([&](auto j) { return place[j] % brick()[j]; });
    return static_cast<int>(bricks_.rank(of_brick) * per_brick +
                            Region<D>{{}, brick()}.rank(in_brick));
  }

 private:
  static constexpr int per_brick = 2 << (2 * (D - 1));

  NUPHAR_INLINE static Index<D> bin() { return with(filled<D>(1), 0, 8); }
  NUPHAR_INLINE static Index<D> brick() { return with(filled<D>(4), 0, 2); }

  Index<D> lowest_;
  Region<D> bricks_;
};

}  // namespace nuphar::detail
