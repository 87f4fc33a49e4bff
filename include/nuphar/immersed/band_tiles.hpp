// Which tiles the band has, and which of them have to be measured again when bodies move. The tiles
// that fixed bodies touch come first and keep their slots, so their values last from step to step.
#pragma once

#include "nuphar/grid/tile_set.hpp"
#include "nuphar/motion/scene.hpp"

namespace nuphar::detail {

/// Tells a kernel what to measure in a tile.
struct TileDuty {
  /// A fixed body's tile is measured while a moving body touches it, and twice more. That clears
  /// the moving body out of both copies of the cover.
  static constexpr int touched = 3;

  int fixed_tiles = 0;
  int const* turns_left = nullptr;  ///< There is one for each of those tiles.

  NUPHAR_INLINE bool has_motion(int slot) const {
    return slot >= fixed_tiles || turns_left[slot] == touched;
  }

  NUPHAR_INLINE bool is_due(int slot) const { return slot >= fixed_tiles || turns_left[slot] > 0; }

  /// Leaves those bodies out of a scene that do not touch the tile.
  template <class Custom>
  NUPHAR_INLINE Scene<Custom> narrowed(Scene<Custom> const& scene, int slot) const {
    if (slot >= fixed_tiles) return scene.of(Among::moving);
    return scene.of(has_motion(slot) ? Among::all : Among::fixed);
  }
};

/// Whether some bodies of a scene touch a tile of a grid whose cell 0 is the scene's cell `first`.
template <class Custom, int D>
struct Touches {
  Scene<Custom> scene;
  Index<3> first;

  NUPHAR_INLINE bool operator()(Index<D> const& tile) const {
    return scene.touches(first + int{tile_edge} * resized<3>(tile));
  }
};

template <int D>
class BandTiles {
 public:
  BandTiles(Region<D> const& cells, Index<3> const& first) : first_(first), fixed_(cells) {}

  /// Selects the band's tiles. Those of the fixed bodies are looked for only if it starts `anew`.
  template <class Custom>
  void select(TileSet<D>& band, Scene<Custom> const& scene, bool anew) {
    if (anew) fixed_.select(Touches<Custom, D>{scene.of(Among::fixed), first_});
    band.select(Touches<Custom, D>{scene.of(Among::moving), first_}, fixed_.tiles());
  }

  /// Plans the next measurement. If the band has `lost` its values, all tiles are due.
  template <class Custom>
  TileDuty plan(Scene<Custom> const& scene, bool lost) {
    Tiles<D> const fixed = fixed_.tiles();
    reserve(turns_left_, "band", fixed.size);
    int* const turns = turns_left_.data();
    Touches<Custom, D> const moving{scene.of(Among::moving), first_};
    for_each(
        "select tiles", fixed.size, KOKKOS_LAMBDA(int slot) {
          int const left = lost ? TileDuty::touched - 1 : max(turns[slot] - 1, 0);
          turns[slot] = moving(fixed.list[slot]) ? int{TileDuty::touched} : left;
        });
    return {fixed.size, turns};
  }

 private:
  Index<3> first_;
  TileSet<D> fixed_;
  Buffer<int> turns_left_;
};

}  // namespace nuphar::detail
