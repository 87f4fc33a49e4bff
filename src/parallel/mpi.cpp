// The communicator of several ranks. No call here blocks inside MPI once the ranks have joined, so
// a rank that is waiting can still see another rank's notice of a failure.
#include "nuphar/core/error.hpp"
#include "parallel/channel.hpp"
#include "parallel/launcher.hpp"

#ifdef NUPHAR_MPI

#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <thread>

#include "nuphar/core/reduction.hpp"
#include "nuphar/core/stopwatch.hpp"

namespace nuphar::detail {
namespace {

/// After a notice of failure, a rank waits this many seconds more. It may be about to meet the same
/// failure itself.
constexpr double grace = 1;
/// Ranks that take more seconds than this to answer a notice of failure are aborted.
constexpr double patience = 30;

constexpr std::size_t most_bytes = std::size_t{1} << 30;

bool started_mpi = false;
std::atomic<int> living_runtimes = 0;
/// Whether a failure has left messages that will never complete. MPI must then not be finalised.
std::atomic<bool> abandoned = false;

using Requests = std::vector<MPI_Request>;

bool ask(int (*query)(int*)) {
  int answer = 0;
  query(&answer);
  return answer != 0;
}

bool is_usable() { return ask(MPI_Initialized) && !ask(MPI_Finalized) && !abandoned; }

bool thread_may_call() {
  int level = 0;
  MPI_Query_thread(&level);
  return level >= MPI_THREAD_SERIALIZED || ask(MPI_Is_thread_main);
}

bool is_complete(Requests& requests) {
  int done = 0;
  MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
  return done != 0;
}

/// MPI cannot start twice, so it runs until the process exits, and later Runtimes can use it too.
void start_mpi() {
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  started_mpi = true;
  std::atexit([] {
    if (living_runtimes == 0 && is_usable()) MPI_Finalize();
  });
  if (level < MPI_THREAD_FUNNELED) {
    throw Error(Error::Kind::resources,
                "this MPI allows no threads in its processes, and Nuphar has some. Use an MPI "
                "that provides MPI_THREAD_FUNNELED.");
  }
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (int const launched = launched_processes(); launched > 0 && launched != size) {
    throw Error(Error::Kind::bad_input,
                "the launcher started " + std::to_string(launched) + " tasks, but MPI joined " +
                    std::to_string(size) +
                    " of them. Give srun the option --mpi=pmix (srun --mpi=list shows the "
                    "choices), or use the mpirun of the MPI that Nuphar was built with.");
  }
}

LocalRanks find_local_ranks(MPI_Comm all) {
  LocalRanks local;
  MPI_Comm machine;
  MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local.rank);
  MPI_Comm_size(machine, &local.count);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> masks(local.count);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, masks.data(), sizeof own, MPI_BYTE, machine);
  MPI_Comm_free(&machine);
  auto const overlaps = [&](cpu_set_t other) {
    CPU_AND(&other, &other, &own);
    return CPU_COUNT(&other) > 0;
  };
  local.sharing_cores = max(static_cast<int>(std::ranges::count_if(masks, overlaps)), 1);
  return local;
}

/// A value of a mixed reduction, with its place in a Reduction<2, 1>: 0 to add, 1 for the maximum.
struct Ruled {
  double value;
  double rule;
};

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature
void join_ruled(void* from, void* into, int* length, MPI_Datatype* /*type*/) {
  for (int n = 0; n < *length; ++n) {
    Ruled& total = static_cast<Ruled*>(into)[n];
    total.value = Reduction<2, 1>::join(static_cast<int>(total.rule), total.value,
                                        static_cast<Ruled*>(from)[n].value);
  }
}

/// What a Runtime's communicator and all its duplicates share.
struct Group {
  MPI_Comm notices;
  MPI_Datatype ruled_value;
  MPI_Op join_by_rule;
  std::atomic<bool> runtime_ended = false;

  explicit Group(MPI_Comm ranks) {
    MPI_Comm_dup(ranks, &notices);
    MPI_Type_contiguous(2, MPI_DOUBLE, &ruled_value);
    MPI_Type_commit(&ruled_value);
    MPI_Op_create(join_ruled, 1, &join_by_rule);
  }

  ~Group() {
    if (!is_usable() || !thread_may_call()) return;
    MPI_Comm_free(&notices);
    MPI_Type_free(&ruled_value);
    MPI_Op_free(&join_by_rule);
  }

  Group(Group const&) = delete;
  Group& operator=(Group const&) = delete;
};

