#include "nuphar/io/mesh_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "nuphar/core/spelling.hpp"
#include "nuphar/core/words.hpp"
#include "nuphar/io/file.hpp"
#include "nuphar/io/gzip.hpp"

namespace nuphar::detail {
namespace {

static_assert(std::endian::native == std::endian::little,
              "binary STL is read without swapping bytes");

constexpr std::int64_t header_bytes = 84;
constexpr std::int64_t facet_bytes = 50;
constexpr std::size_t most_corners = 10'000;
constexpr char const* remedy = "Export or copy it again.";
constexpr char const* not_a_mesh =
    "it is not a mesh: it has no triangles in STL's or OBJ's form, so it is another kind of file, "
    "or is empty or truncated. Export it as STL or OBJ. From voxels, extract a surface first, and "
    "give a file that is compressed with gzip the ending .gz.";

bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword, [](char a, char b) { return (a | 0x20) == b; });
}

class MeshParser {
 public:
  MeshParser(std::string_view bytes, std::string const& name)
      : bytes_(bytes), name_(name), words_(bytes) {}

  MeshFile parse(double scale) {
    if (std::ranges::all_of(bytes_, [](char c) { return c == ' ' || c == '\n' || c == '\r'; })) {
      refuse(0, "the file is empty.");
    }
    // A binary file has a byte below any character of a text, if only the highest of its count.
    bool const is_text = std::ranges::none_of(bytes_.substr(0, 4 * header_bytes),
                                              [](unsigned char c) { return c < '\t'; });
    bool ended = true;
    if (lower_case(name_).ends_with(".obj") || lower_case(name_).ends_with(".obj.gz")) {
      obj();
    } else if (is_text) {
      ended = ascii_stl();
    } else {
      binary_stl();
    }
    Mesh& mesh = file_.mesh;
    if (mesh.triangles.empty()) refuse_file(name_, 0, not_a_mesh);
    for (Vec3& x : mesh.vertices) x = scale * x;
    if (!std::ranges::all_of(mesh.vertices, [](Vec3 const& x) { return norm(x) < 1e37; })) {
      refuse(0, "it is too large to be finite at this scale.");
    }
    file_.report = repair(mesh);
    if (std::ranges::none_of(mesh.triangles, [&](Triangle const& t) {
          return norm(area_vector(mesh.corners(t))) > 0;
        })) {
      refuse(0, "none of its triangles has any area.");
    }
    if (!ended && file_.report.open_edges > 0)
      refuse(0, "it is truncated: it has no 'endsolid', and its surface is open.");
    if (!ended)
      file_.remark = "it has no 'endsolid', and so may be truncated, but its surface is closed.";
    return std::move(file_);
  }

 private:
  [[noreturn]] void refuse(std::int64_t line, std::string const& cause) const {
    refuse_file(name_, line, cause + ' ' + remedy);
  }

  void require_room(std::int64_t triangles) const {
    if (triangles <= most_triangles) return;
    refuse_file(name_, 0,
                fmt::format("it has more triangles than the limit of {}. Export it more coarsely.",
                            most_triangles));
  }

  Vec<Vec3, 3> binary_facet(std::int64_t n) const {
    Vec<Vec<float, 3>, 3> corners;
    std::memcpy(&corners, &bytes_[header_bytes + n * facet_bytes + 12], sizeof corners);
    return vec<3>([&](auto k) { return converted<double>(corners[k]); });
  }

  /// Returns whether most of a sample of the first `count` facets could be triangles. Binary STL
  /// has no signature, but other data give corners that coincide or are absurdly large or small.
  bool holds_triangles(std::int64_t count) const {
    auto const is_sound = [](Vec3 const& x) {
      return std::ranges::all_of(
          x.values, [](double v) { return v == 0 || (abs(v) > 1e-30 && abs(v) < 1e12); });
    };
    int balance = 0;
    for (std::int64_t n = 0; n < count; n += 2 * (count / 2000) + 1) {
      auto const corners = binary_facet(n);
      balance +=
          std::ranges::all_of(corners.values, is_sound) && norm(area_vector(corners)) > 0 ? 1 : -1;
    }
    return balance > 0;
  }

  void binary_stl() {
    if (std::ssize(bytes_) < header_bytes) refuse(0, "it is truncated within its header.");
    std::uint32_t claimed = 0;
    std::memcpy(&claimed, &bytes_[header_bytes - 4], 4);
    std::int64_t const held = (std::ssize(bytes_) - header_bytes) / facet_bytes;
    // Some programs never go back to fill in the count.
    std::int64_t const count = claimed == 0 ? held : min(std::int64_t{claimed}, held);
    if (claimed != held && count > 0 && !holds_triangles(count)) refuse_file(name_, 0, not_a_mesh);
    if (claimed > held) {
      refuse(0,
             fmt::format(
                 "its header claims {} triangles, and it holds only {}. It is truncated, or is "
                 "not a mesh.{}",
                 claimed, held,
                 claimed > most_triangles ? fmt::format(" The limit is {}.", most_triangles) : ""));
    }
    require_room(count);
    if (claimed < held) {
      file_.remark =
          fmt::format("its header claims {} triangles, and it has room for {}. {} were read.",
                      claimed, held, count);
    }
    file_.mesh.vertices.reserve(3 * count);
    for (int n = 0; n < count; ++n) {
      auto const corners = binary_facet(n);
      for (Vec3 const& x : corners.values) {
        file_.mesh.vertices.push_back(x);
        if (!std::isfinite(norm(x)))
          refuse(0, fmt::format("a corner of triangle {} is not finite.", n + 1));
      }
      file_.mesh.triangles.push_back({3 * n, 3 * n + 1, 3 * n + 2});
    }
  }

