#pragma once

#include "nuphar/case.hpp"
#include "nuphar/flow/stepper.hpp"
#include "nuphar/run/job_control.hpp"

namespace nuphar::detail {

/// The part of a Simulation that does not depend on its types: a case to amend, start and run.
class Driver {
 public:
  Driver(Case const& from, int dimensions, bool double_precision);
  ~Driver();
  Driver(Driver const&) = delete;
  Driver& operator=(Driver const&) = delete;

  // Before the start. A name that does not fit gets an Error.
  Setup& setup();
  /// The number of a body. With `add`, a new name makes a new body.
  int body(std::string const& name, bool add = false);
  /// The number of a side that holds a velocity.
  int side(std::string const& name);
  /// Adds a field to the snapshots, and gives its number.
  int add_field(std::string const& name, int components);

  void start(FlowMaker const& make);
  Stepper& stepper() const { return *stepper_; }
  ProgramState& state() { return state_; }
  int run(RunOptions const& options, std::function<void()> const& after_step);

 private:
  std::unique_ptr<CaseFile> case_;
  std::unique_ptr<Stepper> stepper_;
  ProgramState state_;
};

}  // namespace nuphar::detail
