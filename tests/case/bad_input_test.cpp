#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nuphar/io/contour.hpp"
#include "support/program.hpp"

namespace nuphar::detail {
namespace {

/// An edit to the small case, and the line and the words that its message must have.
struct Fault {
  char const* part;
  char const* with;
  int line;
  char const* remedy;
  int status = 2;
};

class BadInput : public Cli {
 protected:
  void expect_refusals(std::vector<Fault> const& faults) {
    for (Fault const& fault : faults) {
      SCOPED_TRACE(fault.with);
      write("bad.toml", replaced(small_case, fault.part, fault.with));
      Outcome const outcome = nuphar("run bad.toml");
      EXPECT_EQ(outcome.status, fault.status);
      EXPECT_TRUE(contains(outcome.err, fmt::format("bad.toml, line {}:", fault.line)));
      EXPECT_TRUE(contains(outcome.err, fault.remedy));
      EXPECT_FALSE(exists("out"));
    }
  }
};

TEST_F(BadInput, Keys) {
  expect_refusals({{"viscosity", "viscocity", 9, "nearest is 'viscosity'"},
                   {"[fluid]", "[fluids]", 8, "nearest is 'fluid'"},
                   {"radius", "raduis", 16, "nearest is 'radius'"},
                   {"shape", "shap", 15, "nearest is 'shape'"},
                   {"velocity", "speed", 11, "velocity"},
                   {"xmax", "zmax", 12, "unknown key"},
                   {"radius = 0.5\n", "", 13, "radius = 0.5"},
                   {"[[body]]", "[body]", 13, "[[body]]"},
                   {"\"outflow\"", "\"outlfow\"", 12, "nearest is \"outflow\""},
                   {"\"1/Re\"", "1/Re", 9, "quotes"},
                   {"end = 0.5", "end = 0.5\nend = 1", 19, "only once"}});
}

TEST_F(BadInput, NamesThatCollide) {
  expect_refusals(
      {{"\"rod\"", "\"rod.pvd\"", 14, ".pvd"},
       {"[time]",
        "[[scalar]]\nname = 'fx'\ndiffusivity = 0\n[[probe]]\nname = 'rod'\nat = [1, 1]\n[time]",
        17, "two columns rod.fx"}});
}

TEST_F(BadInput, IsosurfacesNeedVtkAndAField) {
  expect_refusals(
      {{"[time]", "[[isosurface]]\nname = 'a'\n[time]", 17, has_vtk() ? "field" : "libvtk9-dev"}});
}

TEST_F(BadInput, Values) {
  expect_refusals({{"\"1/Re\"", "\"1/(Re\"", 9, "')'"},
                   {"\"1/Re\"", "\"1/re\"", 9, "nearest is 'Re'"},
                   {"\"1/Re\"", "-0.01", 9, "zero or positive"},
                   {"\"1/Re\"", "nan", 9, "finite"},
                   {"\"1/Re\"", "\"0.01*t\"", 9, "must be positive"},
                   {"Re = 20", "Re = \"2*Re\"", 3, "Re -> Re"},
                   {"Re = 20", "Re = 20\nt = 1", 4, "built in"},
                   {"[48, 32]", "[48, 48]", 7, "[48, 32]"},
                   {"[48, 32]", "[48.5, 32]", 7, "whole number"},
                   {"cells = [48, 32]", "spacing = 0.7", 7, "whole"},
                   {"[4, 2]", "[4, -2]", 6, "larger than min"},
                   {"[1, 0]", "[1, 0, 0]", 11, "list of 2"},
                   {"[1, 0]", "[\"1 + z\", 0]", 11, "cannot depend on z"},
                   {"\"rod\"", "\"../rod\"", 14, "slashes"},
                   {"\"rod\"", "\"=1+1\"", 14, "start with"},
                   {"end = 0.5", "end = 0", 18, "positive"}});
}

TEST_F(BadInput, Physics) {
  char const* const circle = "shape = \"circle\"\nradius = 0.5";
  expect_refusals(
      {{"\"outflow\"", "\"wall\"", 11, "\"outflow\""},
       {"\"outflow\"", "\"periodic\"", 12, "x = \"periodic\""},
       {"radius = 0.5", "radius = 2.1", 11, "block it fully"},
       {circle, "shape = 'box'\nsize = [1, 4]\nposition = [4, 0]", 11, "block it fully"},
       {circle, "shape = 'sdf'\ndistance = 'hypot(x - t, y) - 0.5'", 16, "position"},
       {circle, "shape = 'sdf'\ndistance = 'sqrt(x) - 1'", 16, "not a number"},
       {"[1, 0]", "[\"sqrt(y)\", 0]", 11, "not finite"},
       {"[time]", "position = ['if(t < 0.2, 0, 1)', 0]\n[time]", 13, "jumps at t = 0.2"},
       {"\"outflow\"", "{ type = 'inflow', velocity = [0.9, 0] }", 10, "balance"},
       {"[time]", "position = ['log(t)', 0]\n[time]", 17, "t = 0"},
       {"[time]", "[[line]]\nname = 'a'\nfrom = [0, 0]\nto = [5, 0]\n[time]", 20, "outside"}});
}

TEST_F(BadInput, Shapes) {
  char const* const circle = "shape = \"circle\"\nradius = 0.5";
  expect_refusals(
      {{circle, "shape = 'sdf'\ndistance = 'hypot(x - t, y) - 0.5'", 16, "map"},
       {circle, "shape = 'naca'\ndigits = '23012'", 16, "four digits"},
       {circle, "shape = 'mesh'\nfile = 'a.stl'", 15, "\"polygon\""},
       {circle, "shape = 'polygon'\npoints = [[0, 0], [1, 1], [1, 0], [0, 1]]", 16,
        "crosses itself"},
       {circle, "shape = 'polygon'\nfile = 'none.dat'", 16, "none.dat: No such file"},
       {circle, "shape = 'union'\nparts = []", 16, "one or more"},
       {circle, "shape = 'union'\nparts = [\n{ shape = 'box', radius = 1 }]", 17, "unknown key"},
       {"[time]", "map = ['x', 'sqrt(y)']\n[time]", 17, "not a number"}});
}

TEST_F(BadInput, Dynamics) {
  expect_refusals(
      {{"[time]", "dynamics = { free = ['y'] }\n[time]", 17, "density = 2, or mass"},
       {"[time]", "dynamics = { free = ['z'], mass = 1 }\n[time]", 17, "\"rz\""},
       {"[time]", "dynamics = { free = ['y'], mass = 1, density = 1 }\n[time]", 17, "not both"},
       {"[time]", "dynamics = { free = ['y'], mass = 1, stiffness.x = 1 }\n[time]", 17, "not free"},
       {"[time]", "position = [0, 't']\ndynamics = { free = ['y'], mass = 1 }\n[time]", 18,
        "prescribed"},
       {"[time]", "position = [9, 0]\ndynamics = { free = ['y'], mass = 1 }\n[time]", 18,
        "no cell"}});
}

TEST_F(BadInput, ScalarsAndOutputs) {
  expect_refusals(
      {{"[time]", "[[probe]]\nname = 'a'\nat = [5, 0]\n[time]", 19, "outside"},
       {"[time]", "[[slice]]\nname = 'a'\nnormal = 'y'\nat = 3\n[time]", 20, "outside"},
       {"[time]", "[[scalar]]\nname = 'T'\ndiffusivity = -1\n[time]", 19, "zero or positive"},
       {"[time]", "[[scalar]]\nname = 'p'\ndiffusivity = 1\n[time]", 18, "taken"},
       {"[time]", "[[scalar]]\nname = 'T'\ndiffusivity = 1\nboundary.zmin = 1\n[time]", 20,
        "unknown key"},
       {"[time]", "[[scalar]]\nname = 'T'\ndiffusivity = 1\nbodies.rot = 1\n[time]", 20,
        "nearest is 'rod'"},
       {"[time]", "[[scalar]]\nname = 'T'\ndiffusivity = 1\ninitial = 'log(x)'\n[time]", 20,
        "not finite"},
       {"[time]", "[turbulence]\nmodel = 'smagorinski'\n[time]", 18, "\"smagorinsky\""},
       {"[time]", "[output]\nfields = ['mean_velocity']\n[time]", 18, "[statistics]"}});
}

TEST_F(BadInput, AGridTooLargeForMemory) {
  expect_refusals({{"[48, 32]", "[480000000, 320000000]", 7, "times as wide", 4},
                   {"cells = [48, 32]", "spacing = 1e-6", 7, "GB", 4}});
  Outcome const checked = nuphar("check bad.toml --json");
  EXPECT_EQ(checked.status, 0);
  EXPECT_TRUE(contains(nlohmann::json::parse(checked.out)["warnings"].dump(), "GB"));
}

TEST_F(BadInput, CommandLines) {
  std::pair<char const*, char const*> const cases[]{
      {"run cylindre", "cylinder"},
      {"run missing.toml", "No such file"},
      {"run .", "directory"},
      {"run cylinder --set Re", "KEY=VALUE"},
      {"run cylinder --set parameters.re=1", "'Re'"},
      {"run cylinder --set body.rod.radius=1", "'cylinder'"},
      {"check cylinder --set fluid.density=-1", "--set fluid.density=-1"},
      {"check cylinder --set fluids.density=1", "--set fluids.density=1"},
      {"run cylinder --resume --overwrite", "excludes"},
      {"run cylinder --fast", "--fast"},
      {"run cylinder --steps -1", "--steps"},
      {"bench tgv", "NAME:P"},
      {"bench cube:3", "sphere"},
      {"bench --whole channel:1 cylinder:3", "no whole run 'cylinder'"},
      {"", "Usage"}};
  for (auto const& [arguments, part] : cases) {
    Outcome const outcome = nuphar(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_TRUE(contains(outcome.err, part));
    EXPECT_FALSE(exists("out"));
  }
}

TEST_F(BadInput, ARunThatBlowsUpExitsWith3) {
  write("case.toml", small_case);
  for (std::string const setting : {"time.step=0.3", "time.step=0.08"}) {
    Outcome const outcome = nuphar("run case.toml --overwrite --set time.end=30 --set " + setting);
    EXPECT_EQ(outcome.status, 3) << setting;
    EXPECT_TRUE(contains(outcome.err, "in step"));
    EXPECT_EQ(nlohmann::json::parse(read("out/case/summary.json"))["status"], "failed");
  }
}

TEST_F(BadInput, AFolderThatCannotBeWrittenExitsWith4) {
  write("case.toml", small_case);
  Outcome const outcome = nuphar("run case.toml --out case.toml/results");
  EXPECT_EQ(outcome.status, 4);
  EXPECT_TRUE(contains(outcome.err, "case.toml/results"));
}

}  // namespace
}  // namespace nuphar::detail
