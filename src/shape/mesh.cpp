#include "nuphar/shape/mesh.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "nuphar/grid/grid.hpp"

namespace nuphar::detail {
namespace {

/// Vertices that are closer together than this share of the mesh's size are merged.
constexpr double weld_gap = 1e-6;

/// Merges close vertices, which it finds through a hash table of small cubes.
void weld(Mesh& mesh, Box const& box) {
  // The norm of a box under 1e-154 rounds to zero, and the count of cubes must still fit an int.
  double const gap = max(weld_gap * norm(box.extent()), 1e-150);
  auto const cube = [&](Vec3 const& x) { return converted<int>((x - box.low) / (32 * gap)); };
  std::vector<int> heads(std::bit_ceil(mesh.vertices.size()), -1);
  auto const head = [&](Index<3> const& I) -> int& {
    auto const key = static_cast<std::uint64_t>(Region<3>{{}, filled<3>(1 << 16)}.rank(I));
    return heads[(key * 0x9E3779B97F4A7C15 >> 32) & (heads.size() - 1)];
  };
  std::vector<Vec3> kept;
  std::vector<int> next;
  auto const keep = [&](Vec3 const& x) {
    Region<3> const near{cube(x - filled<3>(gap)), cube(x + filled<3>(gap)) + filled<3>(1)};
    for (int k = 0; k < near.size(); ++k) {
      for (int n = head(k == 0 ? near.lower : near.cell(k)); n >= 0; n = next[n]) {
        if (norm(kept[n] - x) <= gap) return n;
      }
    }
    next.push_back(std::exchange(head(cube(x)), static_cast<int>(kept.size())));
    kept.push_back(x);
    return head(cube(x));
  };
  for (Triangle& triangle : mesh.triangles) {
    for (int& vertex : triangle.values) vertex = keep(mesh.vertices[vertex]);
  }
  mesh.vertices = std::move(kept);
}

/// Finds the triangles on an edge, through lists of those at each vertex.
class Incidence {
 public:
  explicit Incidence(Mesh const& mesh) : mesh_(mesh), starts_(mesh.vertices.size() + 1) {
    for (Triangle const& triangle : mesh.triangles) {
      for (int const vertex : triangle.values) ++starts_[vertex];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    lists_.resize(starts_.back());
    for (auto n = static_cast<int>(mesh.triangles.size()); n-- > 0;) {
      for (int const vertex : mesh.triangles[n].values) lists_[--starts_[vertex]] = n;
    }
  }

  /// Calls visit(triangle, forward) for each triangle that runs from a to b, or back.
  void each_on_edge(int a, int b, auto const& visit) const {
    int const rarer = starts_[a + 1] - starts_[a] < starts_[b + 1] - starts_[b] ? a : b;
    for (int n = starts_[rarer]; n < starts_[rarer + 1]; ++n) {
      Triangle const& triangle = mesh_.triangles[lists_[n]];
      for (int k = 0; k < 3; ++k) {
        auto const [from, to] = std::pair{triangle[k], triangle[(k + 1) % 3]};
        if ((from == a && to == b) || (from == b && to == a)) visit(lists_[n], from == a);
      }
    }
  }

 private:
  Mesh const& mesh_;
  std::vector<int> starts_;
  std::vector<int> lists_;
};

/// Keeps one copy of each triangle. Returns, for each that stays, whether it was also listed with
/// the opposite winding.
std::vector<bool> drop_repeats(Mesh& mesh) {
  std::erase_if(mesh.triangles,
                [](Triangle const& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; });
  Incidence const incidence(mesh);
  std::vector<Triangle> kept;
  std::vector<bool> two_sided;
  for (int n = 0; n < std::ssize(mesh.triangles); ++n) {
    Triangle const& own = mesh.triangles[n];
    bool repeat = false;
    bool reversed = false;
    incidence.each_on_edge(own[0], own[1], [&](int other, bool forward) {
      if (std::ranges::count(mesh.triangles[other].values, own[2]) == 0) return;
      repeat = repeat || other < n;
      reversed = reversed || !forward;
    });
    if (repeat) continue;
    kept.push_back(own);
    two_sided.push_back(reversed);
  }
  mesh.triangles = std::move(kept);
  return two_sided;
}

/// A set of triangles that are joined by edges which exactly two triangles share.
struct Shell {
  std::vector<int> members;
  Box box;
  double volume = 0;
  bool closed = true;
  bool has_open_edges = false;
  bool two_sided = true;
};

/// Splits a mesh into shells, and finds which triangles must be turned over to face outward.
class Orientation {
 public:
  Orientation(Mesh const& mesh, std::vector<bool> const& two_sided, MeshReport& report)
      : mesh_(mesh), incidence_(mesh), report_(report), sense_(mesh.triangles.size()) {
    for (int n = 0; n < std::ssize(sense_); ++n) {
      if (sense_[n] != 0) continue;
      Shell& shell = shells_.emplace_back(grow(n));
      shell.two_sided = std::ranges::all_of(shell.members, [&](int m) { return two_sided[m]; });
    }
    face_outward();
  }

  std::vector<Shell> const& shells() const { return shells_; }
  bool is_flipped(int triangle) const { return sense_[triangle] < 0; }

