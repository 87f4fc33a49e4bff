#include "nuphar/flow/failures.hpp"

#include <fmt/format.h>

namespace nuphar::detail {

namespace {

constexpr char const* gap_remedy =
    "Check that bodies do not squeeze fluid that has almost no way out. Close the gaps between "
    "them or widen those to three cells, or set numerics.precision = \"double\".";

std::string blown_up(std::string const& sign) {
  return fmt::format(
      "the solution blew up: {}. Lower time.cfl or time.step, and check that all formulas stay "
      "finite.",
      sign);
}

}  // namespace

std::string near(Vec3 const& place, int dimensions) {
  return fmt::format("near ({:g})", fmt::join(place.values, place.values + dimensions, ", "));
}

void blow_up(std::string const& sign) { throw Unplaced(blown_up(sign)); }

void blow_up(std::string const& sign, Vec3 const& place, int dimensions) {
  throw Error(Error::Kind::diverged, near(place, dimensions) + ", " + blown_up(sign));
}

void require_convergence(SolveReport const& report) {
  if (report.converged) return;
  if (!std::isfinite(report.residual)) blow_up("it is no longer finite");
  throw Unplaced(
      fmt::format("the pressure solve failed: after {} cycles the divergence is still {:.2g} times "
                  "its tolerance. {}",
                  report.cycles, report.residual / report.target, gap_remedy));
}

void refuse_squeeze(Vec3 const& place, int dimensions) {
  throw Error(Error::Kind::diverged,
              near(place, dimensions) +
                  ", a sealed pocket of fluid is made to change its volume, but the fluid cannot "
                  "be compressed. Give it a way out that is three cells wide, fill it with solid, "
                  "or change the motion of the bodies around it.");
}

void refuse_divergence(double excess, Vec3 const& place, int dimensions) {
  throw Error(Error::Kind::diverged,
              fmt::format("{}, the pressure has run away, and leaves a divergence of {:.2g} times "
                          "its tolerance. {}",
                          near(place, dimensions), excess, gap_remedy));
}

void require_balance(Vec<double, 2> const& inflow) {
  if (std::abs(inflow[0]) <= 0.01 * inflow[1]) return;
  throw KeyError(
      "boundary",
      "what flows into the domain does not match what flows out, and the fluid cannot be "
      "compressed. Make a side an outflow, balance the inflows, or keep moving bodies from "
      "crossing the sides.",
      Error::Kind::diverged);
}

}  // namespace nuphar::detail
