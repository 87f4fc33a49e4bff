#include <gtest/gtest.h>

#include <numeric>

#include "nuphar/nuphar.hpp"

namespace nuphar {
namespace {

void expect_each_item_once(int count) {
  Array<int> const hits("hits", count);
  for_each(
      "add", count, KOKKOS_LAMBDA(int i) { hits[i] += i + 1; });
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 1);
  EXPECT_TRUE(hits.to_vector() == expected) << count;
  EXPECT_TRUE(to_vector(
                  count, KOKKOS_LAMBDA(int i) { return hits[i]; }) == expected)
      << count;
}

TEST(Lists, VisitEachItemOnce) {
  for (int const count : {0, 1, 255, 257, 20'000'003}) expect_each_item_once(count);
  EXPECT_THROW(Array<int>("negative", -1), Error);
}

Vec<Dual<double, 2>, 2> sum_of_duals() {
  using Number = Dual<float, 2>;
  return reduce(
      "duals", 100, KOKKOS_LAMBDA(int i) {
        return Vec<Number, 2>{Number::variable(3, 0) * float(i), square(Number::variable(2, 1))};
      });
}

TEST(Lists, SumVecsOfDuals) {
  auto const total = sum_of_duals();
  EXPECT_EQ(total[0].value, 3 * 4950);
  EXPECT_TRUE((total[0].slope == Vec<double, 2>{4950, 0}));
  EXPECT_EQ(total[1].value, 400);
  EXPECT_TRUE((total[1].slope == Vec<double, 2>{0, 400}));
}

}  // namespace
}  // namespace nuphar
