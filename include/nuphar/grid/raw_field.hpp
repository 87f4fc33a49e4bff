// A field as plain bytes, for the code that copies it to other ranks and to files. This header does
// without Kokkos.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "nuphar/core/number.hpp"
#include "nuphar/grid/layout.hpp"

namespace nuphar::detail {

/// The kind of number that values are made of. Each enumerator is its size in bytes.
enum class Word { byte = 1, single = 4, twice = 8 };

template <class T>
constexpr Word word_of() {
  using R = Real<Scalar<T>>;
  return std::is_same_v<R, float> ? Word::single
                                  : (std::is_same_v<R, double> ? Word::twice : Word::byte);
}

/// These convert doubles to words of one precision, and back.
std::vector<std::byte> as_words(std::vector<double> const& numbers, Word word);
std::vector<double> widened(std::span<std::byte const> words, Word word);

struct RawField {
  std::byte* origin;            ///< Where index 0 would be, in the memory that kernels see.
  Vec<std::int64_t, 4> stride;  ///< In bytes, along x, y, z and the components.
  int components;
  Word word;
  int dimensions;
  Index<3> grid_size;
  int partition = 0;
  int ghosts = detail::ghosts;

  NUPHAR_INLINE std::byte* at(Index<3> const& I, int component) const {
    return origin + dot(resized<4>(I, component), stride);
  }

  /// Adds the layers of ghosts to a region.
  Region<3> padded(Region<3> const& cells) const {
    return dimensions == 3 ? cells.grown(ghosts) : cells.grown(ghosts).along(2, 0, 1);
  }

  Region<3> cells() const { return {{}, grid_size, grid_size, partition}; }

  /// These copy one component in some cells that this rank holds, with x running fastest.
  std::vector<std::byte> read(Region<3> const& box, int component) const;
  void write(Region<3> const& box, int component, std::span<std::byte const> values) const;
};

/// Calls visit(slab) for parts of a region, in order, that are small enough to copy.
void each_slab(Region<3> const& region, std::function<void(Region<3> const&)> const& visit);

}  // namespace nuphar::detail