class MpiCommunicator final : public Communicator {
 public:
  explicit MpiCommunicator(MPI_Comm ranks) : group_(std::make_shared<Group>(ranks)) {
    MPI_Comm_dup(ranks, &work_);
    MPI_Comm_rank(work_, &rank);
    MPI_Comm_size(work_, &count);
    local = find_local_ranks(work_);
    ++living_runtimes;
  }

  explicit MpiCommunicator(MpiCommunicator* original)
      : group_(original->group_), is_duplicate_(true) {
    rank = original->rank;
    count = original->count;
    local = original->local;
    require_thread();
    Requests request(1);
    MPI_Comm_idup(original->work_, &work_, request.data());
    await(request);
  }

  ~MpiCommunicator() override {
    if (!is_usable() || !thread_may_call()) return;
    // A Simulation that outlives its Runtime has to tell the other ranks of a failure itself.
    if (is_duplicate_ && group_->runtime_ended)
      agree_on_status(std::uncaught_exceptions() > 0 ? failure : 0, nullptr, false);
    MPI_Comm_free(&work_);
  }

  std::shared_ptr<Communicator> duplicate() override {
    return count == 1 ? Communicator::duplicate() : std::make_shared<MpiCommunicator>(this);
  }

  int leave(int status, char const* message) override {
    --living_runtimes;
    group_->runtime_ended = true;
    if (!is_usable()) return Communicator::leave(status, message);
    int const first = agree_on_status(status, message, false);
    // Where the whole process is Nuphar's, it must not go on as if all had gone well.
    if (first != 0 && status == 0 && started_mpi) std::exit(first);
    return first;
  }

  void join(std::span<double> values, std::size_t sums) override {
    if (sums == values.size()) return all_reduce(values, MPI_DOUBLE, MPI_SUM);
    std::vector<Ruled> ruled(values.size());
    for (std::size_t n = 0; n < values.size(); ++n) ruled[n] = {values[n], n < sums ? 0.0 : 1.0};
    all_reduce(std::span(ruled), group_->ruled_value, group_->join_by_rule);
    for (std::size_t n = 0; n < values.size(); ++n) values[n] = ruled[n].value;
  }

  void add(std::span<std::uint64_t> values) override { all_reduce(values, MPI_UINT64_T, MPI_SUM); }
  void merge(std::span<std::byte> bytes) override { all_reduce(bytes, MPI_BYTE, MPI_BOR); }

  void post(std::vector<Message> const& outgoing, std::vector<Message> const& incoming) override {
    auto const start = [&](std::vector<Message> const& messages, auto const& call) {
      for (auto const& [other, bytes] : messages) {
        require_thread();
        for (std::size_t first = 0; first < bytes.size(); first += most_bytes) {
          call(bytes.data() + first, static_cast<int>(min(most_bytes, bytes.size() - first)),
               MPI_BYTE, other, 0, work_, &posted_.emplace_back());
        }
      }
    };
    start(incoming, MPI_Irecv);
    start(outgoing, MPI_Isend);
    for (Message const& message : outgoing) {
      ++sent.messages;
      sent.bytes += static_cast<double>(message.bytes.size());
    }
  }

  void deliver() override {
    if (!posted_.empty()) await(posted_);
  }

 private:
  static constexpr int failure = static_cast<int>(Error::Kind::resources);

  static void require_thread() {
    if (is_usable() && thread_may_call()) return;
    throw Error(Error::Kind::bad_input,
                is_usable() ? "MPI takes calls from the main thread only. To use several ranks "
                              "from other threads, call MPI_Init_thread with MPI_THREAD_MULTIPLE "
                              "before you make the Runtime."
                            : "MPI has ended, and the ranks still have work to share. Call "
                              "MPI_Finalize after the last use of Nuphar.");
  }

