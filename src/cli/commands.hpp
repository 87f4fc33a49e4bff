// The program's commands. Each prints its result, or throws an Error.
#pragma once

#include "nuphar/case.hpp"

namespace nuphar::detail {

struct CaseOptions {
  std::string name;  ///< A file, or a bundled case.
  std::vector<std::string> overrides;
};

struct BenchOptions {
  std::vector<std::string> cases;
  int steps = 100;
  int warmup = 50;
  bool whole = false;
  bool profile = false;
  bool json = false;
};

struct NewOptions {
  std::string file;
  double speed = 0;
  std::string fluid = "air";
  double scale = 1;
  bool ground = false;
  double cells = 1e6;
};

/// Gives the exit status.
int run(CaseOptions const& which, RunOptions const& options);
/// Runs each combination of some KEY=VALUE,VALUE,... in a folder of its own. Gives the exit status.
int sweep(CaseOptions const& which, std::vector<std::string> const& varied, RunOptions options);
void check(CaseOptions const& which, bool json);
void bench(BenchOptions const& options);
/// Prints a case that puts a mesh in a wind tunnel.
void new_case(NewOptions const& options);

/// Prints the bundled case of this name, or without one, lists them all.
void cases(std::string const& name);

/// Carries out a command line, and gives the exit status.
int dispatch(int argc, char** argv);

}  // namespace nuphar::detail
