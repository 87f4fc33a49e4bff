#include "output/boundary_layers.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nuphar/shape/wall_law.hpp"

namespace nuphar::detail {
namespace {

/// A layer in a smooth stream turns turbulent between these two Reynolds numbers, on the length of
/// its wall. The drag crisis of round bodies lies there too.
constexpr double first_transition = 1e5;
constexpr double last_transition = 1e6;

/// The flow in a passage is turbulent if half its width is more than so many wall units.
constexpr double turbulent_passage = 100;

/// Without the wall model, a turbulent layer needs cells of at most so many wall units.
constexpr double most_y_plus = 10;

/// What the layer on a wall would be on a perfect grid.
struct IdealLayer {
  double thickness;
  double friction_velocity;
  bool turbulent;
  /// With fewer cells across it than this, the force is wrong. That holds for a turbulent layer
  /// with the wall model, and for a laminar one.
  double least_cells;
  double reynolds = 0;  ///< On the length of the wall. It is zero for a passage.
};

/// What a wall is like, and how fine its cells are.
struct WallShape {
  double spacing;
  double roughness;
  double length;       ///< How far a layer grows along it.
  double gap = 0;      ///< If it is a side of a passage, the width of that.
  double depth = 0;    ///< In a passage, the volume of the fluid over the area of the walls.
  bool bounds = true;  ///< Whether it bounds the flow, as opposed to lying in it.
};

class LayerEstimator {
 public:
  LayerEstimator(Setup const& setup, Survey const& survey, Scales const& scales)
      : setup_(setup), survey_(survey), domain_(setup.grid.extent()), along_(scales.stream_axis) {
    bool const has_speed =
        setup.reference_velocity ||
        survey.inflow_speed + survey.wall_speed + survey.body_speed + survey.initial_flow_speed > 0;
    speed_ = has_speed ? scales.velocity : 0;
    find_drive();
    for (BodySize const& size : survey.bodies) frontal_area_ += size.shadow[along_];
  }

  WallShape shape_of(Side const& side) const {
    WallShape wall{setup_.grid.spacing, side.roughness,
                   domain_[side.axis != along_ ? along_ : int{along_ == 0}]};
    for (Patch const& patch : survey_.refinement.first_patches()) {
      Borders<3> borders = patch.borders;
      borders[side.axis][1 - side.high] = false;
      if (borders == Borders<3>{}) wall.spacing = min(wall.spacing, patch.grid.spacing);
    }
    auto const is_wall = [&](int axis, int high) { return setup_.side(axis, high).kind.is_wall(); };
    bool const is_faced = is_wall(side.axis, 1 - side.high);
    if (is_wall(along_, 0) || is_wall(along_, 1) || !(is_faced || setup_.grid.periodic[along_]))
      return wall;
    // A side without friction is the middle of a passage that is twice as wide.
    wall.gap = domain_[side.axis] * (is_faced ? 1 : 2);
    double area = 0;
    for (Side const& other : setup_.sides)
      area += other.kind.is_wall() ? 1 / domain_[other.axis] : 0;
    wall.depth = 1 / area;
    return wall;
  }

  WallShape shape_of(Body const& body, BodySize const& size) const {
    double const h = setup_.grid.spacing / (1 << size.level);
    auto const spans = [&](int j) { return size.extent[j] > domain_[j] - 2.5 * h; };
    double width = infinity;
    int facing = int{along_ == 0};
    int closed_axes = 0;
    for (int j = 0; j < setup_.dimensions; ++j) {
      if (j == along_) continue;
      width = min(width, body.invert && size.extent[j] < h ? domain_[j] : size.extent[j]);
      closed_axes += int{!spans(j)};
      if (size.shadow[j] * domain_[j] > size.shadow[facing] * domain_[facing]) facing = j;
    }
    WallShape wall{h, body.roughness, max(size.extent[along_], width)};
    wall.bounds = body.invert || spans(along_);
    if (body.invert) {
      wall.gap = width;
    } else if (wall.bounds && setup_.grid.periodic[along_]) {
      wall.gap = fluid_share_ * domain_[facing];
    }
    wall.depth = wall.gap / (body.invert && closed_axes == 2 ? 4 : 2);
    return wall;
  }

