// Meshes, polygons and copies from files, through the program.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <regex>

#include "support/meshes.hpp"
#include "support/program.hpp"

namespace nuphar::detail {
namespace {

using Json = nlohmann::json;

constexpr double ball = 4 * pi / 3;

class MeshFiles : public Cli {
 protected:
  Outcome check(std::string const& name, std::string const& bytes, std::string const& keys = "") {
    write(name, bytes);
    write("case.toml",
          fmt::format(R"(domain = {{ min = [-2, -2, -2], max = [2, 2, 2], spacing = 0.1 }}
      fluid.viscosity = 0.1
      time.end = 1
      body = [{{ name = "a", shape = "mesh", file = "{}"{} }}])",
                      name, keys));
    return nuphar("check case.toml --json");
  }

  Json report(std::string const& name, std::string const& bytes, std::string const& keys = "") {
    Outcome const outcome = check(name, bytes, keys);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out);
  }

  static double volume(Json const& report) { return report["bodies"][0]["volume"]; }
};

SLOW_TEST_F(MeshFiles, LoadInEveryForm) {
  Mesh const mesh = box_mesh({-1, -0.5, 0}, {1, 1, 1});
  std::string const text = ascii_stl(mesh);
  auto const edited = [&](char const* part, char const* with) {
    return std::regex_replace(text, std::regex(part), with);
  };
  std::string capitals = text;
  std::ranges::transform(text, capitals.begin(), [](char c) { return std::toupper(c); });
  std::string wide = "\xFF\xFE";
  for (char const c : text) wide += {c, '\0'};
  for (std::string const& bytes :
       {binary_stl(mesh), binary_stl(mesh, "solid part") + '\n',
        binary_stl(mesh, std::string(80, ' ')), text, capitals, wide, "\xEF\xBB\xBF" + text,
        edited("\n", "\r\n"), edited("\n", "\r"), edited("\n", "\t"), edited("end", "end "),
        edited(" part", ""), edited("part", "vertex loop"), edited("\\.", ",")}) {
    Json const found = report("a b.STL", bytes);
    EXPECT_NEAR(volume(found), 3, 0.03) << bytes;
    EXPECT_EQ(found["meshes"][0]["triangles"], 12);
    EXPECT_EQ(found["meshes"][0]["min"], Json({-1, -0.5, 0}));
    EXPECT_EQ(found["warnings"], Json::array());
  }
  EXPECT_TRUE(
      contains(report("a.stl", edited("endsolid part", ""))["warnings"].dump(), "endsolid"));
  EXPECT_NEAR(volume(report("a.obj", obj(mesh), ", scale = 1.5")), 3 * 3.375, 0.1);
}

TEST_F(MeshFiles, AnObjMayHaveFacesOfAnyShape) {
  std::string text = "# an L\r\nmtllib l.mtl\r\no v\r\n";
  for (char const* z : {"0", "1"}) {
    for (char const* xy : {"1 0", "0 0", "0 1", "-1 1", "-1 -1", "1 -1"})
      text += fmt::format("v {} {} 1 0 0\r\nvn 0 0 1\r\n", xy, z);
  }
  text +=
      "f 1/1/1 2/1/1 3/1/1 \\\r\n 4/1/1 5/1/1 6/1/1\r\nf -6//1 -5//1 -4//1 -3//1 -2//1 -1//1 # "
      "top\r\n";
  for (int n = 1; n <= 6; ++n)
    text += fmt::format("f {} {} {} {}\r\n", n, n % 6 + 1, n % 6 + 7, n + 6);
  Json const found = report("l.OBJ", text);
  EXPECT_NEAR(volume(found), 3, 0.03);
  EXPECT_EQ(found["meshes"][0]["open_edges"], 0);
}

SLOW_TEST_F(MeshFiles, KeepTheirVolumeWhenTheyAreFaulty) {
  Mesh const sphere = ball_mesh(1, 12);
  Mesh holed = sphere;
  holed.triangles.erase(holed.triangles.begin() + 250, holed.triangles.begin() + 256);
  struct Case {
    Mesh mesh;
    double volume;
    char const* key;
    int count;
  };
  for (auto const& [mesh, wanted, key, count] :
       {Case{flipped(sphere), ball, "flipped", 528}, Case{flipped(sphere, 3), ball, "flipped", 176},
        Case{holed, ball, "open_edges", 8}, Case{sphere + sphere, ball, "dropped", 528},
        Case{ball_mesh(1, 12, {-0.5, 0, 0}) + flipped(ball_mesh(1, 12, {0.5, 0, 0})), 9 * pi / 4,
             "shells", 2},
        Case{sphere + flipped(ball_mesh(0.5, 12)), ball * 7 / 8, "flipped", 0},
        Case{box_mesh({-1, 0, 0}, {0, 1, 1}) + box_mesh({0, 0, 0}, {1, 1, 1}), 2, "open_edges",
             0}}) {
    Json const found = report("a.stl", binary_stl(mesh));
    EXPECT_NEAR(volume(found) / wanted, 1, 0.02) << key << count;
    EXPECT_EQ(found["meshes"][0][key], count) << key;
  }
}

