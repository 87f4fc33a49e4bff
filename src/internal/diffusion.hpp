// The linear problem of implicit diffusion, c x - div(w grad x) = b, on all blocks of a flow at
// once. It serves the scalars, and each component of the velocity. diffusion_solve.hpp has its
// solver.
//
// Each block states its part for a spacing of 1, with a w of about 1. As with the pressure, its x
// and b are stored over its spacing, in units of the base grid's.
#pragma once

#include <memory>

#include "nuphar/poisson/report.hpp"
#include "nuphar/stencil/coupling.hpp"

namespace nuphar::detail {

template <class T, int D>
struct DiffusionGrid;

/// The fields of one block. They hold nothing from one problem to the next.
template <class T, int D>
struct DiffusionFields {
  FaceField<T, D> w;  ///< On a side of the domain, this leads to a value in the ghosts of x.
  Field<T, D> c;
  Field<T, D> b;
  Field<T, D> x;
  T scale;  ///< The factor by which x and b are stored.
};

template <class T, int D>
class DiffusionSystem {
 public:
  /// Adds the next block, and gives its fields for the caller to fill. `grid` is made if it is
  /// null.
  DiffusionFields<T, D> add(Patch const& patch, Coupling<T, D> const* coupling,
                            std::shared_ptr<DiffusionGrid<T, D>>& grid);

  /// Must be called once all blocks have their w.
  void take_weights() const;

  /// Adds div(w grad x) to b, and sets c to zero. What leaves one block enters the other.
  void add_conduction() const;

  /// Finds x, from zero. Covered cells take the means of the fine ones.
  void solve(Tolerance const& tolerance) const;

  struct Part {
    DiffusionGrid<T, D>* own;
    Patch const* patch;
    Coupling<T, D> const* coupling;
  };

 private:
  std::vector<Part> parts_;
};

}  // namespace nuphar::detail
