#include "cli/commands.hpp"
#include "nuphar/core/error.hpp"
#include "nuphar/parallel/communicator.hpp"

int main(int argc, char** argv) {
  using nuphar::Error;
  nuphar::detail::Ranks ranks;
  auto const fail = [&](char const* message, Error::Kind kind) {
    return ranks.fail(static_cast<int>(kind), message);
  };
  try {
    return nuphar::detail::dispatch(argc, argv);
  } catch (Error const& error) {
    return fail(error.what(), error.kind());
  } catch (std::bad_alloc const&) {
    return fail("out of memory. Use fewer cells.", Error::Kind::resources);
  } catch (std::exception const& error) {
    return fail(error.what(), Error::Kind::resources);
  }
}