SLOW_TEST_F(MeshFiles, KeepTheirFinsAndMayBeShells) {
  Json const finned = report(
      "a.stl", binary_stl(ball_mesh(0.5, 12) + box_mesh({0, -0.01, -0.5}, {1.5, 0.01, 0.5})));
  // The fin has an area of 1.11 outside the ball, and grows to two cells.
  EXPECT_NEAR(finned["bodies"][0]["thickening"], 1.11 * 0.2, 0.08);
  EXPECT_TRUE(contains(finned["warnings"].dump(), "thickened to 2 cells"));
  EXPECT_NEAR(volume(report("a.stl", binary_stl(ball_mesh(1, 24)), ", thickness = 0.5")) /
                  (ball * (pow(1.25, 3) - pow(0.75, 3))),
              1, 0.02);
}

TEST_F(MeshFiles, BadOnesAreRefusedWithTheCause) {
  Mesh const mesh = ball_mesh(1, 6);
  Mesh odd = mesh;
  odd.vertices[20][1] = NAN;
  std::string const binary = binary_stl(mesh, "solid");
  std::string const text = ascii_stl(mesh);
  std::string continued = "v";
  for (int n = 0; n < 1'000'000; ++n) continued += " \\\n";
  std::string face = "f";
  for (int n = 0; n <= 10'000; ++n) face += " 1";
  std::tuple<char const*, std::string, char const*> const cases[]{
      {"a.stl", "", "empty"},
      {"a.stl", binary_stl({}), "no triangles"},
      {"a.stl", "solid\nendsolid\n", "no triangles"},
      {"a.stl", "<html>Not found</html>", "no triangles"},
      {"a.stl", binary.substr(0, 40), "truncated"},
      {"a.stl", binary.substr(0, 1000), "claims 120 triangles, and it holds only 18"},
      {"a.stl", binary.substr(0, 80) + "\xFF\xFF\xFF\xFF" + binary.substr(84),
       "limit is 100000000"},
      {"a.stl", text.substr(0, 1000), "truncated"},
      {"a.stl", text.substr(0, text.find("endfacet", 1000) + 9), "truncated"},
      {"a.stl", binary_stl(odd), "not finite"},
      {"a.stl", ascii_stl(odd), "not a finite"},
      {"a.obj", obj(odd), "line 21"},
      {"a.obj", obj(mesh) + "f 1 2 999\n", "'999'"},
      {"a.obj", obj(mesh) + "f 1 2", "truncated"},
      {"a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "area"},
      {"a.obj", "v 0 0 0\nv 1e-170 0 0\nv 0 1e-170 0\nf 1 2 3\n", "area"},
      {"a.obj", continued, "truncated"},
      {"a.obj", obj(mesh) + face, "more corners than the limit"},
      {"a.stl", binary_stl(ball_mesh(1000, 6)), "scale"},
      {"a.stl", binary_stl(ball_mesh(0.001, 6)), "scale"}};
  for (auto const& [name, bytes, cause] : cases) {
    Outcome const outcome = check(name, bytes);
    EXPECT_EQ(outcome.status, 2) << cause;
    for (char const* part : {"case.toml, line 4", name, cause})
      EXPECT_TRUE(contains(outcome.err, part));
  }
}

TEST_F(MeshFiles, OneOverTheLimitIsRefusedUnread) {
  check("a.stl", std::string(80, ' ') + "\x01\xE1\xF5\x05");
  std::filesystem::resize_file(path("a.stl"), 84 + 50 * std::uintmax_t{100'000'001});
  Outcome const outcome = nuphar("check case.toml");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(contains(outcome.err, "more triangles than the limit"));
}

using TableFiles = Cli;

SLOW_TEST_F(TableFiles, AreFoundBesideTheCaseAndFromItsCopy) {
  write("in/wedge.csv", "\xEF\xBB\xBFx;y\r\n0;0\r\n0,8;-0,3\r\n0,8;0,3\r\n");
  write("in/places.csv", "\xEF\xBB\xBFScale,x,y\r\n1,0,-1\r\n1.5,0,1\r\n");
  write("in/case.toml", replaced(small_case, "shape = \"circle\"\nradius = 0.5",
                                 "shape = 'polygon'\nfile = 'wedge.csv'\ncopies = 'places.csv'"));
  Json const bodies = Json::parse(nuphar("check in/case.toml --json").out)["bodies"];
  EXPECT_EQ(bodies[1]["name"], "rod1");
  EXPECT_NEAR(bodies[1]["volume"], 0.24 * 2.25, 0.02);
  ASSERT_EQ(nuphar("run in/case.toml --out first").status, 0);
  ASSERT_EQ(nuphar("run first/case.toml --out second").status, 0);
  EXPECT_EQ(read("first/history.csv"), read("second/history.csv"));
  EXPECT_EQ(read_csv("first/history.csv")["rod1.y"].back(), 1);
}

TEST_F(TableFiles, BadOnesAreRefusedWithTheCause) {
  std::string const circle = "shape = \"circle\"\nradius = 0.5";
  std::tuple<std::string, char const*, char const*> const cases[]{
      {"shape = 'polygon'\nfile = 'a.csv'", "0,0\n1,1\n1,0\n0,1\n",
       "a.csv: the outline crosses itself"},
      {circle + "\ncopies = 'a.csv'", "x,y,radius\n0,0,1\n", "a.csv: give it the columns x, y"},
      {circle + "\ncopies = 'a.csv'", "0,0,1\n1,0,0\n", "a.csv, line 2: the scale"},
      {circle + "\ncopies = 'bundled:a.csv'", "", "packed-bed.csv"}};
  for (auto const& [keys, text, cause] : cases) {
    write("a.csv", text);
    write("case.toml", replaced(small_case, circle, keys));
    Outcome const outcome = nuphar("check case.toml");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(contains(outcome.err, cause));
  }
}

}  // namespace
}  // namespace nuphar::detail
