// The boundary conditions that a side of the domain can have. To add one, write a struct like those
// below and append it to SideConditions; a case file can then choose it by its name. The rules are
// formulas on one place of a side. boundaries.hpp runs them and supplies their arguments, so a rule
// that needs more, such as a slip length, gets it there. This header does not include Kokkos.
#pragma once

#include "nuphar/core/type_list.hpp"
#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

/// What the rest of the solver needs to know of a condition.
struct SideTraits {
  bool periodic = false;      ///< The side is joined to the opposite one.
  bool impermeable = false;   ///< No fluid is meant to pass, and free bodies rest against the side.
  bool has_velocity = false;  ///< The case gives the fluid's velocity on the side.
  /// The pressure is given on the side, so the projection may change the velocity through it.
  bool open = false;

  bool is_wall() const { return has_velocity && impermeable; }
  bool is_inflow() const { return has_velocity && !impermeable; }
};

/// One component of the velocity along a side, near one place of that side.
template <class T>
struct TangentialProfile {
  T first;        ///< The value half a cell from the side.
  T second;       ///< The value one and a half cells from the side.
  T given;        ///< The value on the side, if the condition has a velocity.
  bool parabola;  ///< A step extrapolates through all three values, and output through two.
};

/// A symmetry plane: no fluid passes, and there is no shear.
struct Slip {
  static constexpr char const* name = "slip";
  static constexpr SideTraits traits{.impermeable = true};

  /// Gives the velocity through the side, before the projection. `given` is the case's value, or
  /// zero without one, and `inner` is the value one cell inside.
  template <class T>
  NUPHAR_INLINE static T normal_velocity(T const& given, T const& /*inner*/) {
    return given;
  }

  /// Gives the velocity through the side one cell outside it, after the projection.
  template <class T>
  NUPHAR_INLINE static T normal_ghost(T const& on_side, T const& inner) {
    return 2 * on_side - inner;
  }

  /// Gives a component along the side, in the first and the second layer of ghosts.
  template <class T>
  NUPHAR_INLINE static Vec<T, 2> tangential_ghosts(TangentialProfile<T> const& u) {
    return {u.first, u.second};
  }
};

/// The halo exchange fills the ghosts of a periodic side, so its rules are never called.
struct Periodic : Slip {
  static constexpr char const* name = "periodic";
  static constexpr SideTraits traits{.periodic = true};
};

/// The fluid sticks to the side, which may slide.
struct NoSlip : Slip {
  static constexpr char const* name = "wall";
  static constexpr SideTraits traits{.impermeable = true, .has_velocity = true};

  template <class T>
  NUPHAR_INLINE static Vec<T, 2> tangential_ghosts(TangentialProfile<T> const& u) {
    if (!u.parabola) return {2 * u.given - u.first, 4 * u.given - 3 * u.first};
    return {(8 * u.given - 6 * u.first + u.second) / 3, 8 * u.given - 9 * u.first + 2 * u.second};
  }
};

/// The fluid crosses the side with a given velocity.
struct Inflow : NoSlip {
  static constexpr char const* name = "inflow";
  static constexpr SideTraits traits{.has_velocity = true};
};

/// The pressure is given, and the velocity has no gradient across the side. An open condition also
/// needs the last two rules, which keep entering fluid from carrying in more energy than the fluid
/// outside has. That fluid is called ambient, and ambient.hpp works out its velocity.
struct Outflow {
  static constexpr char const* name = "outflow";
  static constexpr SideTraits traits{.open = true};

  template <class T>
  NUPHAR_INLINE static T normal_velocity(T const& /*given*/, T const& inner) {
    return inner;
  }

  template <class T>
  NUPHAR_INLINE static T normal_ghost(T const& on_side, T const& /*inner*/) {
    return on_side;
  }

  template <class T>
  NUPHAR_INLINE static Vec<T, 2> tangential_ghosts(TangentialProfile<T> const& u) {
    return {u.first, u.first};
  }

  /// Gives the pressure over the density on the side, less the ambient pressure. Fluid enters there
  /// at `speed`, which is `excess` more than the ambient stream accounts for. For ambient fluid at
  /// rest, this is Bernoulli's law. A stream that leaves there at the speed `opposing` holds the
  /// fluid back further, since backflow would otherwise feed an ever growing region of slow fluid.
  template <class T>
  NUPHAR_INLINE static T entering_pressure(T const& speed, T const& excess, T const& opposing) {
    return -speed * (excess / 2 + opposing);
  }

  /// Gives what to add to the inward flux of one component of momentum along the side. Next to the
  /// side, that component is `excess` beyond the ambient stream's, which entering fluid lacks.
  template <class T>
  NUPHAR_INLINE static T entering_flux(T const& speed, T const& excess) {
    return -speed * excess;
  }
};

/// The first condition is the default.
using SideConditions = TypeList<Slip, Periodic, NoSlip, Inflow, Outflow>;

/// The condition of one side, as plain data.
struct SideKind : SideTraits {
  int condition;  ///< The place of the condition in SideConditions.

  SideKind() : SideKind(0) {}

  explicit SideKind(int place) : condition(place) {
    SideConditions::with(
        place, [&](auto chosen) { static_cast<SideTraits&>(*this) = decltype(chosen)::traits; });
  }
};

}  // namespace nuphar::detail
