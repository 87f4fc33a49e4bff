// Formulas of place and time as bytecode for a small stack machine, which kernels can run.
#pragma once

#include "nuphar/expr/control.hpp"
#include "nuphar/expr/curve.hpp"

namespace nuphar::detail {

// clang-format off
/// The operations are listed by how many operands they take: none, one, two and then three.
enum class Op {
  x, y, z, t, constant, control, state,
  negate, curve, square, abs, sign, floor, sqrt, exp, log,
  sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh,
  add, subtract, multiply, divide, power, mod, min, max, hypot, atan2,
  less, at_most, greater, at_least, equal, unequal,
  select, clamp,
};
// clang-format on

NUPHAR_INLINE constexpr int operands(Op op) {
  return int{op >= Op::negate} + int{op >= Op::add} + int{op >= Op::select};
}

struct Instruction {
  Op op;
  double constant = 0;  ///< For a state or a curve, this is its number.
  Control const* control = nullptr;
  Curve const* curve = nullptr;
};

/// The state of the fluid in a cell, which a viscosity may depend on. The strain rate comes first,
/// and the first scalars follow.
using FluidState = Vec<double, 16>;

/// A program may hold at most this many values on its stack at once.
inline constexpr int stack_depth = 32;

/// Returns the result of an operation, whose operands are v[0], v[1] and so on.
template <class S>
NUPHAR_INLINE S operate(Op op, S const* v) {
  S const& a = v[0];
  S const& b = v[operands(op) > 1 ? 1 : 0];
  double const x = value_of(a);
  double const y = value_of(b);
  switch (op) {
    case Op::negate: return -a;
    case Op::square: return a * a;
    case Op::abs: return abs(a);
    case Op::sign: return double{x > 0 ? 1.0 : (x < 0 ? -1.0 : x)};
    case Op::floor: return std::floor(x);
    case Op::sqrt: return sqrt(a);
    case Op::exp: return exp(a);
    case Op::log: return log(a);
    case Op::sin: return sin(a);
    case Op::cos: return cos(a);
    case Op::tan: return tan(a);
    case Op::asin: return asin(a);
    case Op::acos: return acos(a);
    case Op::atan: return atan(a);
    case Op::sinh: return sinh(a);
    case Op::cosh: return cosh(a);
    case Op::tanh: return tanh(a);
    case Op::asinh: return (x < 0 ? -1.0 : 1.0) * log(abs(a) + sqrt(a * a + 1.0));
    case Op::acosh: return log(a + sqrt(a * a - 1.0));
    case Op::atanh: return 0.5 * log((1.0 + a) / (1.0 - a));
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::power: return pow(a, b);
    case Op::mod: return a - std::floor(x / y) * b;
    case Op::min: return min(a, b);
    case Op::max: return max(a, b);
    case Op::hypot: return sqrt(a * a + b * b);
    case Op::atan2: return atan2(a, b);
    case Op::less: return x < y ? 1.0 : 0.0;
    case Op::at_most: return x <= y ? 1.0 : 0.0;
    case Op::greater: return x > y ? 1.0 : 0.0;
    case Op::at_least: return x >= y ? 1.0 : 0.0;
    case Op::equal: return x == y ? 1.0 : 0.0;
    case Op::unequal: return x != y ? 1.0 : 0.0;
    case Op::select: return x != 0 ? b : v[2];
    case Op::clamp: return clamp(a, b, v[2]);
    default: return a;
  }
}

/// A view of some bytecode, which evaluates it. The number type S is double, or a Dual where
/// derivatives are needed.
struct Program {
  Instruction const* code = nullptr;
  int size = 0;  ///< This is zero if the formula is just `constant`.
  double constant = 0;

  template <class S>
  NUPHAR_INLINE S operator()(Vec<S, 3> const& x, std::type_identity_t<S> const& t,
                             FluidState const* state = nullptr) const {
    return size == 0 ? S(constant) : run(code, size, Vec<S, 4>{x[0], x[1], x[2], t}, state);
  }

 private:
  template <class S>
  NUPHAR_OUTLINE static S run(Instruction const* code, int size, Vec<S, 4> const& variables,
                              FluidState const* state) {
    S stack[stack_depth];
    stack[0] = 0.0;
    for (int n = 0, top = 0; n < size; ++n, ++top) {
      Op const op = code[n].op;
      top -= operands(op);
      if (op < Op::constant) {
        stack[top] = variables[static_cast<int>(op)];
      } else if (op == Op::control) {
        stack[top] = (*code[n].control)(variables[3]);
      } else if (op == Op::state) {
        stack[top] = state != nullptr ? (*state)[static_cast<int>(code[n].constant)] : 0.0;
      } else if (op == Op::curve) {
        stack[top] = (*code[n].curve)(stack[top]);
      } else {
        stack[top] = op == Op::constant ? S(code[n].constant) : operate(op, stack + top);
      }
    }
    return stack[0];
  }
};

}  // namespace nuphar::detail
