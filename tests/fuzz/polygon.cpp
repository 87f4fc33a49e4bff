#include "nuphar/shape/polygon.hpp"

#include "nuphar/io/number_table.hpp"
#include "target.hpp"

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace nuphar::detail;
  return feed(data, size, [](std::string const& text) {
    Polygon const polygon(outline_in(parse_table(text, "outline.dat")));
    Box const box = polygon.box();
    Surface const surface = polygon.view()(box.low + 0.3 * box.extent());
    require(std::isfinite(surface.distance) && std::isfinite(norm(surface.normal)));
  });
}
