// Ways to extend the solver without editing it. Give any of them to a Simulation<T, D>. Closures
// are KOKKOS_LAMBDAs, and the solver's kernels are compiled with them inlined.
#pragma once

#include "nuphar/flow/hooks.hpp"
#include "nuphar/run/driver.hpp"

namespace nuphar {
namespace detail {

enum class Hook { source, limiter, shape, motion, boundary, field, viscosity };

template <Hook Kind, class Closure>
struct Extension {
  std::string name;
  Closure closure;
};

}  // namespace detail

/// Adds term(flow, I, i) to the acceleration on face (I, i), where `flow` is a FlowView<T, D>.
template <class Term>
detail::Extension<detail::Hook::source, Term> with_source(Term const& term) {
  return {"", term};
}

/// Replaces the convection scheme. Along the flow lie an upwind, a centre and a downwind value.
/// limiter(centre - upwind, downwind - centre) is what the face ahead adds to the centre value.
template <class Limiter>
detail::Extension<detail::Hook::limiter, Limiter> with_limiter(Limiter const& limiter) {
  return {"", limiter};
}

/// Gives a body of the case another shape, or adds a body at the origin. distance(x) takes a
/// Vec<Wide<T>, D> in the body's axes, and is negative inside. The host calls it too.
template <class Distance>
detail::Extension<detail::Hook::shape, Distance> with_shape(std::string const& body,
                                                            Distance const& distance) {
  return {body, distance};
}

/// Moves a body by path(t), which gives a Motion<Wide<T>>. Only the host calls it, for any time.
template <class Path>
detail::Extension<detail::Hook::motion, Path> with_motion(std::string const& body,
                                                          Path const& path) {
  return {body, path};
}

/// Gives an inflow or a wall, such as "xmin", the Vec velocity(x, t). The host calls it too.
template <class Velocity>
detail::Extension<detail::Hook::boundary, Velocity> with_boundary(std::string const& face,
                                                                  Velocity const& velocity) {
  return {face, velocity};
}

/// Adds formula(flow, I), a number or a Vec, to the snapshots.
template <class Formula>
detail::Extension<detail::Hook::field, Formula> with_field(std::string const& name,
                                                           Formula const& formula) {
  return {name, formula};
}

/// Replaces the case's viscosity, so that it can be a Dual.
template <class T>
detail::Extension<detail::Hook::viscosity, T> with_viscosity(T const& viscosity) {
  return {"", viscosity};
}

namespace detail {

/// Tells the host's side of the solver of a closure, and gives the id for its link.
template <class T, int D, Hook Kind, class Closure>
int enrol(Driver& driver, Extension<Kind, Closure> const& extension) {
  Closure const& closure = extension.closure;
  Setup& setup = driver.setup();
  int id = 0;
  if constexpr (Kind == Hook::shape) {
    id = driver.body(extension.name, true);
    setup.bodies[id].shape = std::make_shared<Shape>(Shape{{Primitive::Kind::custom}});
    setup.bodies[id].custom_distance = [closure](Vec3 const& x) {
      return value_of(closure(converted<Wide<T>>(resized<D>(x))));
    };
  } else if constexpr (Kind == Hook::motion) {
    id = driver.body(extension.name);
    setup.bodies[id].dynamics.reset();
    setup.bodies[id].custom_motion = [closure](double t) {
      return changed<double>(closure(t), values_of<Wide<T>, 3>);
    };
  } else if constexpr (Kind == Hook::boundary) {
    id = driver.side(extension.name);
    setup.sides[id].velocity.custom = [closure](Vec3 const& x, double t) {
      return resized<3>(converted<double>(values_of(closure(resized<D>(x), t))));
    };
  } else if constexpr (Kind == Hook::field) {
    using Value = std::invoke_result_t<Closure, FlowView<T, D>, Index<D>>;
    id = driver.add_field(extension.name, Number<Value>::count);
  } else if constexpr (Kind == Hook::viscosity) {
    setup.viscosity = value_of(closure);
    if (!(setup.viscosity >= 0))
      throw Error(Error::Kind::bad_input, "the viscosity must be zero or positive.");
  }
  return id;
}

template <class T, int D, Hook Kind>
End chain_of(Driver& /*driver*/) {
  return {};
}

/// Enrols the extensions of one kind, in their order, and links their closures.
template <class T, int D, Hook Kind, Hook First, class Closure, class... Rest>
auto chain_of(Driver& driver, Extension<First, Closure> const& first, Rest const&... rest) {
  if constexpr (First == Kind) {
    int const id = enrol<T, D>(driver, first);
    auto const tail = chain_of<T, D, Kind>(driver, rest...);
    return Link<Closure, std::remove_const_t<decltype(tail)>>{id, first.closure, tail};
  } else {
    return chain_of<T, D, Kind>(driver, rest...);
  }
}

template <class G>
CustomMotions<G> motions_in(auto const& chain) {
  if constexpr (requires { chain.id; }) {
    auto motions = motions_in<G>(chain.rest);
    motions.emplace(chain.id, chain.closure);
    return motions;
  } else {
    return {};
  }
}

template <class T, int D, class... Extensions>
auto hooks_of(Driver& driver, Extensions const&... all) {
  auto sources = chain_of<T, D, Hook::source>(driver, all...);
  auto limiters = chain_of<T, D, Hook::limiter>(driver, all...);
  auto shapes = chain_of<T, D, Hook::shape>(driver, all...);
  auto sides = chain_of<T, D, Hook::boundary>(driver, all...);
  auto fields = chain_of<T, D, Hook::field>(driver, all...);
  auto viscosities = chain_of<T, D, Hook::viscosity>(driver, all...);
  static_assert(
      !requires { limiters.rest.id; } && !requires { viscosities.rest.id; },
      "Give a Simulation at most one limiter and one viscosity.");
  Hooks<T, decltype(sources), decltype(limiters), decltype(shapes), decltype(sides),
        decltype(fields)>
      hooks{sources, limiters, shapes, sides, fields, {}, {}};
  hooks.motions = motions_in<Wide<T>>(chain_of<T, D, Hook::motion>(driver, all...));
  if constexpr (requires { viscosities.id; }) hooks.viscosity = T(viscosities.closure);
  return hooks;
}

}  // namespace detail
}  // namespace nuphar
