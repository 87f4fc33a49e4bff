// Convection of momentum next to immersed walls. docs/method.md derives it.
//
// The stored velocity changes across a wall even where the fluid slips freely, so a scheme that
// convects it diffuses momentum into the wall. Here the fluid convects its own velocity, and the
// solid convects the wall's.
#pragma once

#include "nuphar/immersed/cut_faces.hpp"
#include "nuphar/stencil/limiters.hpp"

namespace nuphar::detail {

/// A face, and the faces of the same component on both sides of it along each axis.
template <class T, int D>
class FaceStencil {
  using R = Real<T>;
  /// The fluid's velocity is a quotient, which counts in full only on faces that are this open.
  static constexpr double trusted = 0.125;
  /// Within this share of being closed or open, a face goes over to the rule for such faces.
  static constexpr double sliver = 0.05;

 public:
  /// What a face loses by convection, beyond what it would lose without the wall.
  struct Loss {
    T convected;  ///< This is in the units of MomentumFlux.
    T uncovered;  ///< The momentum of the fluid that the wall has let into the face, or taken out.
  };

  NUPHAR_INLINE FaceStencil(CutFaces<T, D> const& faces, Index<D> const& I, int i,
                            CutFace<T> const& own, Vec<CutFace<T>, 2 * D> const& around)
      : faces_(faces), I_(I), i_(i), own_(own), around_(around) {}

  /// Gives the step to neighbour n, of which the even ones lie below the face.
  NUPHAR_INLINE static Delta towards(int n) { return (2 * (n % 2) - 1) * delta(n / 2); }

  NUPHAR_INLINE bool is_cut() const {
    return own_.open + sum<2 * D>([&](auto n) { return around_[n].open; }) < 2 * D + 1;
  }

  /// `open` is the face's share at the end of the step, and `wall` is the velocity of its body.
  template <class Scheme>
  NUPHAR_INLINE Loss loss(Scheme const& scheme, T const& open, Vec<T, D> const& wall) const {
    auto const trust = [&](CutFace<T> const& face) {
      return min(face.open * R(1 / trusted), T(1));
    };
    T const q = own_fluid(open, trust(own_));
    auto const rise =
        vec<2 * D>([&](auto n) { return trust(around_[n]) * (around_[n].fluid() - q); });
    T by_fluid = 0;
    T rest = 0;
    T volume = 0;
    each<2 * D>([&](auto n) {
      // All that follows is for the side towards one neighbour, with fluxes positive outwards.
      constexpr int j = n / 2;
      constexpr int opposite = n ^ 1;
      R const out = n % 2 == 1 ? 1 : -1;
      CutFace<T> const& beyond = around_[n];
      Index<D> const side = I_ + n % 2 * delta(j);
      T const carrier = out * (faces_.u(side, j) + faces_.u(side - delta(i_), j));
      T const shut = 2 - own_.open - beyond.open;
      T const solid = out * shut * wall[j];
      T const fluid = carrier - solid;
      Index<D> const J = I_ + 2 * towards(n);
      CutFace<T> const far = min(carrier, fluid) > 0 ? beyond : faces_(J, i_, faces_.find(J));
      auto const stored_behind = [&](T const& flux) {
        return flux > 0 ? own_.stored - around_[opposite].stored : far.stored - beyond.stored;
      };
      T const behind =
          fluid > 0 ? -rise[opposite] : trust(beyond) * trust(far) * (far.fluid() - beyond.fluid());
      // Between two open faces the flux must be the plain one, as one of them may lie off the band.
      T const cut = min(R(1 / sliver) * shut, T(1));
      by_fluid +=
          convected(scheme, fluid, rise[n], cut * behind + (1 - cut) * stored_behind(fluid));
      rest += solid * (beyond.wall - own_.wall) / 2 -
              convected(scheme, carrier, beyond.stored - own_.stored, stored_behind(carrier));
      volume += (2 - shut) / (4 * D);
    });
    // A small face changes only as fast as the fluid around it does, or it would limit the step.
    T const pace = open / max(max(own_.open, volume), T(R(sliver)));
    return {pace * by_fluid + rest, (open - own_.open) * (q - own_.wall)};
  }

 private:
  /// Gives the velocity of the face's fluid. A small face that opens takes in the fluid around it.
  NUPHAR_INLINE T own_fluid(T const& open, T const& trust) const {
    T const q = own_.fluid();
    if (open <= own_.open || trust == 1) return q;
    T const flux = own_.flux() + sum<2 * D>([&](auto n) { return around_[n].flux(); });
    T const area = own_.open + sum<2 * D>([&](auto n) { return around_[n].open; });
    T const mean = own_.wall + (flux - area * own_.wall) / max(area, T(R(trusted)));
    // The rule sets in gradually, or round-off would decide it on a wall that only slides.
    T const opening = min((open - own_.open) / (R(sliver) * open), T(1));
    return q + opening * (1 - trust) * (mean - q);
  }

  CutFaces<T, D> const& faces_;
  Index<D> I_;
  int i_;
  CutFace<T> own_;
  Vec<CutFace<T>, 2 * D> around_;
};

}  // namespace nuphar::detail
