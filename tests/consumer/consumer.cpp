#include <cstdio>
#include <nuphar/simulation.hpp>

int main() {
  nuphar::Runtime const runtime;
  nuphar::Simulation<float, 2> flow(nuphar::Case::load("cylinder", {"time.end=1"}));
  flow.run({.overwrite = true});
  double const drag = flow.force("cylinder")[0];
  std::printf("drag = %g\n", drag);
  return drag > 0.5 && drag < 1.5 ? 0 : 1;
}
