// Keeps a copy of a scene in the memory that kernels see.
#pragma once

#include <map>

#include "nuphar/exec/loops.hpp"
#include "nuphar/expr/program_store.hpp"
#include "nuphar/motion/arrangement.hpp"

namespace nuphar::detail {

class SceneStore {
 public:
  /// Copies the shapes, which never change. The arrangement must outlive it.
  explicit SceneStore(Arrangement const& arrangement) : arrangement_(arrangement) {
    auto terms = arrangement.terms();
    for (Term& term : terms) {
      Primitive& own = term.primitive;
      share(own.formula);
      share(own.polygon.points, own.polygon.edges + 1);
      share(own.polygon.boxes, own.polygon.runs());
      share(own.mesh.samples, own.mesh.sample_count);
      share(own.mesh.slots, own.mesh.bricks.cells().size());
      share(own.voxels.distances, own.voxels.voxels.cells().size());
    }
    auto transforms = arrangement.transforms();
    for (Transform& transform : transforms) {
      for (Program& program : transform.map.values) share(program);
    }
    upload(terms_, "shapes", terms);
    upload(transforms_, "shapes", transforms);
    update();
  }

  /// Copies where the bodies are now.
  void update() {
    upload(pieces_, "bodies", arrangement_.pieces());
    // With few pieces there is a single bin, which holds them all and never changes.
    if (starts_.size() > 0 && std::ssize(arrangement_.pieces()) <= Arrangement::few_pieces) return;
    upload(starts_, "bins", arrangement_.bin_starts());
    upload(members_, "bins", arrangement_.bin_members());
  }

  template <class Custom>
  Scene<Custom> scene(Custom const& custom, int level) const {
    HostScene const host = arrangement_.scene(level);
    return {host.grid,      host.dimensions,
            host.time,      {terms_.data(), transforms_.data(), custom},
            pieces_.data(), {host.bins.grid, starts_.data(), members_.data()}};
  }

 private:
  /// Replaces a pointer to the host's values by one to their copy. Each array is copied only once.
  template <class V>
  void share(V const*& values, std::int64_t count) {
    if (!on_gpu || values == nullptr) return;
    auto const [copy, is_new] = copies_.try_emplace(values);
    if (is_new) {
      auto const bytes = count * static_cast<std::int64_t>(sizeof(V));
      copy->second = allocate<char>("shapes", bytes);
      copy_to_device(copy->second.data(), values, bytes);
    }
    values = reinterpret_cast<V const*>(copy->second.data());
  }

  void share(Program& program) {
    if (program.size == 0) return;
    auto const [copy, is_new] = programs_.try_emplace(program.code);
    if (is_new) copy->second = store_.add(program);
    program = copy->second;
  }

  Arrangement const& arrangement_;
  ProgramStore store_;
  std::map<Instruction const*, Program> programs_;
  std::map<void const*, Buffer<char>> copies_;
  Buffer<Term> terms_;
  Buffer<Transform> transforms_;
  Buffer<Piece> pieces_;
  Buffer<int> starts_;
  Buffer<int> members_;
};

}  // namespace nuphar::detail
