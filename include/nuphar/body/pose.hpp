// Release 1 declared public names at this path, so it forwards to their present header.
#pragma once

#include "nuphar/motion/pose.hpp"
