// The ranks of a run, and all that passes between them. Without MPI there is one rank. The
// functions act on the communicator of the current Context. All ranks must make the same calls in
// the same order, except for the calls that only ask about a rank's number.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace nuphar::detail {

/// A set of ranks with a channel of their own, so that their messages mix with no others.
class Communicator;

/// Joins all the processes that a launcher such as mpirun started, or else this process alone.
std::shared_ptr<Communicator> join_launch();

/// Joins the ranks of a program's MPI_Comm, which is passed as its bytes.
std::shared_ptr<Communicator> join(std::span<std::byte const> mpi_comm);

/// A communicator of this process alone, which makes no calls to MPI.
std::shared_ptr<Communicator> single_rank();

/// The communicator of a process that has no Runtime. This throws under a launcher, where each
/// process would otherwise solve the whole problem unawares.
std::shared_ptr<Communicator> stand_alone();

/// Gives the current ranks another channel.
std::shared_ptr<Communicator> duplicate_communicator();

/// Ends the ranks' work together. A rank that failed passes its exit status, which also stops the
/// ranks that are waiting for it. The first rank that failed prints its message, and all ranks
/// return its status, or 0 if none failed.
int leave(Communicator& communicator, int status, char const* message);

/// Prints "error: " and the message to stderr, unless the message is null.
void print_error(char const* message);

bool has_mpi();
int this_rank();
int rank_count();
inline bool is_root() { return this_rank() == 0; }

/// This rank's place among those on the same machine.
struct LocalRanks {
  int rank = 0;
  int count = 1;
  int sharing_cores = 1;  ///< The ranks that may run on this rank's cores, itself included.
};

LocalRanks local_ranks();

/// Whether messages may start and end in a GPU's memory.
bool mpi_reads_gpus();

/// Replaces each of the first `sums` values by its sum over the ranks, and each of the others by
/// its maximum. A NaN on any rank makes the maximum NaN.
void join_ranks(std::span<double> values, std::size_t sums);

/// Replaces each value by its sum over the ranks, modulo 2^64.
void add_over_ranks(std::span<std::uint64_t> values);

/// Gives all ranks the bytes that any of them has. Each byte must be zero on all ranks but one.
void merge_over_ranks(std::span<std::byte> bytes);

inline double sum_over_ranks(double value) {
  join_ranks({&value, 1}, 1);
  return value;
}

inline bool on_any_rank(bool holds) { return sum_over_ranks(holds ? 1 : 0) > 0; }
inline void wait_for_ranks() { sum_over_ranks(0); }

/// Broadcasts the root's string, or its vector of plain values.
template <class List>
List from_root(List list) {
  if (!is_root()) list.clear();
  list.resize(static_cast<std::size_t>(sum_over_ranks(static_cast<double>(list.size()))));
  merge_over_ranks(std::as_writable_bytes(std::span(list)));
  return list;
}

/// Calls work() on the root alone. An Error from it is thrown on all ranks.
void as_root(std::function<void()> const& work);

struct Message {
  int rank;
  std::span<std::byte> bytes;
};

/// Starts to send and to receive messages. Only the ranks that they name take part.
void post(std::vector<Message> const& outgoing, std::vector<Message> const& incoming);

/// Waits until all posted messages have been sent and received.
void deliver();

/// Running counts of what this rank has sent.
struct MessageCounts {
  double messages = 0;
  double bytes = 0;
  double reductions = 0;
};

MessageCounts const& message_counts();

}  // namespace nuphar::detail
