#include "overview.hpp"

#include <fmt/format.h>

#include "nuphar/flow/memory.hpp"
#include "nuphar/flow/step_limit.hpp"

namespace nuphar::detail {
namespace {

BodyOverview body_overview(Setup const& setup, Body const& body, BodySize const& size, int stream) {
  Vec3 const domain = setup.grid.extent();
  double width = infinity;
  double section = 1;
  for (int j = 0; j < setup.dimensions; ++j) {
    bool const formula = body.shape.is_free_form();
    double const edge = formula ? size.extent[j] : 2 * body.shape.half[j];
    // A formula's wall that lies flat along this axis, or runs right through, has no width there.
    bool const open =
        edge < 0.01 * setup.grid.spacing || edge > domain[j] - 1.5 * setup.grid.spacing;
    width = min(width, formula && open ? domain[j] : edge);
    if (j != stream) section *= domain[j];
  }
  return {body.name, size.volume, width / setup.grid.spacing, size.shadow[stream] / section};
}

std::string body_warning(Body const& body, BodyOverview const& overview, bool in_stream) {
  if (overview.volume == 0) {
    return "this body covers no cell at the start. Check its position and its size.";
  }
  if (overview.cells_across < 8) {
    return fmt::format(
        "this body is only {:.2g} cells across, so {}. Use finer cells.", overview.cells_across,
        overview.cells_across < 3 ? "fluid leaks through it" : "its forces are rough");
  }
  if (in_stream && !body.invert && overview.blockage > 0.2) {
    return fmt::format(
        "this body blocks {:.0f}% of the stream, which raises its drag. Widen the "
        "domain, unless it stands for a channel.",
        100 * overview.blockage);
  }
  return "";
}

}  // namespace

Overview overview_of(CaseFile const& from, Survey const& survey, double outgoing_speed) {
  Setup const& setup = from.setup;
  Scales const scales = infer_scales(from, survey);
  Overview result{scales, product<3>([&](auto j) { return 1.0 * setup.grid.size[j]; }),
                  scales.velocity * scales.length / setup.viscosity,
                  memory_needed(setup, survey.band_tiles)};
  auto const warn = [&](std::string const& key, std::string const& message) {
    if (!message.empty()) result.warnings.push_back(from.document.root.closest(key).about(message));
  };
  for (std::size_t n = 0; n < survey.bodies.size(); ++n) {
    Body const& body = setup.bodies[n];
    result.bodies.push_back(body_overview(setup, body, survey.bodies[n], scales.stream_axis));
    warn(fmt::format("body.{}", n), body_warning(body, result.bodies[n], survey.inflow_speed > 0));
  }
  double const limit = step_limit(setup, survey, max(outgoing_speed, survey.initial_speed), 1);
  if (setup.time.step > limit) {
    warn("time.step",
         fmt::format("this is over the stable limit of {:.3g}, so the run may blow up.", limit));
  }
  if (setup.time.cfl > 1) warn("time.cfl", "above 1, the run may blow up or be wrong.");
  return result;
}

std::string describe(CaseFile const& from, Overview const& overview) {
  Setup const& setup = from.setup;
  Scales const& scales = overview.scales;
  std::string text = fmt::format(
      "{}\n"
      "  grid       {} = {:.0f} cells of width {:g}, in {} precision\n"
      "  memory     {:.1f} MB\n"
      "  reference  length {:.4g}, velocity {:.4g}, area {:.4g}: Re = {:.6g}\n",
      from.title,
      fmt::join(setup.grid.size.values, setup.grid.size.values + setup.dimensions, " x "),
      overview.cells, setup.grid.spacing, setup.double_precision ? "double" : "single",
      overview.memory_bytes / 1e6, scales.length, scales.velocity, scales.area, overview.reynolds);
  for (BodyOverview const& body : overview.bodies) {
    text += fmt::format("  body       {}: volume {:.4g}, {:.3g} cells across, blockage {:.1f}%\n",
                        body.name, body.volume, body.cells_across, 100 * body.blockage);
  }
  return text;
}

void print_warnings(std::vector<std::string> const& warnings) {
  for (std::string const& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
}

}  // namespace nuphar::detail
