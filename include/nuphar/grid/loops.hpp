// Release 1 declared public names at this path, so it forwards to their present header.
#pragma once

#include "nuphar/exec/loops.hpp"
#include "nuphar/exec/runtime.hpp"
#include "nuphar/grid/grid.hpp"
