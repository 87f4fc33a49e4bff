#pragma once

#include "nuphar/exec/buffer.hpp"
#include "nuphar/expr/formula.hpp"

namespace nuphar::detail {

/// Keeps copies of formulas in the memory that kernels see.
class ProgramStore {
 public:
  /// Returns a view for kernels, which is valid for as long as this store lives.
  Program add(Program program) {
    if (program.size == 0) return program;
    std::vector<Instruction> code(program.code, program.code + program.size);
    for (Instruction& instruction : code) {
      if (instruction.control != nullptr) instruction.control = instruction.control->for_kernels;
      if (instruction.curve != nullptr) instruction.curve = copy_of(*instruction.curve);
    }
    upload(copies_.emplace_back(), "formula", code);
    program.code = copies_.back().data();
    return program;
  }

  Program add(Formula const& formula) { return add(formula.program()); }
  Vec<Program, 3> add(Formula3 const& f) { return {add(f[0]), add(f[1]), add(f[2])}; }

 private:
  Curve const* copy_of(Curve const& curve) {
    auto const [found, is_new] = curves_.try_emplace(&curve);
    auto& [points, view] = found->second;
    if (is_new) {
      upload(points, "table", std::vector(curve.points, curve.points + curve.count));
      upload(view, "table", std::vector{Curve{points.data(), curve.count, curve.periodic}});
    }
    return view.data();
  }

  std::vector<Buffer<Instruction>> copies_;
  std::map<Curve const*, std::pair<Buffer<Vec<double, 2>>, Buffer<Curve>>> curves_;
};

}  // namespace nuphar::detail
