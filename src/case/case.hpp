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
  std::function<std::vector<double>(AnyFlow&, Region<3> const&)> sample;
};

struct Probe {
  std::string name;
  Vec3 place;
};

struct Slice {
  std::string name;
  int axis;
  double place;
  double every;  ///< Zero for the final state alone.
  std::vector<OutputField> fields;
};

struct Isosurface {
  std::string name;
  OutputField field;
  double value;
  double every;  ///< Zero for the final state alone.
};

struct CaseFile {
  std::string name;  ///< The file's, without its ending.
  std::string title;
  Setup setup;
  std::optional<double> reference_length;
  std::optional<double> reference_area;
  std::vector<OutputField> fields;
  int history_every = 1;
  bool surfaces = false;
  bool vtkhdf = false;
  bool checkpoints = true;      ///< Whether one is written at the end.
  double checkpoint_every = 0;  ///< Zero for none before that.
  std::filesystem::path initial_from;
  std::vector<Line> lines;
  std::vector<Probe> probes;
  std::vector<Slice> slices;
  std::vector<Isosurface> isosurfaces;
  std::vector<MeshNote> meshes;
  Document document;

  /// The error with the line of its key in front.
  Error placed(KeyError const& error) const;
};

/// `source` names the text in messages, and its paths start from the folder of that.
CaseFile parse_case(std::string const& text, std::string const& source,
                    std::vector<std::string> const& overrides = {});

/// Reads a file, or else a bundled case of that name.
CaseFile load_case(std::string const& name, std::vector<std::string> const& overrides = {});

}  // namespace nuphar::detail
