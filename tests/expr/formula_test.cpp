#include "nuphar/expr/formula.hpp"

#include "nuphar/core/error.hpp"
#include "support/program.hpp"

namespace nuphar::detail {
namespace {

Formula parsed(std::string const& text) {
  return Formula::parse(text, {{"Re", "ν"}, [](std::string const& /*name*/) { return 100.0; }});
}

TEST(Formula, FollowsTheRulesOfArithmetic) {
  std::pair<char const*, double> const cases[]{{"1 + 2*3", 7},
                                               {"-x^2", -4},
                                               {"2^3^2", 512},
                                               {"2**-1", 0.5},
                                               {"x**2*y", 12},
                                               {"8/x/2", 2},
                                               {"1 - x - y", -4},
                                               {"(-x)^3", -8},
                                               {"--x", 2},
                                               {"+.5e1", 5},
                                               {"1/Re + ν", 100.01},
                                               {"180*deg", pi},
                                               {"x + 1 < y + 1", 1},
                                               {"x >= y", 0},
                                               {"x <= 2", 1},
                                               {"x > 2", 0},
                                               {"(x == 2) + (x != 2)", 1},
                                               {"if(z < 0, t, sqrt(-1))", 5},
                                               {"min(x, y, z)", -4},
                                               {"max(z, x)", 2},
                                               {"clamp(t, x, y)", 3},
                                               {"sign(z) + sign(x - 2)", -1},
                                               {"mod(z, y)", 2},
                                               {"floor(z/3)", -2},
                                               {"hypot(y, z, 12)", 13},
                                               {"atan2(x, -x)", 0.75 * pi},
                                               {"abs(z)", 4},
                                               {"log(exp(x))", 2},
                                               {"asin(sin(1/x))", 0.5},
                                               {"acos(cos(x))", 2},
                                               {"atan(tan(1/x))", 0.5},
                                               {"asinh(sinh(z))", -4},
                                               {"acosh(cosh(x))", 2},
                                               {"atanh(tanh(x))", 2},
                                               {" 1 +\n\t2 ", 3}};
  for (auto const& [text, value] : cases) {
    EXPECT_NEAR(parsed(text)({2, 3, -4}, 5), value, 1e-12) << text;
  }
}

TEST(Formula, WorksOutItsConstantParts) {
  EXPECT_TRUE(parsed("sqrt(Re)*pi - 1").is_constant());
  EXPECT_FALSE(parsed("x + 1").is_constant());
  EXPECT_TRUE(parsed("x*t").with(Op::x, 1).uses(Op::t));
  EXPECT_EQ(parsed("x*t").with(Op::x, 3).with(Op::t, 2).code().size(), 1);
}

Dual<double, 1> derived(Formula const& f, double t) {
  return f.program()(filled<3>(Dual<double, 1>(0)), Dual<double, 1>::variable(t, 0));
}

TEST(Formula, HasTheDerivativesOfFiniteDifferences) {
  for (char const* text : {"t^3/(1 + t^2) - 2^t", "sin(t)*cos(t)*tan(t)", "exp(t)*log(t)*sqrt(t)",
                           "asin(t) + 2*acos(t) + atan(t)", "sinh(t)*cosh(t)/tanh(t)", "abs(-t)",
                           "asinh(-t) + acosh(1 + t)*atanh(t)", "atan2(t, 1 - t)*hypot(t, 2)",
                           "mod(9*t, 1 + t)", "if(t > 0, t^2, 0) + clamp(t, 0, 1)", "(-t)^3"}) {
    Formula const f = parsed(text);
    EXPECT_NEAR(derived(f, 0.4).slope[0], (f({}, 0.4 + 1e-6) - f({}, 0.4 - 1e-6)) / 2e-6, 1e-7)
        << text;
  }
}

SLOW_TEST(Formula, HasFiniteDerivativesAtKinks) {
  for (char const* text : {"abs(t)", "sqrt(t^2)", "hypot(t, t)", "atan2(t, t)", "t^1.5", "t^0"}) {
    EXPECT_TRUE(std::isfinite(derived(parsed(text), 0).slope[0])) << text;
  }
}

std::string complaint(std::string const& text) {
  try {
    parsed(text);
  } catch (Error const& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Formula, PointsAtItsFault) {
  std::string tower;
  for (int n = 0; n < 40; ++n) tower += "x^";
  std::pair<std::string, char const*> const cases[]{
      {"", "expected a number"},
      {"1 +* 2", "1 +* 2\n       ^"},
      {"2x", "operator"},
      {"ν +* 2", "ν +* 2\n       ^"},
      {"1 − x²", "For '−', type -. For '²', type ^2."},
      {"(1 + 2", "')'"},
      {"1)", "no '('"},
      {"0,5", "0.5"},
      {"1/re", "nearest is 'Re'"},
      {"sni(x)", "nearest is 'sin'"},
      {"sin x", "brackets"},
      {"atan2(x)", "2 arguments"},
      {"min(x)", "2 or more"},
      {"0 < x < 1", "do not chain"},
      {"1e999", "expected a number"},
      {std::string(100000, '('), "too deeply"},
      {tower + "x", "too deeply"}};
  for (auto const& [text, part] : cases) EXPECT_TRUE(contains(complaint(text), part));
}

}  // namespace
}  // namespace nuphar::detail
