#include "nuphar/io/npy.hpp"

#include "target.hpp"

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace nuphar;
  using namespace nuphar::detail;
  return feed(data, size, [](std::string const& bytes) {
    Scan const scan = parse_scan(bytes, "scan.npy", 3, 0.5);
    require(!scan.solid.empty() && std::ssize(scan.solid) == Region<3>{{}, scan.size}.size());
  });
}
