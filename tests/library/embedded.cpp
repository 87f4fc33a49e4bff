// A program that has Nuphar inside it, and starts and ends things in the order that its argument
// names. embedded_test.py runs it.
#include <unistd.h>

#include <cstdio>
#include <map>
#include <nuphar/simulation.hpp>
#include <thread>

#ifdef NUPHAR_MPI
#include <mpi.h>
#endif

using namespace nuphar;

/// Prints the count of ranks, and a sum that needs all of them.
void work() {
  Grid<2> const grid{{16, 16}};
  Field<double, 2> const p("p", grid);
  p.fill(1);
  std::printf("ranks %d sum %g\n", Runtime::ranks(), reduce("sum", grid.cells(), p));
}

namespace {

using Flow = Simulation<double, 2>;

std::unique_ptr<Flow> new_flow() {
  return std::make_unique<Flow>(Case::load("cylinder", {"parameters.n=4"}));
}

void print_drag(Flow& flow) {
  for (int n = 0; n < 3; ++n) flow.step();
  std::printf("drag %.4f\n", flow.force("cylinder")[0]);
}

void twice() {
  for (int turn = 0; turn < 2; ++turn) {
    Runtime const runtime;
    work();
  }
}

void outlive() {
  std::unique_ptr<Flow> flow;
  {
    Runtime const runtime;
    print_drag(*new_flow());
    flow = new_flow();
  }
  print_drag(*flow);
}

/// The last rank fails while the others wait for its ghosts.
void one_fails() {
  Runtime const runtime;
  auto const flow = std::make_unique<Flow>(Case::load("cylinder"));
  if (Runtime::rank() == Runtime::ranks() - 1) throw std::runtime_error("the last rank gives up");
  flow->step();
}

void own_kokkos() {
  Kokkos::initialize();
  Runtime const runtime;
  work();
  Kokkos::finalize();
}

void no_runtime() {
  Kokkos::ScopeGuard const kokkos;
  work();
}

void environment() {
  auto const variables = [] {
    std::vector<std::string> all;
    for (char** entry = environ; *entry != nullptr; ++entry) all.emplace_back(*entry);
    return all;
  };
  auto const before = variables();
  Runtime const runtime;
  new_flow()->step();
  std::puts(variables() == before ? "same" : "changed");
}

#ifdef NUPHAR_MPI

void own_mpi() {
  MPI_Init(nullptr, nullptr);
  Runtime const runtime;
  auto const flow = new_flow();
  work();
  MPI_Finalize();
}

/// The first rank does something else.
void some_ranks() {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm some;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, rank, &some);
  if (rank > 0) {
    Runtime const runtime(some);
    work();
    print_drag(*new_flow());
  }
  MPI_Finalize();
}

void threads() {
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
  {
    Runtime const runtime;
    auto const first = new_flow();
    auto const second = new_flow();
    std::jthread const other([&] { print_drag(*first); });
    print_drag(*second);
  }
  MPI_Finalize();
}

#endif

}  // namespace

int main(int argc, char** argv) try {
  std::map<std::string, void (*)()> orders{
      {"twice", twice},           {"outlive", outlive},       {"one-fails", one_fails},
      {"own-kokkos", own_kokkos}, {"no-runtime", no_runtime}, {"environment", environment}};
#ifdef NUPHAR_MPI
  orders.insert({{"own-mpi", own_mpi}, {"some-ranks", some_ranks}, {"threads", threads}});
#endif
  orders.at(argv[argc - 1])();
} catch (std::exception const& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  auto const* const known = dynamic_cast<Error const*>(&error);
  return static_cast<int>(known != nullptr ? known->kind() : Error::Kind::resources);
}
