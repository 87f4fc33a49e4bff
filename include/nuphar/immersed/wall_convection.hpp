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

  /// `here` and `places` are what faces.find gives for cell I and for its neighbours.
  NUPHAR_INLINE FaceStencil(CutFaces<T, D> const& faces, Index<D> const& I, int i,
                            std::int64_t here, Vec<std::int64_t, 2 * D> const& places)
      : faces_(faces), I_(I), i_(i), own_(faces(I, i, here)) {
    each<2 * D>([&](auto n) { around_.set(n, faces(I + towards(n), i, places[n])); });
  }

  /// Gives the step to neighbour n, of which the even ones lie below the face.
  NUPHAR_INLINE static Delta towards(int n) { return (2 * (n % 2) - 1) * delta(n / 2); }

  NUPHAR_INLINE bool is_cut() const {
    return own_.open + sum<2 * D>([&](auto n) { return around_[n].open; }) < 2 * D + 1;
  }

  /// `open` is the face's share at the end of the step, and `wall` is the velocity of its body.
  template <class Scheme>
  NUPHAR_INLINE Loss loss(Scheme const& scheme, T const& open, Vec<T, D> const& wall) const {
    Sides sides;
    each<2 * D>([&](auto n) {
      constexpr int j = n / 2;
      R const out = n % 2 == 1 ? 1 : -1;
      Index<D> const side = I_ + n % 2 * delta(j);
      Index<D> const J = I_ + 2 * towards(n);
      T const carrier = out * (faces_.u(side, j) + faces_.u(side - delta(i_), j));
      T const solid = out * (2 - own_.open - around_[n].open) * wall[j];
      put(sides.carrier, n, carrier);
      put(sides.solid, n, solid);
      sides.opposite.set(n, around_[n ^ 1]);
      bool const needless = !on_gpu && min(carrier, carrier - solid) > 0;
      sides.far.set(n, needless ? around_[n] : faces_(J, i_, faces_.find(J)));
    });
    T const q = own_fluid(open);
    Lanes of_fluid;
    Lanes of_rest;
    NUPHAR_IN_LANES
    for (int n = 0; n < lanes; ++n) {
      CutFace<T> const opposite = sides.opposite[n];
      CutFace<T> const beyond = around_[n];
      CutFace<T> const far = sides.far[n];
      T const carrier = sides.carrier[n];
      T const fluid = carrier - sides.solid[n];
      auto const rise = [&](CutFace<T> const& face) { return trust(face) * (face.fluid() - q); };
      auto const upwind = [](T const& flux, T const& leaving, T const& entering) {
        R const leaves = flux > 0 ? 1 : 0;
        return leaves * leaving + (1 - leaves) * entering;
      };
      auto const stored_behind = [&](T const& flux) {
        return upwind(flux, own_.stored - opposite.stored, far.stored - beyond.stored);
      };
      T const behind = upwind(fluid, -rise(opposite),
                              trust(beyond) * trust(far) * (far.fluid() - beyond.fluid()));
      // Between two open faces the flux must be the plain one, as one of them may lie off the band.
      T const cut = min(R(1 / sliver) * (2 - own_.open - beyond.open), T(1));
      of_fluid[n] =
          convected(scheme, fluid, rise(beyond), cut * behind + (1 - cut) * stored_behind(fluid));
      of_rest[n] = sides.solid[n] * (beyond.wall - own_.wall) / 2 -
                   convected(scheme, carrier, beyond.stored - own_.stored, stored_behind(carrier));
    }
    T const by_fluid = sum<2 * D>([&](auto n) { return of_fluid[n]; });
    T const rest = sum<2 * D>([&](auto n) { return of_rest[n]; });
    T const volume = sum<2 * D>([&](auto n) { return own_.open + around_[n].open; }) / (4 * D);
    // A small face changes only as fast as the fluid around it does, or it would limit the step.
    T const pace = open / max(max(own_.open, volume), T(R(sliver)));
    return {pace * by_fluid + rest, (open - own_.open) * (q - own_.wall)};
  }

 private:
  /// A CPU takes all sides of a face at once, in the lanes of a vector register.
  static constexpr int lanes = D == 3 && !on_gpu && !is_dual<T> ? 8 : 2 * D;
  using Lanes = Vec<T, lanes>;

  /// Sets the lane of side n. Spare lanes repeat the first sides.
  NUPHAR_INLINE static void put(Lanes& all, int n, T const& value) {
    for (; n < lanes; n += 2 * D) all[n] = value;
  }

  /// One face for each side.
  struct FaceLanes {
    Lanes stored;
    Lanes open;
    Lanes wall;

    NUPHAR_INLINE CutFace<T> operator[](int n) const { return {stored[n], open[n], wall[n]}; }

    NUPHAR_INLINE void set(int n, CutFace<T> const& face) {
      put(stored, n, face.stored);
      put(open, n, face.open);
      put(wall, n, face.wall);
    }
  };

  /// What the flux through each side depends on. Velocities are positive outwards.
  struct Sides {
    Lanes carrier;       ///< Twice the velocity through the side.
    Lanes solid;         ///< The part of that which is the solid's.
    FaceLanes opposite;  ///< The neighbour across the opposite side.
    FaceLanes far;  ///< The face after the neighbour across this side. It matters only if something
                    ///< flows in.
  };

  NUPHAR_INLINE static T trust(CutFace<T> const& face) {
    return min(face.open * R(1 / trusted), T(1));
  }

  /// Gives the velocity of the face's fluid. A small face that opens takes in the fluid around it.
  NUPHAR_INLINE T own_fluid(T const& open) const {
    T const q = own_.fluid();
    if (open <= own_.open || trust(own_) == 1) return q;
    T const flux = own_.flux() + sum<2 * D>([&](auto n) { return around_[n].flux(); });
    T const area = own_.open + sum<2 * D>([&](auto n) { return around_[n].open; });
    T const mean = own_.wall + (flux - area * own_.wall) / max(area, T(R(trusted)));
    // The rule sets in gradually, or round-off would decide it on a wall that only slides.
    T const opening = min((open - own_.open) / (R(sliver) * open), T(1));
    return q + opening * (1 - trust(own_)) * (mean - q);
  }

  CutFaces<T, D> const& faces_;
  Index<D> I_;
  int i_;
  CutFace<T> own_;
  FaceLanes around_;
};

}  // namespace nuphar::detail
