#include "nuphar/parallel/communicator.hpp"

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <utility>

#include "nuphar/core/error.hpp"

#ifdef NUPHAR_MPI
#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <climits>
#include <thread>

#include "nuphar/exec/reduction.hpp"
#include "nuphar/exec/runtime.hpp"
#endif

namespace nuphar::detail {
namespace {

int rank = 0;
int count = 1;
int rank_here = 0;
int count_here = 1;
MessageCounts sent;

int setting(char const* name) {
  char const* const text = std::getenv(name);
  return text == nullptr ? 0 : std::atoi(text);
}

/// Whether this is one of several processes, by what launchers put in the environment.
bool was_launched() {
  if (std::getenv("NUPHAR_MPI") != nullptr) return setting("NUPHAR_MPI") > 0;
  return setting("OMPI_COMM_WORLD_SIZE") > 1 || setting("PMI_SIZE") > 1 ||
         setting("SLURM_STEP_NUM_TASKS") > 1 || setting("PALS_LOCAL_SIZE") > 0;
}

void print_error(char const* message) {
  std::fflush(stdout);
  if (message != nullptr) std::fprintf(stderr, "error: %s\n", message);
}

}  // namespace

int this_rank() { return rank; }
int rank_count() { return count; }
int local_rank() { return rank_here; }
int local_rank_count() { return count_here; }
MessageCounts const& message_counts() { return sent; }

void as_root(std::function<void()> const& work) {
  if (count == 1) return work();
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

#ifdef NUPHAR_MPI

// No call here blocks inside MPI. So a rank that waits can see another's notice of a failure.
namespace {

/// In seconds. A rank that is about to meet the same failure gets this long to finish its wait.
constexpr double grace = 1;
/// Ranks that take longer than this to answer a failure are killed.
constexpr double patience = 30;

constexpr std::size_t most_bytes = std::size_t{1} << 30;

bool joined = false;
bool started_mpi = false;
MPI_Comm work;
MPI_Comm notices;
MPI_Datatype ruled_value;
MPI_Op join_by_rule;
std::vector<MPI_Request> posted;

struct Ruled {
  double value;
  double rule;  ///< Its place in a Reduction<2, 1>.
};

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature
void join_ruled(void* from, void* into, int* length, MPI_Datatype* /*type*/) {
  for (int n = 0; n < *length; ++n) {
    Ruled& total = static_cast<Ruled*>(into)[n];
    total.value = Reduction<2, 1>::join(static_cast<int>(total.rule), total.value,
                                        static_cast<Ruled*>(from)[n].value);
  }
}

bool is_delivered(std::vector<MPI_Request>& requests) {
  int done = 0;
  MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
  return done != 0;
}

/// Every rank ends here, with a status of zero unless it has failed.
int part_ways(int status, char const* message) {
  static char const notice = 0;
  for (int other = 0; other < count && status != 0; ++other) {
    MPI_Request request;
    MPI_Isend(&notice, 1, MPI_CHAR, other, 0, notices, &request);
    MPI_Request_free(&request);
  }
  int first = status == 0 ? INT_MAX : 256 * rank + status;
  std::vector<MPI_Request> request(1);
  MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, notices, request.data());
  for (Stopwatch const stopwatch; !is_delivered(request);) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    if (status == 0 || stopwatch.seconds() < patience) continue;
    print_error(message);
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  if (first / 256 == rank) print_error(message);
  std::fflush(nullptr);
  joined = false;
  if (started_mpi) MPI_Finalize();
  return first == INT_MAX ? 0 : first % 256;
}

void await(std::vector<MPI_Request>& requests) {
  int noticed = 0;
  Stopwatch since_notice;
  for (std::uint64_t spins = 0; !is_delivered(requests); ++spins) {
    if (spins < 256) continue;
    std::this_thread::yield();
    if (noticed == 0) {
      MPI_Iprobe(MPI_ANY_SOURCE, 0, notices, &noticed, MPI_STATUS_IGNORE);
      since_notice = {};
    } else if (since_notice.seconds() > grace) {
      // An exception would free buffers that MPI still holds.
      std::_Exit(part_ways(0, nullptr));
    }
  }
  requests.clear();
}

template <class T>
void all_reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) {
  constexpr std::size_t most = most_bytes / sizeof(T);
  for (std::size_t first = 0; first < values.size() && count > 1; first += most) {
    std::vector<MPI_Request> request(1);
    MPI_Iallreduce(MPI_IN_PLACE, &values[first], static_cast<int>(min(most, values.size() - first)),
                   type, operation, work, request.data());
    ++sent.reductions;
    await(request);
  }
}

}  // namespace

