#include "nuphar/grid/transfer.hpp"

#include <map>

#include "nuphar/exec/loops.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "nuphar/exec/cuda/launch.hpp"
#endif

namespace nuphar::detail {
namespace {

/// Work overlaps the messages only if the interior has so many cells. For a smaller part, the extra
/// launches for the cells around the interior would take longer than the messages do.
constexpr std::int64_t least_to_overlap = on_gpu ? 1 << 21 : 1 << 12;

/// Memory for messages, which both kernels and MPI can reach.
class MessageBuffer {
 public:
  std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }

  /// A buffer that grows loses its contents.
  std::byte* room_for(std::int64_t bytes) {
    if (bytes <= size_) return data();
    fence();
    memory_.reset();
    size_ = bytes + bytes / 8;
    memory_ = allocated(size_);
    return data();
  }

 private:
  static std::shared_ptr<void> allocated(std::int64_t bytes) {
#ifdef KOKKOS_ENABLE_CUDA
    if (mpi_reads_gpus()) {
      // Some versions of Kokkos allocate from CUDA's memory pools, which MPI cannot share.
      void* memory = nullptr;
      check_cuda("messages", cudaMalloc(&memory, bytes));
      return {memory, cudaFree};
    }
#endif
    return {PinnedSpace().allocate(bytes),
            [bytes](void* memory) { PinnedSpace().deallocate(memory, bytes); }};
  }

  std::shared_ptr<void> memory_;
  std::int64_t size_ = 0;
};

/// What a context keeps for its halo exchanges.
struct Exchanges {
  MessageBuffer outgoing;
  MessageBuffer incoming;
  std::map<std::pair<Partition const*, std::array<int, 5>>, Transfer> halos;
};

Exchanges& exchanges() { return Context::current().resource<Exchanges>(); }

/// Copies boxes between two fields. Where `from` or `to` has no origin, `message` takes its place.
template <class Unit>
struct BoxCopy {
  CellBox const* boxes;
  RawField from;
  RawField to;
  std::byte* message;
  Unit factor;
  bool adds;

  /// A GPU's thread reads so many values before it writes any.
  static constexpr int batch = 4;
  static constexpr int lanes = on_gpu ? most_box_cells / batch : 1;  ///< The threads of one box.

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread) const {
    auto const number = static_cast<unsigned>(thread / lanes);
    int const c = static_cast<int>(number % to.components);
    CellBox const piece = boxes[number / to.components];
    Region<3> const& box = piece.cells;
    int const width = box.extent(0) * static_cast<int>(to.stride[0] / sizeof(Unit));
    int const rows = box.extent(1) * box.extent(2);
    auto const side = [&](RawField const& field, Index<3> const& corner) {
      auto const first = (piece.offset * to.components + c * box.size()) * to.stride[0];
      std::int64_t const line = width * sizeof(Unit);
      return field.origin != nullptr ? Rows{field.at(corner, c), field.stride[1], field.stride[2]}
                                     : Rows{message + first, line, line * box.extent(1)};
    };
    Rows const source = side(from, box.lower + piece.shift);
    Rows const target = side(to, box.lower);
    if constexpr (on_gpu) {
      Index<3> const size{width, box.extent(1), box.extent(2)};
      int const count = width * rows;
      for (int first = static_cast<int>(thread % lanes); first < count; first += batch * lanes) {
        auto const places =
            vec<batch>([&](auto k) { return place_in(size, min(first + k * lanes, count - 1)); });
        auto const values = vec<batch>([&](auto k) { return source(places[k]); });
        auto const old = vec<batch>([&](auto k) { return adds ? target(places[k]) : Unit(0); });
        each<batch>([&](auto k) {
          if (first + k * lanes < count) target(places[k]) = arrived(values[k], old[k]);
        });
      }
    } else {
      for (int z = 0; z < box.extent(2); ++z) {
        for (int y = 0; y < box.extent(1); ++y) {
          for (int x = 0; x < width; ++x)
            target({x, y, z}) = arrived(source({x, y, z}), adds ? target({x, y, z}) : Unit(0));
        }
      }
    }
  }

  /// A box in a field or in a message.
  struct Rows {
    std::byte* first;
    std::int64_t row_bytes;
    std::int64_t layer_bytes;

    KOKKOS_INLINE_FUNCTION Unit& operator()(Index<3> const& K) const {
      return reinterpret_cast<Unit*>(first + K[1] * row_bytes + K[2] * layer_bytes)[K[0]];
    }
  };

  KOKKOS_INLINE_FUNCTION Unit arrived(Unit value, Unit old) const {
    return factor == 1 && !adds ? value : Unit(factor * value + old);
  }

  /// Gives place number n in a box. It is so small that floats divide exactly, and they are faster.
  KOKKOS_INLINE_FUNCTION static Index<3> place_in(Index<3> const& size, int n) {
    auto const quotient = [](int a, int b) {
      return static_cast<int>((static_cast<float>(a) + 0.5F) * reciprocal(static_cast<float>(b)));
    };
    int const row = quotient(n, size[0]);
    int const layer = quotient(row, size[1]);
    return {n - row * size[0], row - layer * size[1], layer};
  }
};

template <class Unit>
void copy_as(Buffer<CellBox> const& boxes, RawField const& from, RawField const& to,
             std::byte* message, Arrival arrival) {
  launch_range<0, 128>(
      "ghosts", static_cast<std::int64_t>(boxes.size()) * to.components * BoxCopy<Unit>::lanes,
      BoxCopy<Unit>{boxes.data(), from, to, message, Unit(arrival.factor), arrival.adds});
}

