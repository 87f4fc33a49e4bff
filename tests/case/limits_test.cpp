// Cases at and over the stated limits, and texts that would overflow the stack.
#include <fmt/format.h>

#include "case/case.hpp"
#include "support/program.hpp"

namespace nuphar::detail {
namespace {

/// Repeats `pattern`. In each copy, {0} stands for its number and {1} for the next number.
std::string repeated(std::string const& pattern, int count) {
  std::string text;
  for (int n = 0; n < count; ++n) text += fmt::format(fmt::runtime(pattern), n, n + 1);
  return text;
}

std::string with_shape(std::string const& keys) {
  return replaced(small_case, "shape = \"circle\"\nradius = 0.5", keys);
}

std::string with_re(std::string const& value) { return replaced(small_case, "20", value); }

class Limits : public Cli {
 protected:
  void expect_refusal(std::string const& text, std::string const& place, std::string const& cause,
                      std::string const& flags = "") {
    write("case.toml", text);
    Outcome const outcome = nuphar("run case.toml " + flags);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_TRUE(contains(outcome.err, place));
    EXPECT_TRUE(contains(outcome.err, cause));
    EXPECT_FALSE(exists("out"));
  }

  auto setup_of(std::string const& text) const { return parse_case(text, path("a.toml")).setup; }
};

TEST_F(Limits, OfTheFile) {
  std::string const full = small_case + std::string((8 << 20) - small_case.size(), '\n');
  EXPECT_EQ(setup_of(full).bodies.size(), 1);
  expect_refusal(full + '\n', "case.toml: ", "over 8 MiB");
  expect_refusal(small_case + std::string(257, 'k') + " = 1", "line 19", "limit of 256");
}

TEST_F(Limits, OfTables) {
  for (auto const& [key, most] : {std::pair{"body", 100'000},
                                  {"probe", 100'000},
                                  {"line", 10'000},
                                  {"slice", 1'000},
                                  {"scalar", 1'000}}) {
    expect_refusal(repeated(fmt::format("[[{}]]\n", key), most + 1),
                   fmt::format("line {}: {}.", most + 1, key), fmt::format("limit is {}.", most));
  }
  std::string const slices = repeated("[[slice]]\nname = 's{0}'\nnormal = 'x'\nat = 0\n", 1000);
  EXPECT_EQ(parse_case(small_case + slices, "a.toml").slices.size(), 1000);
  expect_refusal(small_case + repeated("[[line]]\npoints = 6e6\n", 2), "line 22",
                 "12000000 points on lines");
}

SLOW_TEST_F(Limits, OfCopiesAndParts) {
  std::string const copies = with_shape("shape = 'circle'\nradius = 0.5\ncopies = 'a.csv'");
  write("a.csv", repeated("{0},0\n", 100'000));
  EXPECT_EQ(setup_of(copies).bodies.size(), 100'000);
  expect_refusal(copies + "[[body]]", "line 20", "100001 bodies");
  write("a.csv", repeated("{0},0\n", 100'001));
  expect_refusal(copies, "a.csv, line 100001", "limit of 100000");

  auto const nested = [](int depth) {
    return with_shape("shape = 'union'\nparts = [" +
                      repeated("{{ shape = 'union', parts = [", depth - 1) +
                      "{ shape = 'circle', radius = 1 }" + repeated("] }}", depth - 1) + "]");
  };
  EXPECT_EQ(setup_of(nested(12)).bodies.size(), 1);
  expect_refusal(nested(13), "line 16", "at most 12 deep");
  expect_refusal(with_shape("parts = [{ parts = [" + repeated("{{}},", 10'000) + "] }]"), "line 13",
                 "10001 parts");
  expect_refusal(with_shape("shape = 'polygon'\npoints = [" + repeated("[{0},0],", 100'001) + "]"),
                 "line 16", "limit of 100000");
}

TEST_F(Limits, OfParameters) {
  auto const chain = [](int length, int depth) {
    std::string const link =
        "p{0} = '" + repeated("abs(", depth) + "p{1}" + repeated(")", depth) + "'\n";
    return with_re("'p0'\n" + repeated(link, length) + fmt::format("p{} = 4", length));
  };
  EXPECT_EQ(setup_of(chain(254, 199)).viscosity, 0.25);
  expect_refusal(chain(255, 0), "parameters.p255", "limit is 256");
  expect_refusal(chain(1, 200), "parameters.p0", "limit of 200");
  expect_refusal(with_re("1\n" + repeated("p{0} = 1\n", 10'000)), "line 2", "10001 parameters");
  expect_refusal(with_re("1\np0 = 'x'\n" + repeated("p{1} = 'p{0} + p{0}'\n", 40)),
                 "parameters.p16", "over 100000 operations");
}

TEST_F(Limits, OfNesting) {
  std::string const key = repeated("a.", 300'000) + 'a';
  for (std::string const& line : {key + " = 1", '[' + key + ']', repeated("'=,#'.", 64) + "a = 1",
                                  "a = { b = '''''a'''', " + key + " = 1 }"}) {
    expect_refusal(small_case + line, "line 19", "limit of 64");
  }
  expect_refusal(with_re(std::string(100'000, '[')), "line 3", "depth of 64");
  expect_refusal(small_case, "--set", "limit of 64", "--set " + key.substr(0, 100'001) + "=1");
  std::string const dots(100, '.');
  EXPECT_EQ(parse_case(replaced(small_case, "Small\"", "\\\"" + dots + "\" # " + dots), "a").title,
            '"' + dots);
}

}  // namespace
}  // namespace nuphar::detail
