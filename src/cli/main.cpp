#include <optional>

#include "cli/commands.hpp"
#include "nuphar/core/error.hpp"
#include "nuphar/exec/device.hpp"
#include "nuphar/parallel/context.hpp"

int main(int argc, char** argv) {
  using nuphar::Error;
  std::optional<nuphar::detail::RuntimeContext> ranks;
  auto const fail = [&](char const* message, Error::Kind kind) {
    if (ranks) return ranks->finish(static_cast<int>(kind), message);
    nuphar::detail::print_error(message);
    return static_cast<int>(kind);
  };
  try {
    ranks.emplace();
    nuphar::detail::yield_busy_cores();
    return nuphar::detail::dispatch(argc, argv);
  } catch (Error const& error) {
    return fail(error.what(), error.kind());
  } catch (std::bad_alloc const&) {
    return fail("out of memory. Use fewer cells.", Error::Kind::resources);
  } catch (std::exception const& error) {
    return fail(error.what(), Error::Kind::resources);
  }
}
