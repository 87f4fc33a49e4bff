// Makes a Poisson problem with pockets solvable. pockets.hpp says what a pocket is.
#pragma once

#include <algorithm>

#include "nuphar/poisson/pockets.hpp"
#include "nuphar/poisson/report.hpp"

namespace nuphar::detail {

/// Whether a pocket's net source is more than the errors of the grid explain. Those are a flux at
/// the pocket's own speed through two rows of faces, where walls meet, and through 1% of its
/// cross-section, where walls are curved.
inline bool is_squeezed(double net_source, double speed, double cells, int dimensions) {
  double const width = std::pow(cells, 1.0 / dimensions);
  return abs(net_source) > speed * std::pow(width, dimensions - 2) * (2 + 0.01 * width);
}

/// Takes the mean over each pocket out of the residual r and out of p, and notes in the report what
/// was left out. b(I) is the right-hand side. If the problem is `singular`, its largest pocket is
/// the fluid at large, and the mean `removed` has already been taken out of r everywhere.
template <class T, int D, class Rhs>
void balance_pockets(Grid<D> const& grid, Pockets<D>& pockets, Field<T, D> const& p,
                     Field<T, D> const& r, Rhs const& b, bool singular, double removed,
                     SolveReport& report) {
  auto const sums = pockets.template sums<7>(KOKKOS_LAMBDA(Index<D> I) {
    Vec3 const x = resized<3>(grid.centre(I));
    auto const terms = b(I).terms;
    double const scale = sqrt(sum<D>([&](auto j) { return square(double{terms[j]}); }));
    return Vec<double, 7>{1, r(I), p(I), scale, x[0], x[1], x[2]};
  });
  auto const largest = std::ranges::max_element(sums, {}, [](auto const& sum) { return sum[0]; });
  std::vector<Vec<double, 2>> means(1);
  double squares = 0;
  for (auto const& sum : sums) {
    auto const [cells, r_sum, p_sum, scale_sum, x, y, z] = sum.values;
    means.push_back({r_sum / cells, p_sum / cells});
    double const net = r_sum + removed * cells;
    squares += square(net) / cells;
    if (singular) report.imbalance += r_sum;
    if (!(singular && &sum == &*largest) && abs(net) > report.target * cells &&
        is_squeezed(net, scale_sum / cells, cells, D))
      report.squeezed = Vec3{x, y, z} / cells;
  }
  report.left_out =
      max(report.left_out, std::sqrt(squares / static_cast<double>(grid.cells().size())));
  pockets.subtract(means, r, p);
}

}  // namespace nuphar::detail