  /// `quiet` leaves out the warning for a wall that bounds the flow, unless its friction sets the
  /// speed of that flow.
  BoundaryLayer judge(WallShape const& wall, bool quiet) const {
    auto const layer = wall.gap > 0 ? in_passage(wall) : on_plate(wall);
    if (!layer) return {};
    BoundaryLayer result{layer->thickness / wall.spacing,
                         layer->friction_velocity * wall.spacing / setup_.viscosity};
    if (!(quiet && wall.bounds && drive_ == 0)) result.warning = warning(*layer, result, wall);
    return result;
  }

 private:
  /// Finds the mean acceleration along the axes on which only the walls can resist it.
  void find_drive() {
    auto const points = setup_.sample_points(5);
    for (double const t : setup_.time.samples(setup_.acceleration.uses(Op::t) ? 16 : 0)) {
      Vec3 mean{};
      for (Vec3 const& x : points)
        mean += setup_.acceleration(x, t) / static_cast<double>(points.size());
      for (int j = 0; j < setup_.dimensions; ++j) {
        bool const is_free =
            setup_.grid.periodic[j] || (setup_.side(j, 0).kind.open && setup_.side(j, 1).kind.open);
        if (!is_free || !(abs(mean[j]) > drive_)) continue;
        drive_ = abs(mean[j]);
        along_ = j;
      }
    }
  }

  /// Guesses the speed past a body that only forces drive. A stream speeds up until a drag
  /// coefficient of 1 holds it back, and a falling body gains its speed within its own length.
  double settled_speed(WallShape const& wall) const {
    return sqrt(
        max(2 * drive_ * fluid_share_ * volume_ / frontal_area_, survey_.fall * wall.length));
  }

  /// Gives the layer at the end of a flat plate, by Blasius's solution or by the one-seventh power
  /// law.
  std::optional<IdealLayer> on_plate(WallShape const& wall) const {
    double const speed = speed_ > 0 || wall.bounds ? speed_ : settled_speed(wall);
    double const reynolds = speed * wall.length / setup_.viscosity;
    if (!(reynolds > 0 && reynolds < infinity)) return {};
    if (reynolds < first_transition)
      return IdealLayer{5 * wall.length / sqrt(reynolds), speed * sqrt(0.332 / sqrt(reynolds)),
                        false, 4, reynolds};
    double const thickness = 0.37 * wall.length * pow(reynolds, -0.2);
    return IdealLayer{thickness,
                      friction_velocity(speed, thickness, setup_.viscosity, wall.roughness), true,
                      1, reynolds};
  }

  /// Gives the layer that fills half of a passage. The friction balances any drive. Otherwise it
  /// follows from the mean speed, which a logarithmic profile has at 1/e of that thickness.
  std::optional<IdealLayer> in_passage(WallShape const& wall) const {
    double const half = wall.gap / 2;
    if (setup_.viscosity == 0 || drive_ + speed_ == 0) return {};
    double const friction =
        drive_ > 0 ? sqrt(drive_ * wall.depth)
                   : friction_velocity(speed_, half / exp(1.0), setup_.viscosity, wall.roughness);
    // A viscosity that follows the strain rate has to agree with the stress on the wall.
    double viscosity = setup_.viscosity;
    for (int n = 0; n < 50 && viscosity > 0; ++n)
      viscosity = setup_.viscosity_at(square(friction) / viscosity);
    bool const turbulent = friction * half > turbulent_passage * max(viscosity, setup_.viscosity);
    return IdealLayer{half, friction, turbulent, turbulent ? 5.0 : 0.0};
  }

