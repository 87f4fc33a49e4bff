// Cases as people type and save them, in any locale, and the names that they choose.
#include <fmt/format.h>

#include <clocale>
#include <locale>
#include <nlohmann/json.hpp>

#include "run/run.hpp"
#include "support/program.hpp"

namespace nuphar::detail {
namespace {

using SavedCases = Cli;

TEST_F(SavedCases, SlipsOfTheKeyboardAreNamed) {
  char const* const circle = "shape = \"circle\"\nradius = 0.5";
  std::tuple<char const*, char const*, char const*> const cases[]{
      {"0.5", "0,5", "decimals are written as 0.5"},
      {"0.5", "'0,5'", "Decimals take a point"},
      {"[4, 2]", "[4,5, 2]", "Decimals take a point"},
      {"\"rod\"", "“rod”", "curly quote"},
      {"Re =", "Re\u00A0=", "no-break space"},
      {"Re =", "débit = 1\nRe =", "A key with such letters goes in quotes"},
      {"1/Re", "1/\u00A0Re", "type a plain space"},
      {"1/Re", "2×Re", "For '×', type *"},
      {"[fluid]", "[$fluid]", "line 8: this is not valid TOML"},
      {circle, "shape = 'polygon'\nfile = \"C:\\data\\a.dat\"", "backslash"},
      {circle, "shape = 'polygon'\nfile = \"data\\naca.dat\"", "backslash"},
      {circle, "shape = 'polygon'\nfile = 'data\\a.dat'", "backslash"}};
  for (auto const& [part, with, cause] : cases) {
    write("case.toml", replaced(small_case, part, with));
    Outcome const outcome = nuphar("check case.toml");
    EXPECT_EQ(outcome.status, 2) << with;
    EXPECT_TRUE(contains(outcome.err, cause));
  }
  EXPECT_TRUE(contains(nuphar("check cylinder --set title=caf\xE9").err, "not UTF-8"));
}

TEST_F(SavedCases, AccentsWorkInQuotesCommentsAndSettings) {
  std::string const text = replaced(replaced(small_case, "Re = 20", "'ν' = 0.25 # l'été"),
                                    "\"1/Re\"", "\"\"\"2*\\\n  ν\"\"\"");
  CaseFile const from = parse_case("\uFEFF" + text, "a.toml", {"body.rod.name=2é", "title=é'"});
  EXPECT_EQ(from.setup.viscosity, 0.5);
  EXPECT_EQ(from.setup.bodies[0].name, "2é");
  EXPECT_EQ(parse_case(from.document.text, "a.toml").title, "é'");
}

TEST_F(SavedCases, ALetterAfterABrokenLineIsKept) {
  for (std::string const letter : {"é", "ν", "Я", "の", "ﬁ", "ﻉ", "流"}) {
    std::string const title = fmt::format("\"\"\"a\\\n  {}\"\"\"", letter);
    EXPECT_EQ(parse_case(replaced(small_case, "\"Small\"", title), "a.toml").title, "a" + letter);
  }
}

class Locales : public Cli {
 protected:
  ~Locales() override { std::locale::global(std::locale::classic()); }

