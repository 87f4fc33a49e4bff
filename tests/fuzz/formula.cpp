#include "nuphar/expr/formula.hpp"

#include "target.hpp"

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace nuphar::detail;
  return feed(data, size, [](std::string const& text) {
    auto const meaning = [](std::string const& name) {
      return Formula::parse(name == "Re" ? "100" : "x - sin(t)*y", {});
    };
    Formula const formula = Formula::parse(text, {{"Re", "f"}, meaning});
    double const run = formula({1, 2, 3}, 4);
    // Working the constants out must give what running the code does.
    Formula const folded = formula.with(Op::x, 1).with(Op::y, 2).with(Op::z, 3).with(Op::t, 4);
    require(folded.is_constant() && (folded() == run || (std::isnan(folded()) && std::isnan(run))));
  });
}
