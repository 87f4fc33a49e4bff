// Builds the scene of some bodies on the host, and keeps it up to date as they move.
#pragma once

#include "nuphar/motion/body.hpp"
#include "nuphar/motion/scene.hpp"

namespace nuphar::detail {

struct HostShapes {
  Body const* bodies;
  double operator()(int body, Vec3 const& x) const { return bodies[body].custom_distance(x); }
};

using HostScene = Scene<HostShapes>;

class Arrangement {
 public:
  /// Up to so many pieces share one bin, so that the distance to them is known everywhere.
  static constexpr int few_pieces = 16;

  /// Places the bodies as prescribed at time t. They must outlive it.
  Arrangement(Grid<3> const& grid, int dimensions, std::vector<Body> const& bodies, double t);

  void place(std::vector<Pose> const& poses, double t);

  HostScene scene() const;

  /// What `place` cannot always find again.
  void serialize(auto& record) {
    for (Piece& piece : pieces_) record(piece.anchor);
  }

  /// Around the solid of a body, or one periodic image of that.
  Box const& box(int body) const { return boxes_[body]; }

  Piece const& first_piece(int body) const { return pieces_[first_pieces_[body]]; }

  /// The cubes of `edge` cells that a box or its images meet, as regions that do not overlap.
  std::vector<Region<3>> cubes_in(Box const& box, int edge) const;

  /// The cells that a body's walls may reach.
  std::vector<Region<3>> cells_near(int body) const {
    return cubes_in(box(body).grown((wall_reach + thinnest_wall / 2 + 0.5) * grid_.spacing), 1);
  }

  /// The other bodies whose boxes come within `gap` of this one's, in order.
  std::vector<int> neighbours(int body, double gap) const;

  // What the scene points to.
  std::vector<Term> const& terms() const { return terms_; }
  std::vector<Transform> const& transforms() const { return transforms_; }
  std::vector<Piece> const& pieces() const { return pieces_; }
  std::vector<int> const& bin_starts() const { return starts_; }
  std::vector<int> const& bin_members() const { return members_; }

 private:
  /// What is known of a piece in its shape's coordinates.
  struct Source {
    Shape const* shape;
    Box box;
    bool centred;  ///< It is a primitive with no placement.
  };

  void add_pieces(Shape const& shape, std::vector<Placement> outer, bool split);
  void add_terms(Shape const& shape, std::vector<Placement> outer, Piece& piece);
  void anchor(int n, Box const& box, bool first_time);
  std::optional<Vec3> mapped_middle(int n) const;
  bool ends_along(int n, int axis) const;
  void search(int n, Index<3> const& lowest, int cells, Box& found) const;
  void fill_bins();

  Grid<3> grid_;
  int dimensions_;
  std::vector<Body> const& bodies_;
  double time_;
  std::vector<Term> terms_;
  std::vector<Transform> transforms_;
  std::vector<Piece> pieces_;
  std::vector<Source> sources_;
  std::vector<int> first_pieces_;
  std::vector<Box> boxes_;
  Grid<3> bins_;
  std::vector<int> starts_;
  std::vector<int> members_;
};

}  // namespace nuphar::detail
