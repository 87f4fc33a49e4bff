// The stencil framework: all that a program needs to write operators and PDEs of its own. The flow
// solver is in nuphar/simulation.hpp.
#pragma once

#include "nuphar/core/error.hpp"
#include "nuphar/core/mat.hpp"
#include "nuphar/core/ode.hpp"
#include "nuphar/exec/runtime.hpp"
#include "nuphar/grid/array.hpp"
#include "nuphar/grid/edge_field.hpp"
#include "nuphar/io/particle_snapshots.hpp"
#include "nuphar/io/snapshots.hpp"
#include "nuphar/particles/deposit.hpp"
#include "nuphar/poisson/poisson.hpp"
#include "nuphar/run/job.hpp"
#include "nuphar/stencil/gradients.hpp"
#include "nuphar/stencil/operators.hpp"
#include "nuphar/stencil/runge_kutta.hpp"
#include "nuphar/version.hpp"
