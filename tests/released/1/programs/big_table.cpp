// A kernel's arguments hold 4 KB. A Table of any length is captured like any value, and fits.
#include <cstdio>
#include <nuphar/nuphar.hpp>

using namespace nuphar;

struct Knot {
  float value;
  float slope;
};

/// The largest gap between what a kernel and the host read from tables of this length.
double error_with(int length) {
  std::vector<Knot> knots;
  std::vector<float> weights;
  for (int i = 0; i < length; ++i) {
    knots.push_back({float(i % 1000), float(i % 7)});
    weights.push_back(float(i % 13));
  }
  Table const curve(knots);
  Table const weight(weights);

  Array<float> const out("out", length);
  for_each(
      "look up", length, KOKKOS_LAMBDA(int i) {
        Knot const knot = curve[curve.size() - 1 - i];
        out[i] = knot.value + weight[i] * knot.slope;
      });

  double error = 0;
  auto knot = knots.rbegin();
  auto factor = weights.begin();
  for (float const value : out.to_vector()) {
    error = max(error, abs(value - (knot->value + *factor++ * knot->slope)));
    ++knot;
  }
  return error;
}

int main() {
  Runtime const runtime;
  for (int const length : {511, 1021, 1'000'000}) {
    std::printf("error_%d = %g\n", length, error_with(length));
  }
}
