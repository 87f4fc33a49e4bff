// The command `new`. The text below holds every choice of model, and tunnel.cpp lays out the grid.
#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/tunnel.hpp"
#include "nuphar/core/spelling.hpp"
#include "nuphar/core/words.hpp"
#include "nuphar/io/mesh_file.hpp"
#include "nuphar/parallel/communicator.hpp"
#include "output/overview.hpp"

namespace nuphar::detail {
namespace {

constexpr char const* tunnel_text =
    R"(# A wind tunnel along x, with z up, in metres, kilograms and seconds.
# The body measures {size} m, and its Reynolds number is {reynolds:.3g}.
title = {title}

[parameters]
U = {speed}  # the speed of the stream
T = "{travel:.3g}/U"  # the longest that the run may last

# The body blocks {blockage:.2f}% of the tunnel.
[domain]
min = {min}
max = {max}
spacing = {spacing:.15g}

# Each level halves the cells. The finest are {finest:.3g} m wide, and there are {cells:.0f} in all.
# The boxes are fixed, so change them if you move or turn the body.
{boxes}
[fluid]  # {fluid} at 20 degrees Celsius
density = {density}
viscosity = {viscosity}  # kinematic

# The other sides let the fluid slip.
[boundary]
xmin = {{ type = "inflow", velocity = ["U", 0, 0] }}
xmax = "outflow"
{ground}
[initial]
noise = "0.01*U"  # breaks the symmetry, so that the wake develops sooner

[[body]]
name = "{name}"
shape = "mesh"
file = {file}  # a relative path starts from this case's folder
scale = {scale}

# The models stand for the eddies and the boundary layers that are too small for the grid.
[turbulence]
model = "wale"
wall_model = true

# A turbulent flow needs no tighter solves for its pressure than these.
[numerics]
tolerance = 1e-4

[reference]
length = {length:.5g}
area = {area:.5g}  # the frontal area
drag = [1, 0, 0]
lift = [0, 0, 1]

# The run ends once the mean drag is known to within the tolerance, with 95% confidence.
[time]
until = "converged"
tolerance = 0.02
end = "T"

[statistics]
start = "{settling:.3g}/U"

[output]
fields = ["velocity", "pressure", "q_criterion", "distance", "mean_velocity", "mean_pressure"]
surfaces = true
)";

constexpr char const* ground_text =
    R"(zmin = "wall"  # for a road that moves: { type = "wall", velocity = ["U", 0, 0] }
)";

// The stream travels at most so many lengths of the body, or so many girths if that is more.
constexpr double most_lengths = 15;
constexpr double most_girths = 50;

/// The statistics start after this share of the longest run.
constexpr double settling_share = 0.25;

struct NamedFluid {
  char const* name;
  double density;
  double viscosity;
  double sound_speed;
};

constexpr std::array<NamedFluid, 2> named_fluids{
    {{"air", 1.204, 1.516e-5, 343}, {"water", 998.2, 1.004e-6, 1482}}};

NamedFluid fluid_named(std::string const& name) {
  for (NamedFluid const& fluid : named_fluids) {
    if (lower_case(name) == fluid.name) return fluid;
  }
  throw Error(Error::Kind::bad_input,
              fmt::format("--fluid: '{}' is neither air nor water. Take one of them, and change "
                          "[fluid] in the case.",
                          excerpt(name)));
}

std::string toml_string(std::string const& text) {
  std::string result = "\"";
  for (char const c : text) {
    if (c == '"' || c == '\\') result += '\\';
    bool const is_control = (c & 0xE0) == 0 || c == 0x7F;
    result += is_control ? fmt::format("\\u{:04X}", int{c}) : std::string(1, c);
  }
  return result + '"';
}

/// Writes a point of a tunnel without the rounding errors of its sums.
std::string toml_point(Vec3 const& x, Tunnel const& tunnel) {
  double const digits = pow(10.0, 6 - floor(std::log10(tunnel.finest_spacing)));
  // Adding zero takes the sign off a negative zero.
  Vec3 const shown = vec<3>([&](auto j) { return std::round(x[j] * digits) / digits + 0.0; });
  return fmt::format("[{:.15g}]", fmt::join(shown.values, ", "));
}

