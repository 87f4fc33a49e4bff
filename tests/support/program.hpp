// Runs the real program in a folder of its own.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "support/labels.hpp"

namespace nuphar::detail {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

using Table = std::map<std::string, std::vector<double>>;

class Cli : public testing::Test {
 protected:
  Cli();
  ~Cli() override;

  /// The arguments go through the shell. So does `wrapper`, with {} for the command.
  Outcome launch(std::string const& name, std::string const& arguments,
                 std::string const& wrapper = "{}") const;
  Outcome nuphar(std::string const& arguments, std::string const& wrapper = "{}") const {
    return launch("nuphar", arguments, wrapper);
  }

  void write(std::string const& name, std::string const& text) const;
  std::string read(std::string const& name) const;
  Table read_csv(std::string const& name) const;
  std::string path(std::string const& name) const { return folder_ / name; }
  bool exists(std::string const& name) const { return std::filesystem::exists(folder_ / name); }

 private:
  std::filesystem::path folder_;
};

testing::AssertionResult contains(std::string const& text, std::string const& part);

/// `text` with its first `part` replaced.
std::string replaced(std::string text, std::string const& part, std::string const& with);

/// A few steps past a cylinder. Tests rely on its line numbers.
inline std::string const small_case = R"(title = "Small"
[parameters]
Re = 20
[domain]
min = [-2, -2]
max = [4, 2]
cells = [48, 32]
[fluid]
viscosity = "1/Re"
[boundary]
xmin = { type = "inflow", velocity = [1, 0] }
xmax = "outflow"
[[body]]
name = "rod"
shape = "circle"
radius = 0.5
[time]
end = 0.5
)";

}  // namespace nuphar::detail