  /// Adds the vertex whose coordinates come next, and returns its number.
  int vertex(bool in_one_line) {
    Vec3 x;
    for (double& coordinate : x.values) {
      std::string_view const word = in_one_line ? words_.next_in_line() : words_.next();
      if (word.empty()) refuse(words_.line(), "it is truncated within a vertex.");
      coordinate = parse_number(word).value_or(infinity);
      if (std::isfinite(coordinate)) continue;
      bool const last = word.end() == bytes_.end();
      refuse(words_.line(), fmt::format("'{}' is not a finite number{}.", excerpt(word),
                                        last ? ", and the file is truncated there" : ""));
    }
    require_room(std::ssize(file_.mesh.vertices) / 3);
    file_.mesh.vertices.push_back(x);
    return static_cast<int>(file_.mesh.vertices.size()) - 1;
  }

  void polygon(std::vector<int> const& corners) {
    if (corners.size() < 3)
      refuse(words_.line(), "a polygon has fewer than three corners, as if it were truncated.");
    if (corners.size() > most_corners) {
      refuse_file(
          name_, words_.line(),
          fmt::format("a polygon has more corners than the limit of {}. Export it as triangles.",
                      most_corners));
    }
    add_polygon(file_.mesh, corners);
    require_room(std::ssize(file_.mesh.triangles));
  }

  /// Returns whether the last solid has its 'endsolid'. Words outside the facets are taken for
  /// names.
  bool ascii_stl() {
    bool ended = false;
    std::string_view last;
    for (auto word = words_.next(); !word.empty(); last = std::exchange(word, words_.next())) {
      if (is_keyword(word, "endsolid") || (is_keyword(last, "end") && is_keyword(word, "solid")))
        ended = true;
      if (is_keyword(last, "facet") && is_keyword(word, "normal")) ended = false;
      if (!is_keyword(last, "outer") || !is_keyword(word, "loop")) continue;
      ended = false;
      std::vector<int> corners;
      while (is_keyword(word = words_.next(), "vertex")) corners.push_back(vertex(false));
      if (word.end() == bytes_.end()) refuse(words_.line(), "it is truncated within a facet.");
      if (!is_keyword(word, "endloop") && !is_keyword(word, "end")) {
        refuse(words_.line(),
               fmt::format("expected 'vertex' or 'endloop', and found '{}'.", excerpt(word)));
      }
      polygon(corners);
    }
    return ended;
  }

  void obj() {
    for (auto word = words_.next(); !word.empty(); word = words_.next()) {
      if (word == "v") vertex(true);
      std::vector<int> corners;
      bool is_polygon = word == "f";
      for (auto item = words_.next_in_line(); !item.empty(); item = words_.next_in_line()) {
        is_polygon = is_polygon && item[0] != '#';
        if (is_polygon) corners.push_back(corner(item));
      }
      if (word == "f") polygon(corners);
    }
  }

  /// Returns the vertex that a corner of an OBJ polygon names. A positive number counts from the
  /// first vertex, and a negative one counts back from the latest.
  int corner(std::string_view item) const {
    auto const count = static_cast<int>(file_.mesh.vertices.size());
    int n = 0;
    char const* const end = std::from_chars(item.begin(), item.end(), n).ptr;
    if (n == 0 || n > count || n < -count || (end != item.end() && *end != '/')) {
      refuse(words_.line(),
             fmt::format("'{}' is none of the {} vertices above it.", excerpt(item), count));
    }
    return n > 0 ? n - 1 : count + n;
  }

  std::string_view bytes_;
  std::string const& name_;
  WordReader words_;
  MeshFile file_;
};

}  // namespace

MeshFile parse_mesh(std::string_view bytes, std::string const& name, double scale) {
  return MeshParser(bytes, name).parse(scale);
}

MeshFile read_mesh(std::filesystem::path const& path, double scale) {
  MappedFile const file(path);
  bool const compressed = lower_case(path.string()).ends_with(".gz");
  std::string const unpacked = compressed ? read_gzip(path) : "";
  std::string_view bytes = compressed ? unpacked : file.bytes();
  // In UTF-16, every second byte of a text is zero.
  std::string_view const start = bytes.substr(0, 2 * header_bytes);
  bool const wide = std::ranges::adjacent_find(
                        start, [](char a, char b) { return a == 0 && b == 0; }) == start.end() &&
                    3 * std::ranges::count(start, 0) > std::ssize(start);
  if (wide && !compressed) return parse_mesh(read_text(path), path.string(), scale);
  if (bytes.starts_with("\xEF\xBB\xBF") && start.find('\0') == std::string::npos)
    bytes.remove_prefix(3);
  return parse_mesh(bytes, path.string(), scale);
}

}  // namespace nuphar::detail
