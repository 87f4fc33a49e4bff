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
  int lanes;  ///< The threads that share the copy of one box.

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread) const {
    CellBox const piece = boxes[static_cast<unsigned>(thread) / lanes];
    Region<3> const& box = piece.cells;
    int const width = box.extent(0) * static_cast<int>(to.stride[0] / sizeof(Unit));
    int const rows = box.extent(1) * box.extent(2);
    int const across = min(lanes, width);
    int const down = lanes / across;
    int const lane = static_cast<int>(static_cast<unsigned>(thread) % lanes);
    if (lane >= across * down) return;
    for (int c = 0; c < to.components; ++c) {
      auto const first = (piece.offset * to.components + c * box.size()) * to.stride[0];
      for (int row = lane / across; row < rows; row += down) {
        Index<3> const I = box.lower + Index<3>{0, row % box.extent(1), row / box.extent(1)};
        auto const place = [&](RawField const& field, Index<3> const& J) {
          return field.origin != nullptr ? reinterpret_cast<Unit*>(field.at(J, c))
                                         : reinterpret_cast<Unit*>(message + first) + row * width;
        };
        Unit const* const source = place(from, I + piece.shift);
        Unit* const target = place(to, I);
        if (factor == 1 && !adds) {
          for (int n = lane % across; n < width; n += across) target[n] = source[n];
          continue;
        }
        for (int n = lane % across; n < width; n += across)
          target[n] = Unit(factor * source[n] + (adds ? target[n] : 0));
      }
    }
  }
};

template <class Unit>
void copy_as(Buffer<CellBox> const& boxes, RawField const& from, RawField const& to,
             std::byte* message, Arrival arrival) {
  // Many boxes fill a GPU with fewer threads each, which have fewer places to work out.
  int const lanes = on_gpu ? (boxes.size() > 512 ? 256 : 1024) : 1;
  launch_range(
      "ghosts", static_cast<std::int64_t>(boxes.size()) * lanes,
      BoxCopy<Unit>{boxes.data(), from, to, message, Unit(arrival.factor), arrival.adds, lanes});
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
void around_interior(Route const& route, std::function<void(Region<3> const&)> const& work) {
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

void Transfer::during(RawField const& field,
                      std::function<void(Region<3> const&)> const& work) const {
  Route const& route = plan_->route;
  send(field, field);
  copy_own(field, field);
  if (overlaps(route)) work(route.interior);
  finish(field);
  overlaps(route) ? around_interior(route, work) : work(route.part);
}

void Transfer::after(RawField const& field, std::function<void(Region<3> const&)> const& work,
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
