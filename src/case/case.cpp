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
#include "case/ports.hpp"
#include "case/refine.hpp"
#include "case/tables.hpp"
#include "nuphar/io/file.hpp"
#include "nuphar/stencil/limiters.hpp"

namespace nuphar::detail {
namespace {

void read_fluid(Entry const& fluid, Setup& setup) {
  fluid.allow({"viscosity", "density", "acceleration", "gravity"});
  if (auto const gravity = fluid.find("gravity")) setup.gravity = gravity->vector(setup.dimensions);
  if (auto const density = fluid.find("density")) setup.density = density->positive();
  if (auto const acceleration = fluid.find("acceleration")) {
    setup.acceleration = acceleration->formulas(setup.dimensions, {setup.dimensions, true});
  }
}

/// Reads a number, or a law. The scalars must be known, since it may depend on them.
void read_viscosity(Entry const& entry, Setup& setup) {
  Formula const law = entry.formula({setup.dimensions, true, true});
  if (!law.mentions(Op::state) && !law.uses_place() && !law.mentions(Op::t)) {
    setup.viscosity = entry.not_negative();
    return;
  }
  constexpr auto most = static_cast<double>(std::size(FluidState{}.values) - 1);
  for (Instruction const& instruction : law.code()) {
    if (instruction.op == Op::state && instruction.constant > most)
      entry.fail(fmt::format("this may use only the first {} scalars. Reorder them.", most));
  }
  setup.viscosity_law = law;
  setup.has_own_viscosity = true;
  setup.viscosity = setup.viscosity_at(0);
  if (!(setup.viscosity > 0 && setup.viscosity < infinity)) {
    entry.fail(
        fmt::format("this is {:g} in fluid at rest, and must be positive and finite. Bound it with "
                    "max or clamp, as in max(strain_rate, 1e-3).",
                    setup.viscosity));
  }
  // The uniform part is the least that the law is likely to give.
  for (int power = -6; power <= 6; ++power) {
    if (double const value = setup.viscosity_at(pow(10.0, power)); value > 0)
      setup.viscosity = min(setup.viscosity, value);
  }
}

void choose_diffusion(std::optional<Entry> const& numerics, Setup& setup) {
  auto const entry = numerics ? numerics->find("diffusion") : std::nullopt;
  std::string const bar = setup.bar_to_implicit_diffusion();
  if (!entry && setup.seeks_steady && bar.empty()) setup.diffusion = Diffusion::either;
  if (!entry || entry->choice({"explicit", "implicit"}) == 0) return;
  if (!bar.empty()) entry->fail(bar + ". Remove this key.");
  setup.diffusion = Diffusion::implicitly;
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
    double const place = inflow.place(setup.grid);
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
  table.allow({"precision", "convection", "diffusion", "tolerance"});
  if (auto const precision = table.find("precision")) {
    setup.double_precision = precision->choice({"single", "double"}) == 1;
  }
  if (auto const scheme = table.find("convection")) {
    setup.convection = scheme->choice(ConvectionSchemes::names());
  }

  if (auto const tolerance = table.find("tolerance")) setup.tolerance = tolerance->positive();
}

void read_reference(Entry const& table, CaseFile& result) {
  table.allow({"length", "velocity", "area", "drag", "lift"});
  if (auto const drag = table.find("drag"))
    result.drag_direction = drag->direction(result.setup.dimensions);
  if (auto const lift = table.find("lift"))
    result.lift_direction = lift->direction(result.setup.dimensions);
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
  CaseInputs inputs(std::filesystem::path(source).parent_path(),
                    result.document.root.child("port") != nullptr);
  Parameters parameters(result.document.root,
                        [&](Entry const& table) { return read_curve(table, inputs); });
  Entry const root(result.document.root, parameters);
  root.allow({"title",      "parameters", "controls",   "domain",     "fluid",     "boundary",
              "initial",    "body",       "time",       "numerics",   "reference", "output",
              "line",       "scalar",     "turbulence", "statistics", "probe",     "slice",
              "isosurface", "tracer",     "refine",     "tables",     "port",      "section"});
  require_limits(root);
  auto const title = root.find("title");
  result.title = title ? title->text() : result.name;

  Setup& setup = result.setup;
  setup.controls = parameters.controls();
  setup.curves = parameters.curves();
  read_domain(root.at("domain", "[domain] with min, max and cells"), setup);
  Entry const fluid = root.at("fluid", "[fluid] with viscosity");
  read_fluid(fluid, setup);
  if (auto const table = root.find("turbulence")) read_turbulence(*table, setup);
  read_boundary(root.find("boundary"), setup);
  for (Entry const& table : root.tables("refine"))
    setup.refines.push_back(read_refine(table, setup));
  read_initial(root.find("initial"), setup);
  Entry const time = root.at("time", "[time] with end");
  read_time(time, setup.time);
  result.goal = read_goal(time);
  setup.seeks_steady = result.goal && result.goal->kind == Goal::Kind::steady;
  if (auto const table = root.find("numerics")) read_numerics(*table, setup);
  if (auto const table = root.find("reference")) read_reference(*table, result);
  read_models(root, setup);
  read_viscosity(fluid.at("viscosity", "viscosity = 0.01"), setup);
  require_wall_model_fits(root, setup);
  read_outputs(root, result);
  // Meshes are slow to read, so they come after the keys that are quick to refuse.
  Names body_names;
  for (Entry const& table : root.tables("body")) read_body(table, inputs, body_names, setup);
  read_scalars_on_bodies(root, setup);
  result.meshes = inputs.mesh_notes();
  Names passage_names;
  for (Section const& section : setup.sections) passage_names.insert(section.name);
  for (Entry const& table : root.tables("port"))
    setup.ports.push_back(read_port(table, setup, result.meshes, passage_names));
  choose_diffusion(root.find("numerics"), setup);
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
