// The stencil layer: all that a program needs to write operators of its own.
#pragma once

#include "nuphar/core/error.hpp"
#include "nuphar/grid/field.hpp"
#include "nuphar/grid/ghosts.hpp"
#include "nuphar/grid/loops.hpp"
#include "nuphar/grid/runtime.hpp"
#include "nuphar/stencil/operators.hpp"
