// A case file, read and checked.
#pragma once

#include "case/inputs.hpp"
#include "nuphar/core/error.hpp"
#include "nuphar/flow/any_flow.hpp"

namespace nuphar::detail {

struct Line {
  std::string name;
  std::vector<Vec3> points;
};

struct OutputField {
  std::string name;
  int components;
  std::function<std::vector<double>(AnyFlow&, Region<3> const&, int patch)> sample;
  std::optional<int> scalar;  ///< The carried scalar that this field shows, or shows the mean of.
};

struct Probe {
  std::string name;
  Vec3 place;
};

struct Slice {
  std::string name;
  int axis;
  double place;
  double every;  ///< This is zero if only the final state is written.
  std::vector<OutputField> fields;
};

struct Isosurface {
  std::string name;
  OutputField field;
  double value;
  double every;  ///< This is zero if only the final state is written.
};

/// What a run waits for, so that it may end before `time.end`.
struct Goal {
  enum class Kind { steady, converged };
  static inline std::vector<std::string> const names{"steady", "converged"};

  Kind kind;
  double tolerance;  ///< The relative error to allow.

  std::string const& name() const { return names[static_cast<int>(kind)]; }
};

struct CaseFile {
  std::string name;  ///< The name of the file, without its ending.
  std::string title;
  Setup setup;
  std::optional<double> reference_length;
  std::optional<double> reference_area;
  std::optional<Vec3> drag_direction;  ///< This and the next are unit vectors.
  std::optional<Vec3> lift_direction;
  std::optional<Goal> goal;
  std::vector<OutputField> fields;
  int history_every = 1;
  bool surfaces = false;
  bool vtkhdf = false;
  bool preview_boxes = false;   ///< Whether the preview outlines the boxes of a refined grid.
  bool checkpoints = true;      ///< Whether a checkpoint is written at the end.
  double checkpoint_every = 0;  ///< This is zero if none is written before the end.
  std::filesystem::path initial_from;
  std::vector<Line> lines;
  std::vector<Probe> probes;
  std::vector<Slice> slices;
  std::vector<Isosurface> isosurfaces;
  std::vector<MeshNote> meshes;
  std::vector<std::string> warnings;  ///< They are about the files that the case names.
  Document document;

  /// Returns the error with the place of its key in front.
  Error placed(KeyError const& error) const;
};

/// Reads a case from a text. `source` is the path that names the text in messages, and the paths in
/// the case start from its folder.
CaseFile parse_case(std::string const& text, std::string const& source,
                    std::vector<std::string> const& overrides = {});

/// Reads a file, or else a bundled case of that name.
CaseFile load_case(std::string const& name, std::vector<std::string> const& overrides = {});

}  // namespace nuphar::detail
