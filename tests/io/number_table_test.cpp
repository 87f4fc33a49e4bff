#include "nuphar/io/number_table.hpp"

#include "nuphar/core/error.hpp"
#include "nuphar/shape/polygon.hpp"
#include "support/program.hpp"

namespace nuphar::detail {
namespace {

Polygon polygon_in(std::string const& text) {
  return Polygon(outline_in(parse_table(text, "foil.dat")));
}

TEST(Tables, GiveTheSameOutlineHoweverTheyAreSaved) {
  Polygon const clean({{1, 0, 0}, {0.5, 0.25, 0}, {0, 0, 0}, {0.5, -0.125, 0}});
  for (char const* text :
       {"NACA 2412\n 1.0  0.0\n 0.5  0.25\n 0.0  0.0\n 0.5 -.125\n 1.0  0.0\n",
        "2412 airfoil\n 3.  3.\n\n0 0\n0.5 0.25\n1 0\n\n0 0\n0.5 -0.125\n1 0\n\n",
        "0012\n1.0D+00 (0.0)\n+5e-1 2.5E-1\n0 0\n0.5 \u22120.125\nend of file",
        "My foil,,\n,,\nx (m),y (m),\n1,0,\n0.5,-0.125,\n0,0,\n0.5,0.25,\n,,\n",
        "sep=;\nProfil;\nX [m];Y [m]\n1;0\n0,5;0,25\n0;0\n0,5;-0,125",
        "\"x\",\"y\"\n1,0\n\"0,5\",\"0,25\"\n0,0\n\"0,5\",\"-0,125\"\n",
        "1\t0\t0\n0,5\t0,25\t0\n0\t0\t0\n0,5\t-0,125\t0\n",
        "# y, x\n0, 1\n0.25, 0.5 # crest\n0, 0\n-0.125, 0.5\n",
        "Point,X,Y,Note\nfirst,1,0,\n2,0.5,0.25,the crest\n3,0,0\n4,0.5,-0.125,\"a, b\"\n",
        "id,x_m,y_m\n,m,m\n1,1,0\n2,0.5,0.25\n3,0,0\n4,0.5,-0.125\nTotal,2,0.125\n",
        "Name;Pos Y;posX\na;0;1\nb;0,25;0,5\nc;0;0\nd;-0,125;0,5\n",
        "no northing easting\n1 0 1\n2 0.25 0.5\n3 0 0\n4 -0.125 0.5\n",
        "vel_x,vel_y,Points:0,Points:1\n7,7,1,0\n7,7,0.5,0.25\n7,7,0,0\n7,7,0.5,-0.125\n",
        "Clark Y\n1 0\n0.5 0.25\n0 0\n0.5 -0.125\n1 0\nt= 12 Cm0= -0.05\nRe 1e5\n20 nov 2005\n",
        "foil\n3 3\n0 0\n0.5 0.25\n1 0\n0 0\n0.5 -0.125\n1 0\nits polar:\n0 0.2\n4 0.6\n",
        "AB-12\tglider\n1\t0\n0.5\t0.25\n0\t0\n0.5\t-0.125\n",
        "MSES\n-2.0 3.0 -2.5 3.5\n1 0\n0.5 0.25\n0 0\n0.5 -0.125\n1 0\n",
        "Chord,1\nX(mm),Y(mm)\n1,0\n.5,.25\n0,0\n.5,-.125\n1,0\n,\nCamber line,\n0,0\n1,0\n"}) {
    Polygon const polygon = polygon_in(text);
    EXPECT_EQ(parse_table(text, "foil.dat").doubts({"x", "y"}), "") << text;
    EXPECT_EQ(polygon.view().edges, 4) << text;
    for (Vec3 const& x : {Vec3{0.4, 0.1, 0}, Vec3{0.8, -0.3, 0}, Vec3{2, 1, 0}}) {
      EXPECT_NEAR(polygon.view()(x).distance, clean.view()(x).distance, 1e-12) << text;
    }
  }
}

TEST(Tables, UnclearHeadingsGetAWarning) {
  for (std::string const headings : {"a,b", "x/c,z/c", "rotor_x,rotor_y"}) {
    NumberTable const table = parse_table(headings + "\n1,0\n0,2\n0,0\n", "a.csv");
    EXPECT_EQ(outline_in(table)[1], (Vec3{0, 2, 0})) << headings;
    EXPECT_TRUE(
        contains(table.doubts({"x", "y"}), headings.substr(headings.find(',') + 1) + "' as y"));
  }
}

SLOW_TEST(Tables, AnOutlineMayRetraceItselfOften) {
  std::string text;
  for (int n = 0; n < 1500; ++n) text += "0 0\n1 0\n";
  EXPECT_EQ(polygon_in(text + "1 1\n").view().edges, 3001);
}

TEST(Tables, FaultsAreNamed) {
  std::pair<std::string, char const*> const cases[]{
      {"", "no rows"},
      {"x,y\n", "no rows"},
      {"1,0\n0.5,O.25\n0,0\n", "line 2: 'O.25'"},
      {"1,O.0\n0.5,0.25\n0,0\n", "line 1: 'O.0'"},
      {"1 0\n0.5 nan\n0 0\n", "line 2: 'nan'"},
      {"1,0\n0,5,0,25\n0,0\n", "semicolons"},
      {"1 0\n0.5 0.25\n0.5", "line 3"},
      {"upper\n0 0\n0.5 0.2\n1 0\nlower\n0 0\n0.5 -0.2\n1 0\n", "line 5"},
      {"cut\n17. 17.\n0 0\n.2 .1\n.4 .1\n.6 .1\n1 0\n0 0\n", "truncated"},
      {"x,y\nn/a,0\n0,1\n1,1\n2,0\n", "line 2: 'n/a'"},
      {"x,y\n1,0\n0,1\n1,1\n#N/A,0\n", "line 5"},
      {"x,y\n1,0\n,1\n1,1\n", "line 3: '' in column 1"},
      {"id,a,b\n1,0,0\n2,1,0\n3,0,1\n", "line 1: the headings 'id', 'a', 'b'"},
      {",a,b\n0,0,0\n1,1,0\n2,0,1\n", "not x and y"},
      {"pos_y,pos_x\nn/a,0\n0,1\n1,1\n2,0\n", "line 2: 'n/a'"},
      {"pos_y,b\n0,0\n1,0\n0,1\n", "'pos_y'"},
      {"1 0\n0.5 0.2\nsee note 1\n0 0\n0.5 -0.2\n", "line 3"},
      {"1 0\n.6 .1\n.3 .1\n0 0\n.5 -.1\n1 0\n999 999\n2 0\n", "line 7: this row starts another"},
      {"0 0\n1 +-1\n1 0\n", "line 2: '+-1'"},
      {"0 0\n1e160 0\n1 1\n", "too far out"},
      {"0 0\n" + std::string(10'001, '('), "line 2: the line is longer than the limit"},
      {"0 0\n1 0\n", "three or more"},
      {"0 0\n1 1\n1 0\n0 1\n", "crosses itself near (0.5, 0.5)"}};
  for (auto const& [text, cause] : cases) {
    try {
      polygon_in(text);
      ADD_FAILURE() << text;
    } catch (Error const& error) {
      EXPECT_TRUE(contains(error.what(), cause));
    }
  }
}

}  // namespace
}  // namespace nuphar::detail