/// Names the body after its file, if that name is plain enough for `--set` and for scripts.
std::string body_name_for(std::filesystem::path const& file) {
  std::string name = file.filename().string();
  name.resize(min(name.find('.'), name.size()));
  auto const is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  bool const plain = std::ranges::all_of(
      name, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '-'; });
  return plain && is_letter(name[0]) && name.size() <= 40 ? name : "part";
}

/// Reads and measures the mesh, and warns if its size is unlikely.
Silhouette measured_mesh(NewOptions const& options) {
  if (!characters_of(options.file))
    refuse_file(options.file, 0, "a case can only name a file whose path is UTF-8. Rename it.");
  MeshFile const file = read_mesh(options.file, options.scale);
  if (!file.remark.empty()) print_warnings({options.file + ": " + file.remark});
  Silhouette const body = silhouette_of(file.mesh, options.ground ? 0 : -infinity);
  if (body.box.is_empty()) {
    refuse_file(
        options.file, 0,
        "all of it lies under the ground, which is z = 0. Raise it, or leave out --ground.");
  }
  double const size = std::ranges::max(body.box.extent().values);
  if (!(body.area > 1e-9 * square(size))) {
    refuse_file(options.file, 0,
                "it has no frontal area in a stream along x. Turn it, or give it a thickness.");
  }
  if (size > 100 && options.scale == 1) {
    print_warnings({fmt::format("{} is {:.4g} m long. If it is in millimetres, add --scale 0.001.",
                                options.file, size)});
  }
  return body;
}

}  // namespace

void new_case(NewOptions const& options) {
  NamedFluid const fluid = fluid_named(options.fluid);
  Silhouette const body = measured_mesh(options);
  Tunnel const tunnel = plan_tunnel(body, options.ground, options.cells);
  if (options.speed > 0.3 * fluid.sound_speed) {
    print_warnings({fmt::format("--speed is Mach {:.2g}, and the solver leaves out compression.",
                                options.speed / fluid.sound_speed)});
  }
  std::string boxes;
  for (Refine const& refine : tunnel.boxes) {
    boxes += fmt::format("{}[[refine]]\nlevel = {}\nmin = {}\nmax = {}\n",
                         boxes.empty() ? "" : "\n", refine.level,
                         toml_point(refine.box.low, tunnel), toml_point(refine.box.high, tunnel));
  }
  Grid<3> const& grid = tunnel.grid;
  Vec3 const size = body.box.extent();
  double const length = max(size[0], min(size[1], size[2]));
  double const travel = max(most_lengths * length, most_girths * girth_of(body));
  std::filesystem::path const path = options.file;
  // In a case, this prefix would name one of the program's own files.
  std::string const file = (options.file.starts_with("bundled:") ? "./" : "") + options.file;
  if (!is_root()) return;
  using fmt::arg;
  fmt::print(fmt::runtime(tunnel_text),
             arg("title", toml_string(path.filename().string() + " in " + fluid.name)),
             arg("size", fmt::format("{:.4g}", fmt::join(size.values, " x "))),
             arg("reynolds", options.speed * length / fluid.viscosity), arg("speed", options.speed),
             arg("travel", travel), arg("settling", settling_share * travel),
             arg("blockage", 100 * body.area / (grid.extent()[1] * grid.extent()[2])),
             arg("min", toml_point(grid.origin, tunnel)),
             arg("max", toml_point(grid.corner(grid.size), tunnel)), arg("spacing", grid.spacing),
             arg("finest", tunnel.finest_spacing), arg("cells", tunnel.cells), arg("boxes", boxes),
             arg("fluid", fluid.name), arg("density", fluid.density),
             arg("viscosity", fluid.viscosity), arg("ground", options.ground ? ground_text : ""),
             arg("name", body_name_for(path)), arg("file", toml_string(file)),
             arg("scale", options.scale), arg("length", length), arg("area", body.area));
  if (std::fflush(stdout) != 0)
    throw Error(Error::Kind::resources, "the case could not be written. Make room for it.");
}

}  // namespace nuphar::detail