 private:
  /// Returns the shell that holds a triangle. The shell takes the winding that most of its area
  /// has.
  Shell grow(int seed) {
    Shell shell{.members = {seed}};
    sense_[seed] = 1;
    double agreement = 0;
    for (std::size_t next = 0; next < shell.members.size(); ++next) {
      int const n = shell.members[next];
      for (int k = 0; k < 3; ++k) cross_edge(n, k, shell);
      auto const corners = mesh_.corners(mesh_.triangles[n]);
      for (Vec3 const& x : corners.values) shell.box.add(x);
      agreement += sense_[n] * norm(area_vector(corners));
      shell.volume += sense_[n] * dot(corners[0] - report_.box.middle(), area_vector(corners)) / 3;
    }
    if (agreement < 0) turn_over(shell);
    return shell;
  }

  void cross_edge(int n, int k, Shell& shell) {
    Triangle const& own = mesh_.triangles[n];
    int others = 0;
    std::pair<int, bool> last;
    incidence_.each_on_edge(own[k], own[(k + 1) % 3], [&](int other, bool forward) {
      if (other == n) return;
      ++others;
      last = {other, forward};
    });
    if (others == 0) ++report_.open_edges;
    shell.has_open_edges = shell.has_open_edges || others == 0;
    shell.closed = shell.closed && others == 1;
    if (others != 1 || sense_[last.first] != 0) return;
    sense_[last.first] = last.second ? -sense_[n] : sense_[n];
    shell.members.push_back(last.first);
  }

  void turn_over(Shell& shell) {
    for (int const n : shell.members) sense_[n] = -sense_[n];
    shell.volume = -shell.volume;
  }

  /// An open shell may be a patch of a larger surface, so open shells are only turned over all
  /// together. A closed shell that faces inward is left as a cavity if it lies within one that
  /// faces outward.
  void face_outward() {
    double total = 0;
    for (Shell const& shell : shells_) total += shell.volume;
    if (total < 0) std::ranges::for_each(shells_, [&](Shell& shell) { turn_over(shell); });
    double open = 0;
    for (Shell const& shell : shells_) open += shell.closed ? 0 : shell.volume;
    std::vector<Shell*> inward;
    for (Shell& shell : shells_) {
      auto const holds_it = [&](Shell const& other) {
        return other.volume > 0 && other.box.gap_squared(shell.box.low) == 0 &&
               other.box.gap_squared(shell.box.high) == 0;
      };
      if (shell.closed ? shell.volume < 0 && std::ranges::none_of(shells_, holds_it) : open < 0) {
        inward.push_back(&shell);
      }
    }
    for (Shell* shell : inward) turn_over(*shell);
  }

  Mesh const& mesh_;
  Incidence incidence_;
  MeshReport& report_;
  /// This is 1 for a triangle that stays as it is, -1 for one to turn over, and 0 until it is
  /// known.
  std::vector<int> sense_;
  std::vector<Shell> shells_;
};

}  // namespace

void add_polygon(Mesh& mesh, std::vector<int> corners) {
  auto const ear = [&](std::size_t n) {
    return vec<3>([&](auto k) { return corners[(n + k) % corners.size()]; });
  };
  Vec3 normal{};
  for (std::size_t n = 1; n + 1 < corners.size(); ++n) {
    normal += area_vector(mesh.corners({corners[0], corners[n], corners[n + 1]}));
  }
  auto const turn = [&](Triangle const& t) { return dot(area_vector(mesh.corners(t)), normal); };
  auto const can_cut = [&](Triangle const& t) {
    return turn(t) > 0 && std::ranges::none_of(corners, [&](int v) {
             return v != t[0] && v != t[1] && v != t[2] && turn({t[0], t[1], v}) > 0 &&
                    turn({t[1], t[2], v}) > 0 && turn({t[2], t[0], v}) >= 0;
           });
  };
  // Ears are cut off one by one. If a whole round finds none, the polygon is bent, and any ear will
  // do.
  for (std::size_t n = 0, tries = 0; corners.size() > 3; n = (n + 1) % corners.size()) {
    if (tries++ < corners.size() && !can_cut(ear(n))) continue;
    mesh.triangles.push_back(ear(n));
    corners.erase(corners.begin() + static_cast<int>((n + 1) % corners.size()));
    if (tries <= corners.size()) tries = 0;
  }
  mesh.triangles.push_back(ear(0));
}

MeshReport repair(Mesh& mesh) {
  MeshReport report{.triangles = std::ssize(mesh.triangles)};
  for (Triangle const& triangle : mesh.triangles) {
    for (int const vertex : triangle.values) report.box.add(mesh.vertices[vertex]);
  }
  weld(mesh, report.box);
  auto const two_sided = drop_repeats(mesh);
  Orientation const orientation(mesh, two_sided, report);
  std::vector<Triangle> sorted;
  mesh.shells.clear();
  mesh.sheets = 0;
  for (bool const sheets : {false, true}) {
    for (Shell const& shell : orientation.shells()) {
      // An open shell with both windings is a fin, or the surface at which two solids meet.
      if ((shell.two_sided && !shell.closed) != sheets) continue;
      mesh.shells.push_back(
          {sorted.size(), sorted.size() + shell.members.size(), shell.has_open_edges});
      if (sheets) mesh.sheets += shell.members.size();
      for (int const n : shell.members) {
        Triangle& triangle = sorted.emplace_back(mesh.triangles[n]);
        if (orientation.is_flipped(n)) std::swap(triangle[1], triangle[2]);
        report.flipped += int{orientation.is_flipped(n)};
      }
    }
  }
  report.shells = std::ssize(orientation.shells());
  report.dropped = report.triangles - std::ssize(mesh.triangles);
  mesh.triangles = std::move(sorted);
  return report;
}

}  // namespace nuphar::detail
