// Steps a program's own fields in time, by the method of lines.
#pragma once

#include <tuple>

#include "nuphar/grid/whole_field.hpp"

namespace nuphar {
namespace detail {

/// Gives one field after a stage. That is an Euler step, blended with the start of the whole step.
template <class AnyField, class Rate>
struct EulerStage {
  using Value = typename AnyField::Value;
  using R = Real<Scalar<Value>>;

  AnyField now;
  AnyField start;
  Rate rate;
  double time;
  R dt;
  R weight;

  /// The place is (I), or (I, j) for faces and edges.
  template <class... Where>
  NUPHAR_INLINE Value operator()(Where const&... place) const {
    Value const base = start(place...);
    return Value(base + weight * (now(place...) - base + dt * rate_at(place...)));
  }

  template <class... Where>
  NUPHAR_INLINE auto rate_at(Where const&... place) const {
    if constexpr (std::is_invocable_v<Rate const&, Where...>) {
      return rate(place...);
    } else {
      static_assert(std::is_invocable_v<Rate const&, Where..., double>,
                    "A rate takes what its field takes, (Index<D> I) or (Index<D> I, int j), and "
                    "after that the time if it needs it.");
      return rate(place..., time);
    }
  }
};

/// One of the program's fields, with the two copies that a step needs.
template <class AnyField>
struct SteppedField {
  using AnyGrid = Grid<AnyField::dimensions>;

  AnyGrid grid;
  AnyField now;
  AnyField start{"step's start", grid};
  AnyField next{"stage's result", grid};

  void begin() const { assign("step's start", grid, start, now); }

  template <class Rate>
  void compute(Rate const& rate, double time, double dt, double weight) const {
    using Stage = EulerStage<AnyField, Rate>;
    using R = typename Stage::R;
    assign("stage", grid, next, Stage{now, start, rate, time, R(dt), R(weight)});
  }

  void accept() const { assign("stage's result", grid, now, next); }
};

}  // namespace detail

/// The third-order Runge-Kutta method of Shu and Osher, which preserves strong stability: a bound
/// that an Euler step of the same length keeps, such as making no new extremum, it keeps too.
template <int D, class... Fields>
class RungeKutta {
 public:
  /// The fields may be of any kinds. Each stage leaves its values in them, so closures that have
  /// captured them always read the present stage.
  explicit RungeKutta(Grid<D> const& grid, Fields const&... fields) : fields_{{grid, fields}...} {}

  /// Advances the fields from the time t to t + dt. There is one rate for each field, in the same
  /// order, which gives its derivative in time. prepare(time) runs on the host before each stage,
  /// to fill the ghosts and to compute whatever else the rates read.
  template <class Prepare, class... Rates>
  void step(double t, double dt, Prepare const& prepare, Rates const&... rates) const {
    static_assert(sizeof...(Rates) == sizeof...(Fields), "Give one rate for each field.");
    struct Stage {
      double time;
      double weight;
    };
    std::apply(
        [&](auto const&... field) {
          for (Stage const stage : {Stage{0, 1}, Stage{1, 0.25}, Stage{0.5, 2.0 / 3}}) {
            prepare(t + stage.time * dt);
            if (stage.time == 0) (field.begin(), ...);
            (field.compute(rates, t + stage.time * dt, dt, stage.weight), ...);
            (field.accept(), ...);
          }
        },
        fields_);
  }

 private:
  std::tuple<detail::SteppedField<Fields>...> fields_;
};

}  // namespace nuphar
