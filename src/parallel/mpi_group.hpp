// The MPI communicators of one Runtime, and how its ranks end their work together, also when some
// have failed and others are still waiting for them. Only mpi.cpp includes this.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "nuphar/core/reduction.hpp"
#include "nuphar/core/stopwatch.hpp"
#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {

using Requests = std::vector<MPI_Request>;

inline bool is_complete(Requests& requests) {
  if (requests.empty()) return true;
  int done = 0;
  MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
  if (done != 0) requests.clear();
  return done != 0;
}

/// A value of a mixed reduction, with its place in a Reduction<2, 1>: 0 to add, 1 for the maximum.
struct Ruled {
  double value;
  double rule;
};

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature
inline void join_ruled(void* from, void* into, int* length, MPI_Datatype* /*type*/) {
  for (int n = 0; n < *length; ++n) {
    Ruled& total = static_cast<Ruled*>(into)[n];
    total.value = Reduction<2, 1>::join(static_cast<int>(total.rule), total.value,
                                        static_cast<Ruled*>(from)[n].value);
  }
}

enum class Operation { sum, ruled, wrapping_sum, bitwise_or };

/// One MPI communicator, with the operations that are under way on it.
struct Channel {
  int number;
  MPI_Comm comm = MPI_COMM_NULL;
  Requests receives;
  Requests others;          ///< These are sends, or one reduction.
  int reduction_count = 0;  ///< The values in that reduction, or 0 if there is none.
  Operation operation{};

  bool is_idle() { return is_complete(receives) && is_complete(others); }
};

class MpiGroup {
 public:
  explicit MpiGroup(MPI_Comm ranks) {
    MPI_Comm_dup(ranks, &notices_);
    MPI_Comm_rank(notices_, &rank_);
    MPI_Comm_size(notices_, &count_);
    MPI_Type_contiguous(2, MPI_DOUBLE, &ruled_value_);
    MPI_Type_commit(&ruled_value_);
    MPI_Op_create(join_ruled, 1, &join_by_rule_);
  }

  /// Frees what MPI holds for the group. MPI must still be running.
  void free() {
    for (auto& entry : channels_) MPI_Comm_free(&entry.second.comm);
    MPI_Comm_free(&notices_);
    MPI_Type_free(&ruled_value_);
    MPI_Op_free(&join_by_rule_);
  }

  Channel& open(MPI_Comm ranks) {
    MPI_Comm copy;
    MPI_Comm_dup(ranks, &copy);
    std::lock_guard const lock(mutex_);
    ++opened_;
    return channels_[opened_] = {opened_, copy};
  }

  void close(Channel& channel) {
    std::lock_guard const lock(mutex_);
    MPI_Comm_free(&channel.comm);
    channels_.erase(int{channel.number});
  }