  template <class T>
  void all_reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) {
    constexpr std::size_t most = most_bytes / sizeof(T);
    for (std::size_t first = 0; first < values.size() && count > 1; first += most) {
      require_thread();
      Requests request(1);
      MPI_Iallreduce(MPI_IN_PLACE, &values[first],
                     static_cast<int>(min(most, values.size() - first)), type, operation, work_,
                     request.data());
      ++sent.reductions;
      await(request);
    }
  }

  void await(Requests& requests) {
    int noticed = 0;
    Stopwatch since_notice;
    for (std::uint64_t spins = 0; !is_complete(requests); ++spins) {
      if (spins < 256) continue;
      std::this_thread::yield();
      if (noticed == 0) {
        MPI_Iprobe(MPI_ANY_SOURCE, 0, group_->notices, &noticed, MPI_STATUS_IGNORE);
        since_notice = {};
      } else if (since_notice.seconds() > grace) {
        // An exception would free buffers that MPI still holds, so the job has to end here. The
        // pause lets the rank that failed print its message.
        int const status = agree_on_status(0, nullptr, true);
        std::this_thread::sleep_for(std::chrono::duration<double>(grace));
        MPI_Abort(work_, status);
      }
    }
    requests.clear();
  }

  /// Gives the status of the first rank that failed, or 0. A rank is `stranded` if it was waiting
  /// for a message from a rank that failed.
  int agree_on_status(int status, char const* message, bool stranded) {
    static char const notice = 0;
    Requests notices;
    for (int other = 0; other < count && status != 0; ++other)
      MPI_Isend(&notice, 1, MPI_CHAR, other, 0, group_->notices, &notices.emplace_back());
    int const own = stranded ? -1 : status;
    std::vector<int> statuses(count);
    Requests gathering(1);
    MPI_Iallgather(&own, 1, MPI_INT, statuses.data(), 1, MPI_INT, group_->notices,
                   gathering.data());
    for (Stopwatch const stopwatch; !is_complete(gathering);) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      if (status == 0 || stopwatch.seconds() < patience) continue;
      print_error(message);
      MPI_Abort(work_, status);
    }
    auto const first = std::ranges::find_if(statuses, [](int other) { return other > 0; });
    if (first - statuses.begin() == rank) print_error(message);
    std::fflush(nullptr);
    std::vector<char> received(count);
    for (int other = 0; other < count; ++other) {
      if (statuses[other] <= 0) continue;
      MPI_Irecv(&received[other], 1, MPI_CHAR, other, 0, group_->notices, &notices.emplace_back());
    }
    while (!is_complete(notices)) std::this_thread::yield();
    if (std::ranges::count(statuses, -1) > 0) abandoned = true;
    return first == statuses.end() ? 0 : *first;
  }

  std::shared_ptr<Group> group_;
  bool is_duplicate_ = false;
  MPI_Comm work_ = MPI_COMM_NULL;
  Requests posted_;
};

}  // namespace

std::shared_ptr<Communicator> join_launch() {
  if (!ask(MPI_Initialized) && was_launched()) start_mpi();
  if (is_usable()) return std::make_shared<MpiCommunicator>(MPI_COMM_WORLD);
  if (!was_launched()) return std::make_shared<Communicator>();
  throw Error(Error::Kind::bad_input,
              "MPI has ended, so a Runtime cannot join the ranks. Call MPI_Finalize later.");
}

std::shared_ptr<Communicator> join(std::span<std::byte const> mpi_comm) {
  MPI_Comm ranks = MPI_COMM_NULL;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): an MPI_Comm is a pointer in some MPIs
  if (mpi_comm.size() == sizeof ranks) std::memcpy(&ranks, mpi_comm.data(), mpi_comm.size());
  if (ranks != MPI_COMM_NULL && is_usable()) return std::make_shared<MpiCommunicator>(ranks);
  throw Error(Error::Kind::bad_input,
              "a Runtime needs a communicator that this rank belongs to, from the MPI that Nuphar "
              "was built with. Make it after MPI_Init, and only on that communicator's ranks.");
}

bool has_mpi() { return true; }

bool mpi_reads_gpus() {
#if (defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT) || MPICH_NUMVERSION >= 40100000
  int const supported = is_usable() ? MPIX_Query_cuda_support() : 0;
#else
  int const supported = setting("MPICH_GPU_SUPPORT_ENABLED");
#endif
  return setting("NUPHAR_CUDA_AWARE", supported) != 0;
}

}  // namespace nuphar::detail

#else

namespace nuphar::detail {

std::shared_ptr<Communicator> join_launch() {
  if (!was_launched()) return std::make_shared<Communicator>();
  throw Error(Error::Kind::bad_input,
              "this build has no MPI, and was started on several ranks. Install MPI and build "
              "again, or start one process.");
}

std::shared_ptr<Communicator> join(std::span<std::byte const> /*mpi_comm*/) {
  throw Error(Error::Kind::bad_input,
              "this build has no MPI, so a Runtime takes no communicator. Install MPI and build "
              "Nuphar again.");
}

bool has_mpi() { return false; }
bool mpi_reads_gpus() { return false; }

}  // namespace nuphar::detail

#endif
