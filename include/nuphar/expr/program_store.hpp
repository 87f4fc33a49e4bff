#pragma once

#include "nuphar/exec/buffer.hpp"
#include "nuphar/expr/formula.hpp"

namespace nuphar::detail {

/// Keeps copies of formulas in the memory that kernels see.
class ProgramStore {
 public:
  /// Returns a view for kernels, which is valid for as long as this store lives.
  Program add(Formula const& formula) {
    if (formula.is_constant()) return formula.program();
    upload(copies_.emplace_back(), "formula", formula.code());
    return formula.program(copies_.back().data());
  }

  Vec<Program, 3> add(Formula3 const& f) { return {add(f[0]), add(f[1]), add(f[2])}; }

 private:
  std::vector<Buffer<Instruction>> copies_;
};

}  // namespace nuphar::detail