Ranks::Ranks() {
  int running = 0;
  MPI_Initialized(&running);
  owner_ = !joined && (running != 0 || was_launched());
  if (!owner_) return;
  joined = true;
  started_mpi = running == 0;
  if (int level = 0; started_mpi) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_dup(MPI_COMM_WORLD, &work);
  MPI_Comm_dup(MPI_COMM_WORLD, &notices);
  MPI_Comm_rank(work, &rank);
  MPI_Comm_size(work, &count);
  MPI_Comm machine;
  MPI_Comm_split_type(work, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &rank_here);
  MPI_Comm_size(machine, &count_here);
  MPI_Comm_free(&machine);
  MPI_Type_contiguous(2, MPI_DOUBLE, &ruled_value);
  MPI_Type_commit(&ruled_value);
  MPI_Op_create(join_ruled, 1, &join_by_rule);
}

Ranks::~Ranks() {
  if (!owner_ || !joined) return;
  bool const failed = std::uncaught_exceptions() > 0;
  int const status = part_ways(failed ? static_cast<int>(Error::Kind::resources) : 0, nullptr);
  if (status != 0 && !failed) std::_Exit(status);
}

int Ranks::fail(int status, char const* message) {
  if (std::exchange(owner_, false)) return part_ways(status, message);
  print_error(message);
  return status;
}

bool has_mpi() { return true; }

bool mpi_reads_gpus() {
  if (std::getenv("NUPHAR_CUDA_AWARE") != nullptr) return setting("NUPHAR_CUDA_AWARE") != 0;
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return joined && MPIX_Query_cuda_support() != 0;
#else
  return setting("MPICH_GPU_SUPPORT_ENABLED") != 0;
#endif
}

void join_ranks(std::span<double> values, std::size_t sums) {
  if (count == 1 || sums == values.size()) return all_reduce(values, MPI_DOUBLE, MPI_SUM);
  std::vector<Ruled> ruled(values.size());
  for (std::size_t n = 0; n < values.size(); ++n) ruled[n] = {values[n], n < sums ? 0.0 : 1.0};
  all_reduce(std::span(ruled), ruled_value, join_by_rule);
  for (std::size_t n = 0; n < values.size(); ++n) values[n] = ruled[n].value;
}

void add_over_ranks(std::span<std::uint64_t> values) { all_reduce(values, MPI_UINT64_T, MPI_SUM); }

void merge_over_ranks(std::span<std::byte> bytes) { all_reduce(bytes, MPI_BYTE, MPI_BOR); }

void post(std::vector<Message> const& outgoing, std::vector<Message> const& incoming) {
  auto const start = [](std::vector<Message> const& messages, auto const& call) {
    for (auto const& [other, bytes] : messages) {
      for (std::size_t first = 0; first < bytes.size(); first += most_bytes) {
        call(bytes.data() + first, static_cast<int>(min(most_bytes, bytes.size() - first)),
             MPI_BYTE, other, 0, work, &posted.emplace_back());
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

void deliver() {
  if (!posted.empty()) await(posted);
}

#else

Ranks::Ranks() : owner_(false) {
  if (!was_launched()) return;
  print_error(
      "this build has no MPI, and was started on several ranks. Install MPI and build again, or "
      "start one process.");
  std::exit(static_cast<int>(Error::Kind::bad_input));
}

Ranks::~Ranks() = default;

int Ranks::fail(int status, char const* message) {
  print_error(message);
  return status;
}

bool has_mpi() { return false; }
bool mpi_reads_gpus() { return false; }
void join_ranks(std::span<double> /*values*/, std::size_t /*sums*/) {}
void add_over_ranks(std::span<std::uint64_t> /*values*/) {}
void merge_over_ranks(std::span<std::byte> /*bytes*/) {}
void post(std::vector<Message> const& /*outgoing*/, std::vector<Message> const& /*incoming*/) {}
void deliver() {}

#endif

}  // namespace nuphar::detail
