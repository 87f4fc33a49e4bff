// Teams of threads that can wait for each other and add up their values. On a GPU they are its
// blocks. On a CPU a team is one thread, and a flat loop shares out the teams.
#pragma once

#include "nuphar/core/reduction.hpp"
#include "nuphar/exec/range.hpp"

namespace nuphar::detail {

/// A Reduction in the form of a Kokkos reducer.
template <class Rule>
class Reducer {
 public:
  using reducer = Reducer;
  using value_type = typename Rule::Values;
  using result_view_type = Kokkos::View<value_type, Space::memory_space, Kokkos::MemoryUnmanaged>;

  NUPHAR_INLINE explicit Reducer(value_type& result) : result_(&result) {}

  NUPHAR_INLINE void init(value_type& values) const { values = Rule::identity(); }
  NUPHAR_INLINE void join(value_type& total, value_type const& more) const {
    total = Rule::join(total, more);
  }
  NUPHAR_INLINE value_type& reference() const { return *result_; }
  NUPHAR_INLINE result_view_type view() const { return result_view_type(result_); }
  NUPHAR_INLINE bool references_scalar() const { return true; }

 private:
  value_type* result_;
};

/// One thread's view of its team, which has `GpuThreads` threads on a GPU.
template <int GpuThreads>
struct Team {
  using Member = Kokkos::TeamPolicy<Space>::member_type;
  static constexpr int threads = on_gpu ? GpuThreads : 1;

  int number;
  int thread = 0;
  Member const* member = nullptr;

  /// Only the portable loops call this.
  NUPHAR_INLINE void barrier() const {
    if constexpr (on_gpu) member->team_barrier();
  }

  /// Joins the values of all the team's threads, in the same order on every run, for the first one.
  template <class Rule>
  NUPHAR_INLINE typename Rule::Values joined(typename Rule::Values values) const {
#if defined(NUPHAR_TUNED_CUDA) && NUPHAR_DEVICE_PASS
    return joined_in_block<Rule, threads>(values);
#else
    if constexpr (on_gpu) member->team_reduce(Reducer<Rule>(values));
    return values;
#endif
  }
};

template <int GpuThreads, class Work>
struct TeamKernel {
  Work work;

  NUPHAR_INLINE void operator()(typename Team<GpuThreads>::Member const& member) const {
    work(Team<GpuThreads>{member.league_rank(), member.team_rank(), &member});
  }

  NUPHAR_INLINE void operator()(unsigned block, unsigned thread) const {
    work(Team<GpuThreads>{static_cast<int>(block), static_cast<int>(thread)});
  }
};

/// Calls work(team) on every thread of so many teams. The tuned loops leave room for `Resident`
/// teams on each multiprocessor.
template <int GpuThreads, int Resident = 1, class Work>
void launch_teams(char const* label, int teams, Work work) {
  if (teams == 0) return;
#ifdef NUPHAR_TUNED_CUDA
  launch_blocks<GpuThreads, Resident>(label, teams, TeamKernel<GpuThreads, Work>{std::move(work)});
#else
  if constexpr (on_gpu) {
    using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<GpuThreads, 1>>;
    Kokkos::parallel_for(label, light_weight(Policy(space(), teams, GpuThreads)),
                         TeamKernel<GpuThreads, Work>{std::move(work)});
    check_launch(label);
  } else {
    launch_range(label, teams,
                 [&](std::int64_t n) { work(Team<GpuThreads>{static_cast<int>(n)}); });
  }
#endif
}

/// The team of a reduction.
using ReductionTeam = Team<256>;

/// Stores each team's total of terms(team) over its threads.
template <class Rule, class Terms>
struct StoreTotal {
  Terms terms;
  typename Rule::Values* totals;

  NUPHAR_INLINE void operator()(ReductionTeam const& team) const {
    auto const total = team.joined<Rule>(terms(team));
    if (team.thread == 0) totals[team.number] = total;
  }
};

/// Sends each team's total of terms(team) to the host.
template <class Rule, class Terms>
KernelResults team_totals(char const* label, int teams, Terms terms) {
  KernelResults results = expect_results(label, std::size_t{Rule::size} * teams);
  auto* const totals = reinterpret_cast<typename Rule::Values*>(results.room.data());
  launch_teams<256>(label, teams, StoreTotal<Rule, Terms>{std::move(terms), totals});
  return results;
}

}  // namespace nuphar::detail
