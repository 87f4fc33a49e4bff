// The processes of a run, and all that passes between them. Without MPI there is one. Every rank
// must make the same calls in the same order, but for those that only ask who it is.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace nuphar::detail {

/// Joins the other processes that a launcher such as mpirun started, unless that has been done.
class Ranks {
 public:
  Ranks();
  /// If an exception is on its way, this is a failure with status 4.
  ~Ranks();
  Ranks(Ranks const&) = delete;
  Ranks& operator=(Ranks const&) = delete;

  /// Ends the run with an exit status, also on ranks that have met no failure and wait for this
  /// one. Of all that fail, the first prints its message. Gives that one's status.
  int fail(int status, char const* message);

 private:
  bool owner_;
};

bool has_mpi();
int this_rank();
int rank_count();
inline bool is_root() { return this_rank() == 0; }

/// The same among the ranks on this machine.
int local_rank();
int local_rank_count();

/// Whether messages may start and end in a GPU's memory.
bool mpi_reads_gpus();

/// Makes the first `sums` values their sums over the ranks, and the rest their largest, or NaN.
void join_ranks(std::span<double> values, std::size_t sums);

/// Sums that wrap around.
void add_over_ranks(std::span<std::uint64_t> values);

/// Each byte is zero on all ranks but one, and all get that one's.
void merge_over_ranks(std::span<std::byte> bytes);

inline double sum_over_ranks(double value) {
  join_ranks({&value, 1}, 1);
  return value;
}

inline bool on_any_rank(bool holds) { return sum_over_ranks(holds ? 1 : 0) > 0; }
inline void wait_for_ranks() { sum_over_ranks(0); }

/// The root's text, or its vector of plain values.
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

/// Starts to send and to receive. Only the ranks that are named take part.
void post(std::vector<Message> const& outgoing, std::vector<Message> const& incoming);

/// Waits for all that was posted.
void deliver();

/// Running counts of what this rank has sent.
struct MessageCounts {
  double messages = 0;
  double bytes = 0;
  double reductions = 0;
};

MessageCounts const& message_counts();

}  // namespace nuphar::detail
