// A case, and how to run it. This header does not include Kokkos.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "nuphar/grid/grid.hpp"

namespace nuphar {
namespace detail {
struct CaseFile;
class Driver;
}  // namespace detail

/// A case file, read and checked. Each override is a KEY=VALUE, as after --set.
class Case {
 public:
  /// Reads a file, or else the bundled case of that name.
  static Case load(std::string const& name, std::vector<std::string> const& overrides = {});

  /// Reads TOML from a text.
  static Case parse(std::string const& text, std::vector<std::string> const& overrides = {});

  /// The case's grid, from which fields can be made before the Simulation.
  template <int D>
  Grid<D> grid() const {
    return detail::resized<D>(grid_in(D));
  }

  /// The number by which FlowView::scalar knows the scalar of this name.
  int scalar(std::string const& name) const;

 private:
  Grid<3> grid_in(int dimensions) const;

  friend class detail::Driver;
  explicit Case(detail::CaseFile file);

  std::shared_ptr<detail::CaseFile const> file_;
};

/// The flags of `nuphar run`.
struct RunOptions {
  std::string out;  ///< Empty for out/<the case's name>.
  std::int64_t steps = std::numeric_limits<std::int64_t>::max();
  bool overwrite = false;
  bool quiet = false;
  bool resume = false;
  double walltime =
      std::numeric_limits<double>::infinity();  ///< In seconds since the program began.
};

/// The exit status of a run that stopped early, and can be resumed.
inline constexpr int stopped_early = 75;

namespace detail {

/// `options` with the flags of a program's command line. Only a flow has `steps` and `quiet`.
RunOptions with_flags(RunOptions options, int argc, char** argv, bool is_flow);

}  // namespace detail
}  // namespace nuphar
