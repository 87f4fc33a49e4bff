// On a CPU, a gang is one thread.
#pragma once

#include <vector>

#include "nuphar/exec/runtime.hpp"
#include "nuphar/exec/small_field.hpp"

#define NUPHAR_IN_KERNEL inline

namespace nuphar::detail {

/// Each loop runs over a box from 0 to `size`, once the loop before it is done.
struct Gang {
  /// Calls body(I) for each cell.
  template <int D>
  void operator()(Index<D> const& size, auto const& body) const {
    for (int n = 0; n < small_count(size); ++n) body(small_cell(size, n));
  }

  /// Makes several loops of body(prepare(I), round). `prepare` may be called once for all of them,
  /// and before the loop before them is done.
  template <int D>
  void repeat(Index<D> const& size, int rounds, auto const& prepare, auto const& body) const {
    for (int round = 0; round < rounds; ++round)
      (*this)(size, [&](Index<D> const& I) { body(prepare(I), round); });
  }

  /// The same on a copy of a tile and its margin, which needs no word from other tiles. There
  /// prepare(I, value) gives a cell its first value, and step(prepared, values, round) its next,
  /// from those of its neighbours. The outermost cells keep theirs. The last ones go to `out`.
  template <class T, int D>
  void repeat_in_tiles(Index<D> const& size, Index<D> const& margin, int rounds,
                       SmallField<T, D> const& out, auto const& prepare, auto const& step) const {
    Index<D> const tile = size + 2 * margin;
    std::vector<T> values(small_count(tile));
    std::vector<decltype(prepare(size, values[0]))> prepared(values.size());
    auto const place = [&](Index<D> const& K) { return Region<D>{{}, tile}.rank(K); };
    (*this)(tile, [&](auto K) { prepared[place(K)] = prepare(K - margin, values[place(K)]); });
    for (int round = 0; round < rounds; ++round) {
      auto before = values;
      (*this)(tile - filled<D>(2), [&](auto K) {
        auto const n = place(K + filled<D>(1));
        values[n] = step(prepared[n], seen_from(&before[n], tile), round);
      });
    }
    (*this)(size, [&](auto I) { out(I) = values[place(I + margin)]; });
  }
};

/// Calls work(gang), whose largest loop has so many cells.
template <class Work>
void launch_gang(char const* label, int /*cells*/, Work const& work) {
  KernelScope const scope(label);
  Gang gang;
  work(gang);
}

}  // namespace nuphar::detail
