#include "case/case.hpp"

#include "target.hpp"

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace nuphar::detail;
  return feed(data, size, [](std::string const& text) {
    // These keys would open files, and their readers have targets of their own.
    if (text.find("file") != std::string::npos || text.find("copies") != std::string::npos) return;
    // The case as run must be a case again.
    std::string const as_run = parse_case(text, "case.toml", {"time.end=1"}).document.text;
    try {
      parse_case(as_run, "case.toml");
    } catch (nuphar::Error const&) {
      require(false);
    }
  });
}
