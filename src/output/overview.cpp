#include "output/overview.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "case/mesh.hpp"
#include "nuphar/flow/inflow_survey.hpp"
#include "nuphar/flow/memory.hpp"
#include "nuphar/flow/step_limit.hpp"
#include "nuphar/parallel/communicator.hpp"
#include "output/internal_flow.hpp"
#include "output/lost_sources.hpp"

namespace nuphar::detail {
namespace {

BodyOverview body_overview(Setup const& setup, Body const& body, BodySize const& size, int stream) {
  Vec3 const domain = setup.grid.extent();
  double const h = setup.grid.spacing / (1 << size.level);
  double width = infinity;
  double section = 1;
  for (int j = 0; j < setup.dimensions; ++j) {
    bool const measured = !body.shape->is_simple();
    double const edge = measured ? size.extent[j] : body.scale * body.shape->own_box().extent()[j];
    // A measured wall that is a plane across this axis, or that runs through the whole domain along
    // it, says nothing about the body's width.
    bool const open = edge < 0.01 * h || edge > domain[j] - 1.5 * h;
    width = min(width, measured && open ? domain[j] : edge);
    if (j != stream) section *= domain[j];
  }
  return {body.name, size.volume, width / h, size.shadow[stream] / section, size.thickening};
}

std::string thickness_warning(Grid<3> const& grid, int dimensions, BodySize const& size) {
  if (size.thickening < pow(grid.spacing, dimensions) / 2) return "";
  return fmt::format(
      "parts of this body are too thin for the grid, down to {:.2f} cells. To hold back the flow "
      "they are thickened to {} cells ({:.3g}), which adds {:.3g} to its volume of {:.3g}. Finer "
      "cells need less.",
      floor(100 * size.thinnest / grid.spacing) / 100, thinnest_wall, thinnest_wall * grid.spacing,
      size.thickening, size.volume);
}

std::string body_warning(Setup const& setup, Body const& body, BodyOverview const& overview,
                         bool in_stream, bool conducts) {
  char const* const size = body.shape->mesh ? "scale" : "size";
  if (overview.volume + overview.thickening == 0) {
    return fmt::format("this body covers no cell at the start. Check its position and its {}.",
                       size);
  }
  if (overview.volume > 0.9999 * product<3>([&](auto j) {
                          return j < setup.dimensions ? setup.grid.extent()[j] : 1;
                        })) {
    return fmt::format("this body fills the whole domain. Check its {}.", size);
  }
  if (overview.cells_across < (conducts ? 3 : 8) && overview.thickening == 0) {
    return fmt::format(
        "this body is only {:.2g} cells across, so its forces are rough. Use finer cells.",
        overview.cells_across);
  }
  if (in_stream && !body.invert && overview.blockage > 0.2) {
    return fmt::format(
        "this body blocks {:.0f}% of the stream, which raises its drag. Widen the "
        "domain, unless it stands for a channel.",
        100 * overview.blockage);
  }
  return "";
}

/// Of the sides that are walls, only the first with each warning gets it.
std::vector<std::string> side_warnings(CaseFile const& from, Patches const& patches,
                                       BoundaryLayers const& layers) {
  std::vector<std::string> warnings;
  auto const warn = [&](std::string const& key, std::string const& message) {
    if (!message.empty()) warnings.emplace_back(from.placed({"boundary." + key, message}).what());
  };
  std::set<std::string> given;
  for (auto const& [name, layer] : layers.walls) {
    if (given.insert(layer.warning).second) warn(name, layer.warning);
  }
  for (Side const& side : from.setup.sides)
    warn(side.name() + ".turbulence.length", eddy_warning(from.setup, patches, side));
  return warnings;
}

/// Warns if the explicit limit on the step is over ten times shorter than an implicit one would be.
std::string diffusion_warning(Setup const& setup, Survey const& survey, Diagnostics start) {
  Timing const& time = setup.time;
  // Only the reference velocity can tell how fast buoyancy will drive the fluid.
  auto const is_buoyant = [](CarriedScalar const& scalar) { return scalar.expansion != 0; };
  if (!setup.reference_velocity && std::ranges::any_of(setup.scalars, is_buoyant)) return "";
  start.outgoing_speed = max(start.outgoing_speed, setup.reference_velocity.value_or(0));
  if (setup.diffusion != Diffusion::explicitly || time.step > 0 ||
      !setup.bar_to_implicit_diffusion().empty())
    return "";
  double const longer =
      std::min({implicit_step_limit(setup, survey, start, time.cfl), survey.longest_step,
                time.max_step, (time.end - time.start) / 50});
  double const ratio = longer / step_limit(setup, survey, start, time.cfl);
  if (ratio < 10) return "";
  return fmt::format(
      "explicit diffusion makes the steps about {:.0f} times shorter than the flow needs. Set "
      "numerics.diffusion = \"implicit\".",
      ratio);
}

std::string describe_mesh(MeshNote const& note, Grid<3> const& grid) {
  auto const& [key, file, report, closing, holds_fluid, open_ends] = note;
  std::string text = fmt::format(
      "  mesh       {}: {} triangles ({} dropped, {} turned over), {} shells, {} open edges,\n"
      "             bounds ({:.4g}) to ({:.4g})\n",
      file, report.triangles, report.dropped, report.flipped, report.shells, report.open_edges,
      fmt::join(report.box.low.values, ", "), fmt::join(report.box.high.values, ", "));
  if (closing.solid != no_side) {
    int const side = closing.solid ^ int { holds_fluid };
    text += fmt::format("             it is solid {} the sheet, towards {}\n",
                        side / 2 < 2 ? "behind" : (side == floor_side ? "below" : "above"),
                        solid_names[side]);
  }
  if (closing.ends > 0) {
    text += fmt::format(
        "             it runs on through the domain's sides at {} open end{}, with {} inside\n",
        closing.ends, closing.ends > 1 ? "s" : "", holds_fluid ? "fluid" : "solid");
  }
  for (OpenEnd const& in_cells : open_ends) {
    OpenEnd const end = in_cells.in(grid);
    // Adding zero takes the sign off a negative zero.
    auto const normal = vec<3>([&](auto j) { return std::round(1e6 * end.normal[j]) / 1e6 + 0.0; });
    text +=
        fmt::format("  open end   at = [{:.6g}], normal = [{}], radius = {:.6g}\n",
                    fmt::join(end.centre.values, ", "), fmt::join(normal.values, ", "), end.radius);
  }
  return text;
}

std::string describe_levels(Overview const& overview) {
  std::string text;
  for (std::size_t n = 1; n < overview.levels.size(); ++n) {
    auto const [spacing, cells, boxes] = overview.levels[n];
    text += fmt::format("  level {}    {:.0f} cells of width {:g}, in {} box{}\n", n, cells,
                        spacing, boxes, boxes > 1 ? "es" : "");
  }
  return text.empty() ? text : text + fmt::format("  in all     {:.0f} cells\n", overview.cells);
}

}  // namespace

Overview overview_of(CaseFile const& from, Survey const& survey, double outgoing_speed) {
  Setup const& setup = from.setup;
  if (from.goal && from.goal->kind == Goal::Kind::converged && setup.bodies.empty()) {
    throw from.placed(KeyError("time.until",
                               "this waits for the drag on bodies, and the case has none. Add a "
                               "[[body]], or choose \"steady\"."));
  }
  Scales const scales = infer_scales(from, survey);
  Patches const& patches = survey.refinement.first_patches();
  Overview result{scales, count_cells(patches), reynolds_of(from, survey, scales),
                  memory_needed(setup, survey), is_internal(setup, survey)};
  for (Patch const& patch : patches) {
    if (patch.level == std::ssize(result.levels)) result.levels.push_back({patch.grid.spacing});
    result.levels.back().cells += count_cells({patch});
    ++result.levels.back().boxes;
  }
  auto const warn = [&](std::string const& key, std::string const& message) {
    if (!message.empty()) result.warnings.push_back(from.document.root.closest(key).about(message));
  };
  result.warnings = from.warnings;
  for (MeshNote const& note : from.meshes) {
    if (note.closing.holes == 0) continue;
    warn(note.key,
         fmt::format(
             "{} has {} open edges, so its holes are closed over and its flat parts are "
             "thin sheets. If it is ground, set solid = \"zmin\", or name another side. "
             "If it is a pipe, its ends stay open only with a [[port]], or on the domain's sides.",
             note.file, note.closing.holes));
  }
  Setup typical = setup;
  typical.viscosity = typical_viscosity(setup, scales);
  result.layers = boundary_layers(typical, survey, scales);
  // Of the copies of a body, only the first with each kind of warning gets it.
  std::set<std::pair<std::string, int>> warned;
  for (std::size_t n = 0; n < survey.bodies.size(); ++n) {
    Body const& body = setup.bodies[n];
    result.bodies.push_back(body_overview(setup, body, survey.bodies[n], scales.stream_axis));
    bool const conducts = std::ranges::any_of(setup.scalars, [&](CarriedScalar const& scalar) {
      auto const own = scalar.heated_bodies.find(static_cast<int>(n));
      return own != scalar.heated_bodies.end() && own->second.conducts();
    });
    std::array const messages{
        body_warning(setup, body, result.bodies[n], survey.inflow_speed > 0 && !result.internal,
                     conducts),
        thickness_warning(lattice_of(setup.grid, setup.dimensions, survey.bodies[n].level),
                          setup.dimensions, survey.bodies[n]),
        result.layers.bodies[n].warning};
    for (int kind = 0; kind < std::ssize(messages); ++kind) {
      if (messages[kind].empty() || !warned.emplace(body.key, kind).second) continue;
      warn(body.key, fmt::format("\"{}\": {}", body.name, messages[kind]));
    }
  }
  std::ranges::copy(side_warnings(from, patches, result.layers),
                    std::back_inserter(result.warnings));
  if (!survey.bodies.empty()) {
    std::ranges::copy(lost_source_warnings(from), std::back_inserter(result.warnings));
  }
  Diagnostics const start{.outgoing_speed = max(outgoing_speed, survey.initial_speed)};
  warn("fluid.viscosity", diffusion_warning(setup, survey, start));
  double const limit =
      (setup.diffusion == Diffusion::implicitly ? implicit_step_limit : step_limit)(setup, survey,
                                                                                    start, 1, 0);
  if (setup.time.step > limit) {
    warn("time.step",
         fmt::format("this is over the stable limit of {:.3g}, so the run may blow up.", limit));
  }
  if (from.vtkhdf && setup.dimensions == 2 && !setup.refines.empty()) {
    warn("output.format",
         "in this format, ParaView does not hide the coarse cells of a refined 2D run behind the "
         "fine ones. Use \"vti\" for ParaView.");
  }
  if (setup.time.cfl > 1) warn("time.cfl", "above 1, the run may blow up or be wrong.");
  return result;
}

std::string describe(CaseFile const& from, Overview const& overview) {
  Setup const& setup = from.setup;
  Scales const& scales = overview.scales;
  std::string text = fmt::format(
      "{}\n"
      "  grid       {} = {:.0f} cells of width {:g}, in {} precision\n{}"
      "  memory     {:.1f} MB\n"
      "  reference  length {:.4g}, velocity {:.4g}, area {:.4g}: {}\n",
      from.title,
      fmt::join(setup.grid.size.values, setup.grid.size.values + setup.dimensions, " x "),
      overview.levels[0].cells, setup.grid.spacing, setup.double_precision ? "double" : "single",
      describe_levels(overview), overview.memory_bytes / 1e6, scales.length, scales.velocity,
      scales.area,
      overview.internal && std::isnan(overview.reynolds)
          ? "the run will find the speed, and Re"
          : fmt::format("Re = {:.6g}{}", overview.reynolds,
                        overview.internal && !from.reference_length ? " on the inlet" : ""));
  for (MeshNote const& note : from.meshes) text += describe_mesh(note, setup.grid);
  text += list_bodies(overview.bodies.size(), [&](std::size_t n) {
    BodyOverview const& body = overview.bodies[n];
    return fmt::format("{}: volume {:.4g}, {:.3g} cells across, blockage {:.1f}%{}", body.name,
                       body.volume, body.cells_across, 100 * body.blockage,
                       overview.layers.bodies[n].describe());
  });
  for (auto const& [name, layer] : overview.layers.walls) {
    if (!std::isnan(layer.cells))
      text += fmt::format("  wall       {}{}\n", name, layer.describe());
  }
  return text;
}

std::string list_bodies(std::size_t count, std::function<std::string(std::size_t)> const& line) {
  constexpr std::size_t most = 8;
  std::string text;
  for (std::size_t n = 0; n < min(count, most); ++n)
    text += fmt::format("  body       {}\n", line(n));
  return count > most ? text + fmt::format("             and {} more\n", count - most) : text;
}

void print_warnings(std::vector<std::string> const& warnings) {
  if (!is_root()) return;
  for (std::string const& warning : warnings)
    fmt::print(stderr, "warning: {}{}\n", warnings_concern, warning);
}

}  // namespace nuphar::detail
