#include "nuphar/parallel/communicator.hpp"

#include <atomic>
#include <cstdio>

#include "nuphar/core/error.hpp"
#include "nuphar/parallel/context.hpp"
#include "parallel/launcher.hpp"
#include "parallel/operations.hpp"

namespace nuphar::detail {
namespace {

// A program may still ask for these after its Runtime has ended, to print on one rank alone.
std::atomic<int> last_rank = 0;
std::atomic<int> last_count = 1;

Communicator& current() { return *Context::current().communicator(); }

}  // namespace

void print_error(char const* message) {
  std::fflush(stdout);
  if (message != nullptr) std::fprintf(stderr, "error: %s\n", message);
}

int Communicator::leave(int status, char const* message) {
  print_error(message);
  return status;
}

std::shared_ptr<Communicator> single_rank() { return std::make_shared<Communicator>(); }

std::shared_ptr<Communicator> stand_alone() {
  if (was_launched()) {
    throw Error(Error::Kind::bad_input,
                "this program was started on several ranks, and has no nuphar::Runtime to join "
                "them. Declare one first in main, after any Kokkos::initialize. To run each rank "
                "on its own, write Runtime(MPI_COMM_SELF).");
  }
  thread_local auto const alone = single_rank();
  return alone;
}

std::shared_ptr<Communicator> duplicate_communicator() { return current().duplicate(); }

int leave(Communicator& communicator, int status, char const* message) {
  last_rank = communicator.rank;
  last_count = communicator.count;
  return communicator.leave(status, message);
}

int this_rank() {
  Context const* const context = Context::find();
  return context != nullptr ? context->communicator()->rank : last_rank.load();
}

int rank_count() {
  Context const* const context = Context::find();
  return context != nullptr ? context->communicator()->count : last_count.load();
}

LocalRanks local_ranks() { return current().local; }
MessageCounts const& message_counts() { return current().sent; }

void join_ranks(std::span<double> values, std::size_t sums) { current().join(values, sums); }
void add_over_ranks(std::span<std::uint64_t> values) { current().add(values); }
void merge_over_ranks(std::span<std::byte> bytes) { current().merge(bytes); }

void post(std::vector<Message> const& outgoing, std::vector<Message> const& incoming) {
  current().post(outgoing, incoming);
}

void deliver() { current().deliver(); }

void as_root(std::function<void()> const& work) {
  if (current().count == 1) return work();
  std::string message;
  double status = 0;
  try {
    if (is_root()) work();
  } catch (Error const& error) {
    message = error.what();
    status = static_cast<int>(error.kind());
  }
  status = sum_over_ranks(status);
  if (status != 0) throw Error(static_cast<Error::Kind>(status), from_root(message));
}

}  // namespace nuphar::detail
