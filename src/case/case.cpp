#include "case/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "case/body.hpp"
#include "case/bundled.hpp"
#include "case/domain.hpp"
#include "case/limits.hpp"
#include "case/models.hpp"
#include "case/output.hpp"
#include "case/refine.hpp"
#include "nuphar/io/file.hpp"
#include "nuphar/stencil/limiters.hpp"

namespace nuphar::detail {
namespace {

void read_fluid(Entry const& fluid, Setup& setup) {
  fluid.allow({"viscosity", "density", "acceleration", "gravity"});
  if (auto const gravity = fluid.find("gravity")) setup.gravity = gravity->vector(setup.dimensions);
  setup.viscosity = fluid.at("viscosity", "viscosity = 0.01").not_negative();
  if (auto const density = fluid.find("density")) setup.density = density->positive();
  if (auto const acceleration = fluid.find("acceleration")) {
    setup.acceleration = acceleration->formulas(setup.dimensions, {setup.dimensions, true});
  }
}

void read_initial(std::optional<Entry> const& initial, Setup& setup) {
  if (initial) {
    initial->allow({"velocity", "noise", "seed", "from"});
    if (auto const noise = initial->find("noise")) setup.noise = noise->not_negative();
    if (auto const seed = initial->find("seed"))
      setup.seed = seed->count(0, std::numeric_limits<int>::max());
  }
  if (auto const velocity = initial ? initial->find("velocity") : std::nullopt) {
    setup.initial_velocity = velocity->formulas(setup.dimensions, {setup.dimensions});
  } else if (std::ranges::count_if(setup.sides, &SideKind::is_inflow, &Side::kind) == 1) {
    Side const& inflow = *std::ranges::find_if(setup.sides, &SideKind::is_inflow, &Side::kind);
    double const place = setup.grid.corner(inflow.high * setup.grid.size)[inflow.axis];
    for (int j = 0; j < 3; ++j) {
      setup.initial_velocity[j] =
          inflow.velocity[j].with(static_cast<Op>(inflow.axis), place).with(Op::t, 0).frozen();
    }
  }
}

void read_time(Entry const& table, Timing& time) {
  table.allow({"end", "cfl", "max_step", "step", "until", "tolerance"});
  time.end = table.at("end", "end = 10").positive();
  if (auto const cfl = table.find("cfl")) time.cfl = cfl->positive();
  if (auto const most = table.find("max_step")) time.max_step = most->positive();
  if (auto const step = table.find("step")) time.step = step->positive();
}

std::optional<Goal> read_goal(Entry const& time) {
  auto const until = time.find("until");
  auto const tolerance = time.find("tolerance");
  if (!until && tolerance)
    tolerance->fail(R"(this needs until = "steady" or until = "converged" beside it.)");
  if (!until) return {};
  auto const kind = static_cast<Goal::Kind>(until->choice(Goal::names));
  Goal const goal{kind, time.positive_or("tolerance", kind == Goal::Kind::steady ? 1e-4 : 0.01)};
  if (goal.tolerance >= 1) tolerance->fail("this is a share, so make it under 1: 0.01 is 1%.");
  return goal;
}

void read_numerics(Entry const& table, Setup& setup) {
  table.allow({"precision", "convection", "tolerance"});
  if (auto const precision = table.find("precision")) {
    setup.double_precision = precision->choice({"single", "double"}) == 1;
  }
  if (auto const scheme = table.find("convection")) {
    setup.convection = scheme->choice(ConvectionSchemes::names());
  }

  if (auto const tolerance = table.find("tolerance")) setup.tolerance = tolerance->positive();
}

std::optional<Vec3> read_direction(std::optional<Entry> const& entry, int dimensions) {
  if (!entry) return {};
  Vec3 direction = entry->vector(dimensions);
  double const largest = max<3>([&](auto j) { return abs(direction[j]); });
  if (largest == 0) entry->fail("this is a direction, so give a vector that is not zero.");
  direction = direction / largest;
  return direction / norm(direction);
}

void read_reference(Entry const& table, CaseFile& result) {
  table.allow({"length", "velocity", "area", "drag", "lift"});
  result.drag_direction = read_direction(table.find("drag"), result.setup.dimensions);
  result.lift_direction = read_direction(table.find("lift"), result.setup.dimensions);
  if (auto const length = table.find("length")) result.reference_length = length->positive();
  if (auto const area = table.find("area")) result.reference_area = area->positive();
  if (auto const speed = table.find("velocity"))
    result.setup.reference_velocity = speed->positive();
}

}  // namespace

Error CaseFile::placed(KeyError const& error) const {
  std::string key = error.key();
  auto const lacks = [&] { return document.root.closest(key).path != key; };
  // The file may have given the same thing by another key.
  if (lacks() && key == "domain.cells") key = "domain.spacing";
  if (lacks() && key.starts_with("boundary.")) key.erase(std::strlen("boundary.x"), 3);
  if (lacks() && key == "initial.velocity") key = "boundary";
  return {error.kind(), document.root.closest(key).about(error.what())};
}

CaseFile parse_case(std::string const& text, std::string const& source,
                    std::vector<std::string> const& overrides) {
  CaseFile result;
  result.name = std::filesystem::path(source).stem().string();
  // The name goes into the path of the output folder.
  if (result.name == "." || result.name == "..") result.name = "case";

  result.document = parse_document(text, source, overrides);
  Parameters parameters(result.document.root);
  Entry const root(result.document.root, parameters);
  root.allow({"title",      "parameters", "controls",   "domain",     "fluid",     "boundary",
              "initial",    "body",       "time",       "numerics",   "reference", "output",
              "line",       "scalar",     "turbulence", "statistics", "probe",     "slice",
              "isosurface", "tracer",     "refine"});
  require_limits(root);
  auto const title = root.find("title");
  result.title = title ? title->text() : result.name;

  Setup& setup = result.setup;
  setup.controls = parameters.controls();
  read_domain(root.at("domain", "[domain] with min, max and cells"), setup);
  read_fluid(root.at("fluid", "[fluid] with viscosity"), setup);
  if (auto const table = root.find("turbulence")) read_turbulence(*table, setup);
  read_boundary(root.find("boundary"), setup);
  for (Entry const& table : root.tables("refine"))
    setup.refines.push_back(read_refine(table, setup));
  read_initial(root.find("initial"), setup);
  Entry const time = root.at("time", "[time] with end");
  read_time(time, setup.time);
  result.goal = read_goal(time);
  if (auto const table = root.find("numerics")) read_numerics(*table, setup);
  if (auto const table = root.find("reference")) read_reference(*table, result);
  read_models(root, setup);
  read_outputs(root, result);
  // Meshes are slow to read, so they come after the keys that are quick to refuse.
  CaseInputs inputs(std::filesystem::path(source).parent_path());
  Names body_names;
  for (Entry const& table : root.tables("body")) read_body(table, inputs, body_names, setup);
  read_scalars_on_bodies(root, setup);
  result.meshes = inputs.mesh_notes();
  result.warnings = inputs.warnings();
  auto paths = inputs.full_paths();
  if (auto const initial = root.find("initial"); initial && initial->find("from")) {
    result.initial_from =
        absolute(std::filesystem::path(source).parent_path() / initial->find("from")->text());
    paths["initial.from"] = result.initial_from;
  }
  result.document.text = with_texts(result.document.text, paths);
  return result;
}

CaseFile load_case(std::string const& name, std::vector<std::string> const& overrides) {
  std::error_code ignored;
  bool const is_file =
      std::filesystem::exists(name, ignored) && !std::filesystem::is_directory(name, ignored);
  if (is_file || name.find_first_of("./") != std::string::npos) {
    return parse_case(read_text(name), name, overrides);
  }
  return parse_case(bundled_cases().text(name), name, overrides);
}

}  // namespace nuphar::detail