  void start_reduction(Channel& channel, void* values, int count, Operation operation) const {
    std::array<MPI_Datatype, 4> const types{MPI_DOUBLE, ruled_value_, MPI_UINT64_T, MPI_BYTE};
    std::array<MPI_Op, 4> const rules{MPI_SUM, join_by_rule_, MPI_SUM, MPI_BOR};
    auto const n = static_cast<int>(operation);
    channel.reduction_count = count;
    channel.operation = operation;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, types[n], rules[n], channel.comm,
                   &channel.others.emplace_back());
  }

  bool has_notice_of_failure() const {
    int noticed = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, notices_, &noticed, MPI_STATUS_IGNORE);
    return noticed != 0;
  }

  /// Gives the status of the first rank that failed, or 0, and that rank prints its message.
  /// `waiting` is the channel on which this rank was waiting for others, if any. Afterwards no
  /// operation is under way, so MPI may be finalised.
  int agree_on_status(int status, char const* message, Channel const* waiting = nullptr) {
    static char const notice = 0;
    Requests requests;
    for (int other = 0; other < count_ && status != 0; ++other)
      MPI_Isend(&notice, 1, MPI_CHAR, other, 0, notices_, &requests.emplace_back());
    Report own{status};
    if (waiting != nullptr)
      own = {status, waiting->number, waiting->reduction_count, waiting->operation};
    std::vector<Report> const reports = gather(own, message);
    auto const first = std::ranges::find_if(reports, &Report::status);
    if (first == reports.end()) return 0;
    if (first - reports.begin() == rank_) print_error(message);
    std::fflush(nullptr);

    std::vector<char> notices(count_);
    for (int other = 0; other < count_; ++other) {
      if (reports[other].status != 0)
        MPI_Irecv(&notices[other], 1, MPI_CHAR, other, 0, notices_, &requests.emplace_back());
    }
    while (!is_complete(requests)) std::this_thread::yield();
    complete_operations(reports);
    return first->status;
  }

  std::atomic<bool> runtime_ended = false;

 private:
  /// Ranks that take more seconds than this to answer a notice of failure are aborted.
  static constexpr double patience = 30;

  /// A rank's status, and the reduction that it is waiting for, if any.
  struct Report {
    int status;
    int channel = 0;
    int reduction_count = 0;
    Operation operation{};
  };

  std::vector<Report> gather(Report const& own, char const* message) const {
    std::vector<Report> reports(count_);
    Requests request(1);
    MPI_Iallgather(&own, sizeof own, MPI_BYTE, reports.data(), sizeof own, MPI_BYTE, notices_,
                   request.data());
    for (Stopwatch const stopwatch; !is_complete(request);) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      if (own.status == 0 || stopwatch.seconds() < patience) continue;
      print_error(message);
      MPI_Abort(notices_, own.status);
    }
    return reports;
  }

  /// Ends the operations that a failure has left open. Receives are cancelled. Sends and reductions
  /// cannot be, so the other ranks receive the first, and join the second with zeros.
  void complete_operations(std::vector<Report> const& reports) {
    std::lock_guard const lock(mutex_);
    std::map<int, std::vector<Ruled>> zeros;
    for (Report const& report : reports) {
      if (report.reduction_count == 0 || channels_.at(report.channel).reduction_count > 0) continue;
      auto& values = zeros[report.channel] = std::vector<Ruled>(report.reduction_count);
      start_reduction(channels_.at(report.channel), values.data(), report.reduction_count,
                      report.operation);
    }
    for (auto& entry : channels_) {
      for (MPI_Request& request : entry.second.receives) {
        if (request != MPI_REQUEST_NULL) MPI_Cancel(&request);
      }
    }
    // A rank enters the barrier when its own operations are done, and receives until all have.
    Requests barrier;
    for (bool entered = false; !entered || !is_complete(barrier); std::this_thread::yield()) {
      bool idle = true;
      for (auto& entry : channels_) {
        discard_messages(entry.second.comm);
        idle = entry.second.is_idle() && idle;
      }
      if (idle && !std::exchange(entered, true)) MPI_Ibarrier(notices_, &barrier.emplace_back());
    }
    for (auto& entry : channels_) {
      discard_messages(entry.second.comm);
      entry.second.reduction_count = 0;
    }
  }

  static void discard_messages(MPI_Comm comm) {
    MPI_Status status;
    for (int found = 0; MPI_Iprobe(MPI_ANY_SOURCE, 0, comm, &found, &status), found != 0;) {
      int bytes = 0;
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      std::vector<char> unwanted(bytes);
      MPI_Recv(unwanted.data(), bytes, MPI_BYTE, status.MPI_SOURCE, 0, comm, MPI_STATUS_IGNORE);
    }
  }

  MPI_Comm notices_ = MPI_COMM_NULL;
  int rank_ = 0;
  int count_ = 1;
  MPI_Datatype ruled_value_{};
  MPI_Op join_by_rule_{};
  std::mutex mutex_;
  int opened_ = 0;
  std::map<int, Channel> channels_;
};

}  // namespace nuphar::detail
