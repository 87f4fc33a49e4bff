#include <nlohmann/json.hpp>
#include <regex>

#include "case/bundled.hpp"
#include "nuphar/core/math.hpp"
#include "support/program.hpp"

namespace nuphar::detail {
namespace {

using Json = nlohmann::json;

SLOW_TEST_F(Cli, TheCylinderShedsVorticesSteadily) {
  Outcome const outcome = nuphar("run cylinder");
  ASSERT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(contains(outcome.out, "Strouhal"));
  Json const summary = Json::parse(read("out/cylinder/summary.json"));
  Json const& body = summary["bodies"]["cylinder"];
  EXPECT_EQ(summary["status"], "finished");
  EXPECT_EQ(summary["time"], 100);
  // In a box as wide, WaterLily's momentum balance gives St 0.183 and an rms Cl of 0.255. Its Cd of
  // 1.486 rises by 3% with the inflow held, and by 1% more at these few cells.
  EXPECT_NEAR(body["strouhal"], 0.183, 0.005);
  EXPECT_NEAR(body["cl_rms"], 0.255, 0.04);
  EXPECT_NEAR(body["cd_mean"], 1.545, 0.03);
  Table history = read_csv("out/cylinder/history.csv");
  std::map<int, double> peaks;
  for (std::size_t n = 0; n < history["time"].size(); ++n) {
    double& peak = peaks[static_cast<int>(history["time"][n] / 10)];
    peak = max(peak, history["cylinder.fy"][n]);
  }
  EXPECT_NEAR(peaks[5] / peaks[9], 1, 0.01);
}

SLOW_TEST_F(Cli, EveryBundledCaseIsListedPrintedAndRuns) {
  for (auto const& [name, text] : bundled_cases().texts) {
    EXPECT_TRUE(contains(nuphar("cases").out, name));
    EXPECT_EQ(nuphar("cases " + name).out, text);
    Outcome const outcome = nuphar("run --quiet --steps 2 " + name);
    EXPECT_EQ(outcome.status, 0) << name;
    // A sharp trailing edge is too thin for any grid, and so is a building's boundary layer.
    std::regex const expected(name == "building" ? ".*boundary layer.*\n" : ".*too thin.*\n");
    EXPECT_EQ(outcome.out + std::regex_replace(outcome.err, expected, ""), "") << name;
    Json const summary = Json::parse(read("out/" + name + "/summary.json"));
    EXPECT_EQ(summary["status"], "stopped");
    EXPECT_EQ(summary["steps"], 2);
    double const predicted = Json::parse(nuphar("check --json " + name).out)["memory_bytes"];
    double const used = summary["bytes_per_cell"].get<double>() * summary["cells"].get<double>();
    // The way to a steady state has room for implicit steps, which it may never take.
    EXPECT_GT(predicted / used, 0.9) << name;
    EXPECT_LT(predicted / used, contains(std::string(text), "\"steady\"") ? 1.3 : 1.1) << name;
  }
}

TEST_F(Cli, HistoryHasItsColumnsAndRows) {
  write("case.toml", small_case);
  ASSERT_EQ(nuphar("run case.toml --out a --set time.step=0.025 --set output.history_every=8 "
                   "--set 'body.rod.position=[\"0.1*t\", 0]'")
                .status,
            0);
  EXPECT_TRUE(read("a/history.csv")
                  .starts_with("step,time,dt,kinetic_energy,dissipation,mean_u,mean_v,max_"
                               "divergence,pressure_cycles,rod.fx,"
                               "rod.fy,rod.mz,rod.fx_pressure,rod.fy_pressure,rod.mz_pressure,rod."
                               "x,rod.y,rod.rz\n"));
  Table history = read_csv("a/history.csv");
  EXPECT_EQ(history["step"], (std::vector<double>{0, 8, 16, 20}));
  EXPECT_EQ(history["rod.x"].back(), 0.05);
}

TEST_F(Cli, LinesHoldTheFinalState) {
  write("case.toml",
        small_case + "[[line]]\nname = 'in é'\nfrom = [-2, -2]\nto = [-2, 2]\npoints = 5");
  ASSERT_EQ(nuphar("run case.toml --out a --set 'boundary.xmin.velocity=[\"1 + t\", 0]'").status,
            0);
  Table line = read_csv("a/lines/in é.csv");
  EXPECT_EQ(line["y"], (std::vector<double>{-2, -1, 0, 1, 2}));
  EXPECT_EQ(line["u"], std::vector<double>(5, 1.5));
  EXPECT_GT(line["p"][2], 6);
}

SLOW_TEST_F(Cli, TheCaseAsRunRepeatsTheRunOnAnyThreadCount) {
  ASSERT_EQ(nuphar("run cylinder --out a --set parameters.Re=1/0.03 --set time.end=0.2 --set "
                   "'domain.cells=[180,80]' --set body.cylinder.radius=0.6 --set 'title=a \"b\"'",
                   "OMP_NUM_THREADS=1 {}")
                .status,
            0);
  ASSERT_EQ(nuphar("run a/case.toml --out b", "OMP_NUM_THREADS=3 {}").status, 0);
  EXPECT_EQ(Json::parse(read("b/summary.json"))["cells"], 180 * 80);
  EXPECT_EQ(read("a/history.csv"), read("b/history.csv"));
}

TEST_F(Cli, ResultsAreReplacedOnlyOnRequest) {
  write("case.toml", small_case);
  ASSERT_EQ(nuphar("run case.toml --out . --set output.every=0.1").status, 2);
  ASSERT_EQ(nuphar("run case.toml --out a --set output.every=0.1").status, 0);
  write("a/notes.txt", "mine");
  Outcome const refused = nuphar("run case.toml --out a");
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(contains(refused.err, "--overwrite"));
  EXPECT_EQ(nuphar("run case.toml --out a --overwrite --set boundary.xmax=wall").status, 2);
  EXPECT_TRUE(exists("a/fields/000005.vti"));
  EXPECT_EQ(nuphar("run case.toml --out a --overwrite").status, 0);
  EXPECT_FALSE(exists("a/fields/000005.vti"));
  EXPECT_EQ(read("a/notes.txt"), "mine");
  EXPECT_EQ(read("case.toml"), small_case);
}

TEST_F(Cli, AFileAsPeopleSaveItGivesTheSameResult) {
  std::string windows;
  std::string wide = "\xFF\xFE";
  for (char const c : small_case) windows += c == '\n' ? "\r\n" : std::string(1, c);
  for (char const c : windows) wide += {c, '\0'};
  write("case.toml", small_case);
  ASSERT_EQ(nuphar("run case.toml --out a").status, 0);
  for (std::string const& text :
       {"\xEF\xBB\xBF" + windows, wide, "# caf\xE9\n" + small_case,
        replaced(replaced(small_case, "outflow", "Outflow"), "[48, 32]", "[48.0, '2^5',]")}) {
    write("my é.toml", text);
    ASSERT_EQ(nuphar("run 'my é.toml' --overwrite").status, 0);
    EXPECT_EQ(read("out/my é/history.csv"), read("a/history.csv"));
  }
}

TEST_F(Cli, NamesStayText) {
  write("case.toml", replaced(small_case, "\"rod\"", "'a,\"b\" <c>'"));
  ASSERT_EQ(nuphar("run case.toml --out a").status, 0);
  EXPECT_TRUE(contains(read("a/history.csv"), R"(,"a,""b"" <c>.fx",)"));
  EXPECT_TRUE(Json::parse(read("a/summary.json"))["bodies"].contains("a,\"b\" <c>"));
}

TEST_F(Cli, CheckReportsBodiesAndWritesNothing) {
  Json const report = Json::parse(nuphar("check cylinder --json --set parameters.n=5").out);
  EXPECT_EQ(report["cells"], 90 * 40);
  EXPECT_EQ(report["bodies"][0]["name"], "cylinder");
  EXPECT_NEAR(report["bodies"][0]["volume"], pi / 4, 0.03);
  EXPECT_NEAR(report["bodies"][0]["blockage"], 0.125, 0.005);
  EXPECT_TRUE(contains(report["warnings"][0], "5 cells across"));
  EXPECT_FALSE(exists("out"));
}

SLOW_TEST_F(Cli, BenchMeetsItsTolerance) {
  Json const rows = Json::parse(
      nuphar("bench tgv:4 sphere:2 cylinder:2 --steps 3 --warmup 2 --profile --json").out);
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[1]["cells"], 64 * 24 * 24);
  for (Json const& row : rows) {
    EXPECT_LT(row["rms_divergence"], 0.01 / std::sqrt(row["cells"].get<double>()));
    EXPECT_NEAR(row["step_ratio"], 1, 0.1);
    EXPECT_GT(row["profile"]["momentum"]["share"], 0);
    // One stage reads and writes three floats a cell, and the other reads three more.
    EXPECT_NEAR(row["profile"]["momentum"]["bytes_per_cell_step"], 60, 1e-9);
    EXPECT_GT(row["profile"]["momentum"]["of_copy_bandwidth"], 0);
  }
}

SLOW_TEST_F(Cli, BenchTimesTheStepsOfAWholeRun) {
  Json const rows = Json::parse(nuphar("bench --whole tgv:4 sphere:1 car:4 --json").out);
  ASSERT_EQ(rows.size(), 3);
  for (Json const& row : rows) EXPECT_GT(row["steps"], 20);
  write("case.toml", small_case);
  nuphar("run case.toml --out out");
  EXPECT_EQ(Json::parse(nuphar("bench --whole case.toml --json").out)[0]["steps"],
            Json::parse(read("out/summary.json"))["steps"]);
}

TEST_F(Cli, ProgressIsABarOnATerminalAndLinesInALog) {
  write("case.toml", small_case);
  std::string const log = nuphar("run case.toml").out;
  EXPECT_TRUE(contains(log, "left\n100%"));
  EXPECT_FALSE(contains(log, "\r"));
  Outcome const terminal =
      nuphar("run case.toml --overwrite", "script -qec \"{}\" /dev/null </dev/null");
  if (terminal.status == 127) GTEST_SKIP() << "needs the program `script`";
  EXPECT_TRUE(contains(terminal.out, "\r[########################] 100%"));
}

TEST_F(Cli, VersionTellsWhatIsBuiltIn) {
  Outcome const outcome = nuphar("--version");
  EXPECT_EQ(outcome.status, 0);
  for (char const* part : {"nuphar 0.", "back end", "Kokkos", "MPI", "HDF5", "VTK"}) {
    EXPECT_TRUE(contains(outcome.out, part));
  }
}

}  // namespace
}  // namespace nuphar::detail
