#include "mesh_target.hpp"

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  return nuphar::detail::feed_mesh(data, size, "mesh.stl");
}