  /// Runs a case through the program, and also reads it in this process after `set_locale`.
  void expect_the_same_files(auto const& set_locale) {
    write("à b/É 1.csv", "x;y\n0;0\n0,8;-0,3\n0,8;0,3\n");
    write("à b/case.toml",
          replaced(replaced(small_case, "\"circle\"\nradius = 0.5", "'Polygon'\nfile = 'É 1.csv'"),
                   "\"inflow\"", "'INFLOW'") +
              "[[line]]\nname = 'l'\nfrom = [0, 0.5]\nto = ['1.5', 1]\npoints = 1001\n");
    ASSERT_EQ(nuphar("run 'à b/case.toml' --out a --set fluid.density=1234.5").status, 0);
    set_locale();
    CaseFile const from = load_case(path("à b/case.toml"), {"fluid.density=1234.5"});
    detail::Run(from, {.out = path("b"), .quiet = true}).go(*start_case(from), {}, {});
    for (std::string const name :
         {"history.csv", "case.toml", "lines/l.csv", "fields.pvd", "fields/000000.vti"}) {
      EXPECT_TRUE(exists("a/" + name) && read("a/" + name) == read("b/" + name)) << name;
    }
    EXPECT_TRUE(contains(read("b/summary.json"), "\"time\": 0.5,"));
  }
};

TEST_F(Locales, ADecimalCommaInStreamsChangesNothing) {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  expect_the_same_files(
      [] { std::locale::global(std::locale(std::locale::classic(), new Comma)); });
}

// Turkish has a decimal comma, and its capital I is not the capital of i.
SLOW_TEST_F(Locales, TurkishChangesNothing) {
  if (launch("nuphar", "", "localedef -i tr_TR -f ISO-8859-9 ./comma").status != 0)
    GTEST_SKIP() << "needs localedef and its sources, from Debian's package `locales`";
  expect_the_same_files([&] {
    setenv("LOCPATH", path("").c_str(), 1);
    std::setlocale(LC_ALL, "comma");
    unsetenv("LOCPATH");
    EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  });
}

/// A case in which a body, a probe, a line, a slice and a scalar have these names, given as TOML.
std::string named(std::array<std::string, 5> const& names) {
  return replaced(small_case, "\"rod\"", names[0]) + fmt::format(R"([output]
    surfaces = true
    fields = [{3}]
    [[probe]]
    name = {0}
    at = [2, 0]
    [[line]]
    name = {1}
    from = [2, 0]
    to = [3, 0]
    points = 2
    [[slice]]
    name = {2}
    normal = 'x'
    at = 2
    [[scalar]]
    name = {3}
    diffusivity = 0)",
                                                                 names[1], names[2], names[3],
                                                                 names[4]);
}

TEST_F(SavedCases, NamesStayTextInEveryFormat) {
  std::string const name = "é, \"1\" <&>";
  std::array<std::string, 5> names;
  names.fill('\'' + name + '\'');
  write("case.toml", named(names));
  ASSERT_EQ(nuphar("run case.toml --out a --steps 1").status, 0);
  std::string const csv = R"(,"é, ""1"" <&>)";
  EXPECT_TRUE(contains(read("a/history.csv"), csv + ".fx\","));
  EXPECT_TRUE(contains(read("a/history.csv"), csv + ".u\","));
  EXPECT_TRUE(contains(read("a/lines/" + name + ".csv"), csv + "\"\n"));
  std::string const xml = "=\"é, &#34;1&#34; &#60;&#38;&#62;";
  EXPECT_TRUE(contains(read("a/fields/000000.vti"), "Name" + xml + '"'));
  EXPECT_TRUE(contains(read("a/slices/" + name + ".pvd"), "file" + xml + '/'));
  EXPECT_TRUE(contains(read("a/surfaces/" + name + ".pvd"), "file" + xml + '/'));
  EXPECT_TRUE(nlohmann::json::parse(read("a/summary.json"))["bodies"].contains(name));
}

TEST_F(SavedCases, NoNameLeadsOutOfItsFolderOrItsCell) {
  for (char const* bad : {"", "..", "../a", "/a", "a\\\\b", "a\\u0000", "a\\nb", "a\\u007F",
                          "a\\u0085", "a\\u2028", "a\\uFFFF", "=1", "+1", "-1", "@a", " =1"}) {
    for (int k = 0; k < 5; ++k) {
      std::array<std::string, 5> names{"'a'", "'b'", "'c'", "'d'", "'e'"};
      names[k] = fmt::format("\"{}\"", bad);
      try {
        parse_case(named(names), "a.toml");
        ADD_FAILURE() << bad << k;
      } catch (Error const& error) {
        EXPECT_TRUE(contains(error.what(), name_rule));
      }
    }
  }
  EXPECT_FALSE(is_safe_name("caf\xE9"));
  EXPECT_FALSE(is_safe_name("a\xED\xA0\x80"));
  EXPECT_EQ(parse_case(small_case, "...toml").name, "case");
}

}  // namespace
}  // namespace nuphar::detail
