#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "case/bundled.hpp"
#include "case/mesh.hpp"
#include "cli/commands.hpp"
#include "nuphar/exec/device.hpp"
#include "nuphar/exec/runtime.hpp"
#include "nuphar/flow/memory.hpp"
#include "nuphar/parallel/communicator.hpp"
#include "output/history.hpp"
#include "output/overview.hpp"
#include "run/earlier_state.hpp"

namespace nuphar::detail {
namespace {

/// A survey takes time in proportion to the cells, so it is left out for a case that needs more
/// memory than this.
constexpr double most_bytes_to_survey = 1e12;

/// A case may be checked on one machine for a larger one, so a lack of memory is only a warning.
void warn_of_memory(CaseFile const& from, Survey const& survey, Overview& overview) {
  try {
    Runtime const runtime;
    auto const available = static_cast<double>(available_memory() * rank_count());
    if (auto const shortage = memory_shortage(from.setup, survey, available))
      overview.warnings.emplace_back(from.placed(*shortage).what());
  } catch (Error const& error) {
    overview.warnings.emplace_back(error.what());
  }
}

nlohmann::ordered_json whole(double number) {
  if (number > 9e18) return number;
  return static_cast<std::int64_t>(number);
}

std::string as_json(CaseFile const& from, Overview const& overview) {
  auto bodies = nlohmann::ordered_json::array();
  for (BodyOverview const& body : overview.bodies) {
    bodies.push_back({{"name", body.name},
                      {"volume", body.volume},
                      {"cells_across", body.cells_across},
                      {"blockage", body.blockage},
                      {"thickening", body.thickening}});
    overview.layers.bodies[bodies.size() - 1].add_to(bodies.back());
  }
  auto meshes = nlohmann::ordered_json::array();
  for (auto const& [key, file, report, closing, holds_fluid, open_ends] : from.meshes) {
    auto ends = nlohmann::ordered_json::array();
    for (OpenEnd const& in_cells : open_ends) {
      OpenEnd const end = in_cells.in(from.setup.grid);
      ends.push_back(
          {{"at", end.centre.values}, {"normal", end.normal.values}, {"radius", end.radius}});
    }
    meshes.push_back({{"file", file},
                      {"triangles", report.triangles},
                      {"dropped", report.dropped},
                      {"flipped", report.flipped},
                      {"shells", report.shells},
                      {"open_edges", report.open_edges},
                      {"open_ends", closing.ends},
                      {"ends", ends},
                      {"solid", solid_names[closing.solid]},
                      {"min", report.box.low.values},
                      {"max", report.box.high.values}});
  }
  auto levels = nlohmann::ordered_json::array();
  for (LevelOverview const& level : overview.levels)
    levels.push_back(
        {{"spacing", level.spacing}, {"cells", whole(level.cells)}, {"boxes", level.boxes}});
  nlohmann::ordered_json const report{{"cells", whole(overview.cells)},
                                      {"levels", levels},
                                      {"memory_bytes", whole(overview.memory_bytes)},
                                      {"reynolds", overview.reynolds},
                                      {"bodies", bodies},
                                      {"walls", overview.layers.walls_as_json()},
                                      {"meshes", meshes},
                                      {"warnings", overview.warnings}};
  return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace

void check(CaseOptions const& which, bool json) {
  CaseFile const from = load_case(which.name, which.overrides);
  try {
    Survey found{plan_refinement(from.setup)};
    bool const surveyed = memory_needed(from.setup, found) < most_bytes_to_survey;
    with_earlier_state(from);
    history_header(from);
    if (surveyed) found = survey(from.setup, found.refinement);
    Overview overview = overview_of(from, found);
    if (!surveyed)
      overview.warnings.emplace_back("bodies and inflows go unchecked on so large a grid.");
    warn_of_memory(from, found, overview);
    print_warnings(overview.warnings);
    if (is_root()) fmt::print("{}", json ? as_json(from, overview) : describe(from, overview));
  } catch (KeyError const& error) {
    throw from.placed(error);
  }
}

void cases(std::string const& name) {
  if (!name.empty()) return fmt::print("{}", bundled_cases().text(name));
  for (auto const& [key, text] : bundled_cases().texts) {
    fmt::print("{:<26}{}\n", key, parse_document(text, key, {}).root.closest("title").text);
  }
}

}  // namespace nuphar::detail
