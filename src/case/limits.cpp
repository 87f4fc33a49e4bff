#include "case/limits.hpp"

namespace nuphar::detail {
namespace {

constexpr std::pair<char const*, Limit> table_limits[]{
    {"body", body_limit},
    {"isosurface", {1000, "isosurfaces", "Use fewer, or write snapshots."}},
    {"port", {250, "ports", "Join small outlets, or close them."}},
    {"section", {1000, "sections", "Use fewer, or a [[slice]]."}},
    {"probe", {100'000, "probes", "Use fewer, or a [[slice]]."}},
    {"line", {10'000, "lines", "Use fewer, or a [[slice]]."}},
    {"slice", {1'000, "slices", "Use fewer, or snapshots."}},
    {"tracer", {1'000, "tables of tracers", "Use fewer, each with more tracers."}},
    {"refine", {1'000, "tables of refinement", "Use fewer, with larger boxes."}},
    {"scalar", {1'000, "scalars", "Share them among several runs."}}};
constexpr Limit part_limit{10'000, "parts in this body", "Use copies, or a mesh."};
constexpr Limit point_limit{10'000'000, "points on lines", "Use fewer; one a cell is enough."};

std::size_t parts_in(Node const& shape) {
  Node const* parts = shape.child("parts");
  if (parts == nullptr) return 0;
  std::size_t count = 0;
  for (Node const& part : parts->children) count += 1 + parts_in(part);
  return count;
}

}  // namespace

void require_limits(Entry const& root) {
  for (auto const& [key, limit] : table_limits) {
    auto const tables = root.tables(key);
    if (std::ssize(tables) > limit.most) limit.require(tables.size(), tables[limit.most].node());
  }
  for (Entry const& body : root.tables("body"))
    part_limit.require(parts_in(body.node()), body.node());
  std::size_t points = 0;
  for (Entry const& line : root.tables("line")) {
    if (auto const count = line.find("points"))
      point_limit.require(points += count->count(2, point_limit.most), count->node());
  }
}

}  // namespace nuphar::detail
