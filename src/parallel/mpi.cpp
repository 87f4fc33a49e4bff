// The communicator of several ranks. No call here blocks inside MPI once the ranks have joined, so
// a rank that is waiting can still see another rank's notice of a failure.
#include "nuphar/core/error.hpp"
#include "nuphar/core/stopwatch.hpp"
#include "parallel/launcher.hpp"
#include "parallel/operations.hpp"

#ifdef NUPHAR_MPI

#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif
#include <sched.h>

#include <cstring>

#include "parallel/mpi_group.hpp"

namespace nuphar::detail {
namespace {

/// After a notice of failure, a rank waits this many seconds more. It may be about to meet the same
/// failure itself.
constexpr double grace = 1;

constexpr std::size_t most_bytes = std::size_t{1} << 30;

bool started_mpi = false;
std::atomic<int> living_runtimes = 0;

bool ask(int (*query)(int*)) {
  int answer = 0;
  query(&answer);
  return answer != 0;
}

bool is_usable() { return ask(MPI_Initialized) && !ask(MPI_Finalized); }

bool thread_may_call() {
  int level = 0;
  MPI_Query_thread(&level);
  return level >= MPI_THREAD_SERIALIZED || ask(MPI_Is_thread_main);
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

std::shared_ptr<MpiGroup> new_group(MPI_Comm ranks) {
  return {new MpiGroup(ranks), [](MpiGroup* group) {
            if (is_usable() && thread_may_call()) group->free();
            delete group;
          }};
}

class MpiCommunicator final : public Communicator {
 public:
  explicit MpiCommunicator(MPI_Comm ranks)
      : group_(new_group(ranks)), channel_(group_->open(ranks)) {
    MPI_Comm_rank(channel_.comm, &rank);
    MPI_Comm_size(channel_.comm, &count);
    local = find_local_ranks(channel_.comm);
    ++living_runtimes;
  }

  explicit MpiCommunicator(MpiCommunicator const* original)
      : group_(original->group_),
        channel_(group_->open(original->channel_.comm)),
        is_duplicate_(true) {
    rank = original->rank;
    count = original->count;
    local = original->local;
  }

  ~MpiCommunicator() override {
    if (!is_duplicate_ || !is_usable() || !thread_may_call()) return;
    bool const failed = std::uncaught_exceptions() > 0;
    // A Simulation that outlives its Runtime has to tell the other ranks of a failure itself.
    if (group_->runtime_ended)
      group_->agree_on_status(failed ? static_cast<int>(Error::Kind::resources) : 0, nullptr);
    // After a failure, other ranks may still be waiting on this channel.
    if (!failed) group_->close(channel_);
  }

  std::shared_ptr<Communicator> duplicate() override {
    if (count == 1) return Communicator::duplicate();
    // Duplicating blocks, so it must wait until all ranks have come this far without a failure.
    std::uint64_t arrived = 1;
    add({&arrived, 1});
    return std::make_shared<MpiCommunicator>(this);
  }

  int leave(int status, char const* message) override {
    --living_runtimes;
    group_->runtime_ended = true;
    if (!is_usable()) return Communicator::leave(status, message);
    int const first = group_->agree_on_status(status, message);
    // Where the whole process is Nuphar's, it must not go on as if all had gone well.
    if (first != 0 && status == 0 && started_mpi) end_process(first);
    return first;
  }

  void join(std::span<double> values, std::size_t sums) override {
    if (sums == values.size()) return all_reduce(values, Operation::sum);
    std::vector<Ruled> ruled(values.size());
    for (std::size_t n = 0; n < values.size(); ++n) ruled[n] = {values[n], n < sums ? 0.0 : 1.0};
    all_reduce(std::span(ruled), Operation::ruled);
    for (std::size_t n = 0; n < values.size(); ++n) values[n] = ruled[n].value;
  }

  void add(std::span<std::uint64_t> values) override {
    all_reduce(values, Operation::wrapping_sum);
  }
  void merge(std::span<std::byte> bytes) override { all_reduce(bytes, Operation::bitwise_or); }

  void post(std::vector<Message> const& outgoing, std::vector<Message> const& incoming) override {
    auto const start = [&](std::vector<Message> const& messages, auto const& call, Requests& list) {
      for (auto const& [other, bytes] : messages) {
        require_thread();
        for (std::size_t first = 0; first < bytes.size(); first += most_bytes) {
          call(bytes.data() + first, static_cast<int>(min(most_bytes, bytes.size() - first)),
               MPI_BYTE, other, 0, channel_.comm, &list.emplace_back());
        }
      }
    };
    start(incoming, MPI_Irecv, channel_.receives);
    start(outgoing, MPI_Isend, channel_.others);
    for (Message const& message : outgoing) {
      ++sent.messages;
      sent.bytes += static_cast<double>(message.bytes.size());
    }
  }

  void deliver() override {
    bool noticed = false;
    Stopwatch since_notice;
    for (std::uint64_t spins = 0; !channel_.is_idle(); ++spins) {
      if (spins < 256) continue;
      std::this_thread::yield();
      if (!noticed) {
        noticed = group_->has_notice_of_failure();
        since_notice = {};
      } else if (since_notice.seconds() > grace) {
        end_process(group_->agree_on_status(0, nullptr, &channel_));
      }
    }
    channel_.reduction_count = 0;
  }

 private:
  /// Ends a rank because another has failed. The other one reports the failure.
  [[noreturn]] void end_process(int status) const {
    // The program that started MPI may be using other ranks too, and only an abort ends those.
    started_mpi ? MPI_Finalize() : MPI_Abort(channel_.comm, status);
    // MPICH tells its launcher of a proper end from an exit handler, so the handlers must run.
    std::exit(status);
  }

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
  void all_reduce(std::span<T> values, Operation operation) {
    constexpr std::size_t most = most_bytes / sizeof(T);
    for (std::size_t first = 0; first < values.size() && count > 1; first += most) {
      require_thread();
      group_->start_reduction(channel_, &values[first],
                              static_cast<int>(min(most, values.size() - first)), operation);
      ++sent.reductions;
      deliver();
    }
  }

  std::shared_ptr<MpiGroup> group_;
  Channel& channel_;
  bool is_duplicate_ = false;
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
