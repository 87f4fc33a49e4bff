// What the fuzz targets share. A reader may refuse its input as bad; all else that it throws, and
// whatever it accepts and cannot then be used, is a fault.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Calls read(bytes), and gives what libFuzzer expects back.
int feed(std::uint8_t const* data, std::size_t size, auto const& read) {
  try {
    read(std::string(data, data + size));
  } catch (Error const& error) {
    require(error.kind() == Error::Kind::bad_input);
  }
  return 0;
}

}  // namespace nuphar::detail
