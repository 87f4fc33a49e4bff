#include "exec/crew.hpp"

#include <gtest/gtest.h>

namespace nuphar::detail {
namespace {

TEST(Crew, RestsThreadsWhileTheyWaitForCoresAndCallsThemBack) {
  Crew crew;
  crew.review(0.1, 8);
  EXPECT_EQ(crew.working(8), 8);
  crew.review(0.5, 8);
  EXPECT_EQ(crew.working(8), 6);
  for (int period = 0; period < 20; ++period) crew.review(0.5, 8);
  EXPECT_EQ(crew.working(8), 1);
  for (int period = 0; period < 1000; ++period) crew.review(0, 8);
  EXPECT_EQ(crew.working(8), 8);
}

}  // namespace
}  // namespace nuphar::detail
