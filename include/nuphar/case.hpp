// A case, and how to run it. This header does without Kokkos.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace nuphar {
namespace detail {
struct CaseFile;
class Session;
}  // namespace detail

/// A case file, read and checked. Each override is a KEY=VALUE, as after --set.
class Case {
 public:
  /// Reads a file, or else the bundled case of that name.
  static Case load(std::string const& name, std::vector<std::string> const& overrides = {});

  /// Reads TOML from a text.
  static Case parse(std::string const& text, std::vector<std::string> const& overrides = {});

 private:
  friend class detail::Session;
  explicit Case(detail::CaseFile file);

  std::shared_ptr<detail::CaseFile const> file_;
};

/// The flags of `nuphar run`.
struct RunOptions {
  std::string out;  ///< Empty for out/<the case's name>.
  std::int64_t steps = std::numeric_limits<std::int64_t>::max();
  bool overwrite = false;
  bool quiet = false;
};

}  // namespace nuphar