void copy(Buffer<CellBox> const& boxes, RawField const& from, RawField const& to,
          std::byte* message, Arrival arrival = {}) {
  if (boxes.size() == 0) return;
  KernelTimer const timer("ghosts");
  switch (to.word) {
    case Word::byte: return copy_as<char>(boxes, from, to, message, arrival);
    case Word::single: return copy_as<float>(boxes, from, to, message, arrival);
    case Word::twice: return copy_as<double>(boxes, from, to, message, arrival);
  }
}

RawField in_message(RawField field) {
  field.origin = nullptr;
  return field;
}

std::int64_t cell_bytes(RawField const& field) { return field.components * field.stride[0]; }

std::vector<Message> messages(Route::Boxes const& list, std::byte* message, std::int64_t bytes) {
  std::vector<Message> all;
  all.reserve(list.neighbours.size());
  for (auto const& [rank, offset, cells] : list.neighbours)
    all.push_back({rank, {message + offset * bytes, static_cast<std::size_t>(cells * bytes)}});
  return all;
}

Buffer<CellBox> for_kernels(Route::Boxes const& list) {
  if (list.boxes.empty()) return {};
  Buffer<CellBox> copy(Kokkos::view_alloc("boxes", Kokkos::WithoutInitializing), list.boxes.size());
  copy_to_device(copy.data(), list.boxes.data(), list.boxes.size() * sizeof(CellBox));
  return copy;
}

bool overlaps(Route const& route) {
  return route.incoming.cells > 0 && route.interior.size() >= least_to_overlap;
}

/// Calls work(cells) for boxes that make up the rest of a rank's part.
void around_interior(Route const& route, Transfer::Work const& work) {
  Region<3> const& inner = route.interior;
  Region<3> rest = route.part;
  for (int j = 2; j >= 0; --j) {
    for (Region<3> const& box : {rest.along(j, rest.lower[j], inner.lower[j]),
                                 rest.along(j, inner.upper[j], rest.upper[j])}) {
      if (box.size() > 0) work(box);
    }
    rest = rest.along(j, inner.lower[j], inner.upper[j]);
  }
}

}  // namespace

struct Transfer::Plan {
  Route route;
  Buffer<CellBox> outgoing = for_kernels(route.outgoing);
  Buffer<CellBox> incoming = for_kernels(route.incoming);
  Buffer<CellBox> local = for_kernels(route.local);
};

Transfer::Transfer(Route route) : plan_(std::make_shared<Plan>(Plan{std::move(route)})) {}

void Transfer::send(RawField const& from, RawField const& to) const {
  Route const& route = plan_->route;
  if (route.outgoing.cells + route.incoming.cells == 0) return;
  std::byte* const out = exchanges().outgoing.room_for(route.outgoing.cells * cell_bytes(to));
  std::byte* const in = exchanges().incoming.room_for(route.incoming.cells * cell_bytes(to));
  copy(plan_->outgoing, from, in_message(to), out);
  fence();
  post(messages(route.outgoing, out, cell_bytes(to)), messages(route.incoming, in, cell_bytes(to)));
}

void Transfer::copy_own(RawField const& from, RawField const& to, Arrival arrival) const {
  copy(plan_->local, from, to, nullptr, arrival);
}

void Transfer::finish(RawField const& to, Arrival arrival) const {
  if (rank_count() == 1) return;
  {
    KernelTimer const timer("messages");
    deliver();
  }
  copy(plan_->incoming, in_message(to), to, exchanges().incoming.data(), arrival);
}

void Transfer::operator()(RawField const& from, RawField const& to, Arrival arrival) const {
  send(from, to);
  copy_own(from, to, arrival);
  finish(to, arrival);
}

void Transfer::beside(RawField const& field, std::function<void()> const& work) const {
  send(field, field);
  copy_own(field, field);
  work();
  finish(field);
}

void Transfer::during(RawField const& field, Work const& work) const {
  Route const& route = plan_->route;
  beside(field, [&] {
    if (overlaps(route)) work(route.interior);
  });
  overlaps(route) ? around_interior(route, work) : work(route.part);
}

void Transfer::after(RawField const& field, Work const& work,
                     std::function<void()> const& fill_sides) const {
  Route const& route = plan_->route;
  overlaps(route) ? around_interior(route, work) : work(route.part);
  fill_sides();
  send(field, field);
  if (overlaps(route)) {
    work(route.interior);
    fill_sides();
  }
  copy_own(field, field);
  finish(field);
}

bool overlap_pays(std::int64_t cells) {
  return rank_count() > 1 && cells / rank_count() >= 2 * least_to_overlap;
}

Transfer const& halo_of(Grid<3> const& grid, int dimensions, HaloDepth depth) {
  auto& halos = exchanges().halos;
  Partition const& partition = partition_of(grid.cells());
  int const wraps = sum<3>([&](auto j) { return int{grid.periodic[j]} << j; });
  std::pair const key{&partition,
                      std::array{dimensions, wraps, depth.below, depth.above, int{depth.corners}}};
  if (auto const known = halos.find(key); known != halos.end()) return known->second;
  return halos.emplace(key, Route(partition, nullptr, grid.periodic, dimensions, depth))
      .first->second;
}

}  // namespace nuphar::detail
