#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "nuphar/expr/program.hpp"

namespace nuphar::detail {

/// Owns the points of a curve.
class StoredCurve {
 public:
  StoredCurve(std::string name, std::vector<Vec<double, 2>> points, bool periodic)
      : name_(std::move(name)),
        points_(std::move(points)),
        view_{points_.data(), static_cast<int>(points_.size()), periodic, name_.c_str()} {}
  StoredCurve(StoredCurve const&) = delete;
  StoredCurve& operator=(StoredCurve const&) = delete;

  Curve const& view() const { return view_; }

 private:
  std::string name_;
  std::vector<Vec<double, 2>> points_;
  Curve view_;
};

/// Curves by their names. They must outlive the formulas that call them.
using Curves = std::map<std::string, std::shared_ptr<StoredCurve const>>;

/// A compiled formula of x, y, z, t and controls, whose constant parts have been evaluated.
class Formula {
 public:
  /// The names that a formula may use beside the built-in ones, and what each stands for.
  struct Names {
    std::vector<std::string> known;
    std::function<Formula(std::string const&)> meaning;
    Curves curves;
  };

  Formula(double constant = 0) : code_{{Op::constant, constant}} {}
  explicit Formula(Control const& control) : code_{{Op::control, 0, &control}} {}

  /// Returns the formula that reads one number of a FluidState.
  static Formula of_state(int number);

  /// Throws an Error that points at the fault in the text.
  static Formula parse(std::string const& text, Names const& names);

  /// Returns whether formulas give `name` a meaning of their own, as they do `x` and `pi`.
  static bool is_reserved(std::string const& name);

  static bool is_function(std::string const& name);

  /// Returns what is wrong if the formula reads a curve beyond its ends there, and else nothing.
  std::string beyond_curves(Vec3 const& x, double t) const;

  /// Returns whether the formula holds this very variable.
  bool mentions(Op variable) const;
  /// Returns whether it depends on a variable. With a control, it depends on the time.
  bool uses(Op variable) const {
    return mentions(variable) || (variable == Op::t && mentions(Op::control));
  }
  bool uses_place() const { return uses(Op::x) || uses(Op::y) || uses(Op::z); }
  bool is_constant() const { return code_.back().op == Op::constant; }
  bool is_zero() const { return is_constant() && code_.back().constant == 0; }

  /// Returns this formula with a value in place of a variable.
  Formula with(Op variable, double value) const;
  /// Returns this formula with the present values in place of the controls.
  Formula frozen() const;

  std::vector<Instruction> const& code() const { return code_; }

  /// Returns a view for use on the host, which is valid for as long as this formula lives.
  Program program() const {
    if (is_constant()) return {.constant = code_.back().constant};
    return {code_.data(), static_cast<int>(code_.size())};
  }

  double operator()(Vec3 const& x = {}, double t = 0) const { return program()(x, t); }

 private:
  class Parser;

  /// Appends an instruction, and evaluates it at once if its operands are constants.
  void append(Instruction const& instruction);

  std::vector<Instruction> code_;
};

/// A vector of formulas. In 2D the last is zero.
struct Formula3 : std::array<Formula, 3> {
  /// A program may give a closure in place of the formulas. This is the host's copy of it.
  std::function<Vec3(Vec3 const&, double)> custom;

  bool is_zero(int j) const { return !custom && (*this)[j].is_zero(); }
  bool mentions(Op variable) const {
    return (*this)[0].mentions(variable) || (*this)[1].mentions(variable) ||
           (*this)[2].mentions(variable);
  }
  bool uses(Op variable) const {
    return custom || (*this)[0].uses(variable) || (*this)[1].uses(variable) ||
           (*this)[2].uses(variable);
  }
  bool uses_place() const { return uses(Op::x) || uses(Op::y) || uses(Op::z); }

  Vec3 operator()(Vec3 const& x, double t) const {
    if (custom) return custom(x, t);
    return {(*this)[0](x, t), (*this)[1](x, t), (*this)[2](x, t)};
  }
};

}  // namespace nuphar::detail
