#include "nuphar/io/vtk.hpp"

#include "support/program.hpp"

namespace nuphar::detail {
namespace {

TEST(Vti, OffsetsAreExactPastFourGibibytes) {
  std::string const header =
      vti_header({.grid = {filled<3>(1291)}, .arrays = {{"u", 3}, {"a<b", 1}}});
  EXPECT_TRUE(contains(header, "offset=\"25820222060\""));  // 8 + 12 * 1291^3
  EXPECT_TRUE(contains(header, "UInt64"));
  EXPECT_TRUE(contains(header, "a&#60;b"));
}

}  // namespace
}  // namespace nuphar::detail