  std::string warning(IdealLayer const& layer, BoundaryLayer const& seen,
                      WallShape const& wall) const {
    auto const finer = [&](double factor) {
      return fmt::format(
          "cells of {:.2g} or less at the wall, which is {:.2g} times as fine: by a "
          "smaller domain.spacing, or by {:.0f} more level{} of a [[refine]] box",
          wall.spacing / factor, factor, std::ceil(log2(factor)), factor > 2 ? "s" : "");
    };
    if (layer.turbulent && !setup_.wall_model) {
      if (seen.y_plus <= most_y_plus) return "";
      return fmt::format(
          "the boundary layer is likely turbulent, and a cell at the wall is about {:.0f} wall "
          "units high, so the force will be far off. Set turbulence.wall_model = true, or use {}.",
          seen.y_plus, finer(seen.y_plus / most_y_plus));
    }
    if (seen.cells < layer.least_cells) {
      // The advice leaves some room above the limit.
      std::string const remedy = finer(1.5 * layer.least_cells / seen.cells);
      if (layer.turbulent) {
        return fmt::format(
            "the boundary layer is only about {:.2g} cells thick, which is too few even for the "
            "wall model. The friction will be rough, and so will the force unless sharp edges set "
            "it. Use {}.",
            seen.cells, remedy);
      }
      return fmt::format(
          "the boundary layer is only about {:.2g} cells thick, so the force may be off by 10% or "
          "more. Use {}. At a Reynolds number of {:.3g} the layer is laminar, so "
          "turbulence.wall_model is no cure.",
          seen.cells, remedy, layer.reynolds);
    }
    if (!layer.turbulent || layer.reynolds == 0 || layer.reynolds > last_transition ||
        is_tripped(wall))
      return "";
    return fmt::format(
        "at a Reynolds number of {:.3g} on its length, a real boundary layer is partly laminar, "
        "and the wall model takes all of it as turbulent. No grid then gives the transition or the "
        "drag crisis. Trust the force only if sharp edges set it, or if the real layer is tripped.",
        layer.reynolds);
  }

  bool is_tripped(WallShape const& wall) const {
    return wall.roughness > 0 || std::ranges::any_of(setup_.sides, [](Side const& side) {
             return side.eddies.has_value();
           });
  }

  Setup const& setup_;
  Survey const& survey_;
  Vec3 domain_;
  int along_;  ///< The axis that is nearest to the stream.
  double speed_ = 0;
  double drive_ = 0;
  double volume_ = domain_[0] * domain_[1] * (setup_.dimensions == 3 ? domain_[2] : 1);
  double fluid_share_ = survey_.fluid_share(setup_);
  double frontal_area_ = 0;
};

}  // namespace

std::string BoundaryLayer::describe() const {
  if (std::isnan(cells)) return "";
  return fmt::format(", boundary layer {:.3g} cells, y+ {:.3g}", cells, y_plus);
}

void BoundaryLayer::add_to(nlohmann::ordered_json& object) const {
  object["boundary_layer_cells"] = cells;
  object["y_plus"] = y_plus;
}

nlohmann::ordered_json BoundaryLayers::walls_as_json() const {
  auto all = nlohmann::ordered_json::object();
  for (auto const& [name, layer] : walls) layer.add_to(all[name]);
  return all;
}

BoundaryLayers boundary_layers(Setup const& setup, Survey const& survey, Scales const& scales) {
  LayerEstimator const estimator(setup, survey, scales);
  std::vector<WallShape> shapes;
  shapes.reserve(survey.bodies.size());
  for (std::size_t n = 0; n < survey.bodies.size(); ++n)
    shapes.push_back(estimator.shape_of(setup.bodies[n], survey.bodies[n]));
  // The ground or a tunnel matters little beside a body that lies in the flow.
  bool const quiet = !std::ranges::all_of(shapes, &WallShape::bounds);
  BoundaryLayers layers;
  for (WallShape const& shape : shapes) layers.bodies.push_back(estimator.judge(shape, quiet));
  for (Side const& side : setup.sides) {
    if (side.kind.is_wall())
      layers.walls.emplace_back(side.name(), estimator.judge(estimator.shape_of(side), quiet));
  }
  return layers;
}

}  // namespace nuphar::detail
