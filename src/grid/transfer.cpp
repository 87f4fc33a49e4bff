#include "nuphar/grid/transfer.hpp"

#include <map>

#include "nuphar/exec/loops.hpp"

namespace nuphar::detail {
namespace {

/// The threads that share a piece.
constexpr int lanes = on_gpu ? 256 : 1;

/// On a GPU, the launches for the shell of a smaller part take longer than its messages.
constexpr std::int64_t least_to_overlap = on_gpu ? 1 << 21 : 1 << 12;

/// Room for messages, where both kernels and MPI can reach it.
class Mailbox {
 public:
  std::byte* room_for(std::int64_t bytes) {
#ifdef KOKKOS_ENABLE_CUDA
    if (!mpi_reads_gpus()) {
      if (bytes > static_cast<std::int64_t>(pinned_.size())) {
        fence();
        pinned_ = decltype(pinned_)("messages", bytes);
      }
      return reinterpret_cast<std::byte*>(pinned_.data());
    }
#endif
    reserve(buffer_, "messages", bytes);
    return reinterpret_cast<std::byte*>(buffer_.data());
  }

 private:
  Buffer<char> buffer_;
#ifdef KOKKOS_ENABLE_CUDA
  Kokkos::View<char*, Kokkos::CudaHostPinnedSpace> pinned_;
#endif
};

struct Shared {
  Mailbox outbox;
  Mailbox inbox;
  std::map<std::array<int, 8>, Transfer> halos;
};

/// Copies boxes between two fields. Where `from` or `to` has no origin, `mail` takes its place.
template <class Unit>
struct Courier {
  CellBox const* boxes;
  RawField from;
  RawField to;
  std::byte* mail;

  KOKKOS_INLINE_FUNCTION void operator()(int thread) const {
    CellBox const piece = boxes[thread / lanes];
    Region<3> const& box = piece.cells;
    int const width = box.extent(0) * static_cast<int>(to.stride[0] / sizeof(Unit));
    int const rows = box.extent(1) * box.extent(2);
    int const across = min(int{lanes}, width);
    int const down = lanes / across;
    int const lane = thread % lanes;
    if (lane >= across * down) return;
    for (int c = 0; c < to.components; ++c) {
      auto const first = (piece.offset * to.components + c * box.size()) * to.stride[0];
      for (int row = lane / across; row < rows; row += down) {
        Index<3> const I = box.lower + Index<3>{0, row % box.extent(1), row / box.extent(1)};
        auto const place = [&](RawField const& field, Index<3> const& J) {
          return field.origin != nullptr ? reinterpret_cast<Unit*>(field.at(J, c))
                                         : reinterpret_cast<Unit*>(mail + first) + row * width;
        };
        Unit const* const source = place(from, I + piece.shift);
        Unit* const target = place(to, I);
        for (int n = lane % across; n < width; n += across) target[n] = source[n];
      }
    }
  }
};

template <class Unit>
void copy_as(Buffer<CellBox> const& boxes, RawField const& from, RawField const& to,
             std::byte* mail) {
  Kokkos::parallel_for(
      "ghosts",
      Kokkos::RangePolicy<Kokkos::IndexType<int>>(0, static_cast<int>(boxes.size()) * lanes),
      Courier<Unit>{boxes.data(), from, to, mail});
}

void copy(Buffer<CellBox> const& boxes, RawField const& from, RawField const& to,
          std::byte* mail = nullptr) {
  if (boxes.size() == 0) return;
  KernelScope const scope("ghosts");
  switch (to.word) {
    case Word::byte: return copy_as<char>(boxes, from, to, mail);
    case Word::single: return copy_as<float>(boxes, from, to, mail);
    case Word::twice: return copy_as<double>(boxes, from, to, mail);
  }
}

RawField in_mail(RawField field) {
  field.origin = nullptr;
  return field;
}

std::int64_t cell_bytes(RawField const& field) { return field.components * field.stride[0]; }

std::vector<Message> messages(Route::Leg const& leg, std::byte* mail, std::int64_t bytes) {
  std::vector<Message> all;
  all.reserve(leg.neighbours.size());
  for (auto const& [rank, offset, cells] : leg.neighbours)
    all.push_back({rank, {mail + offset * bytes, static_cast<std::size_t>(cells * bytes)}});
  return all;
}

Buffer<CellBox> for_kernels(Route::Leg const& leg) {
  if (leg.boxes.empty()) return {};
  Buffer<CellBox> copy("boxes", leg.boxes.size());
  Kokkos::deep_copy(copy, host_view(leg.boxes.data(), leg.boxes.size()));
  return copy;
}

}  // namespace

struct Transfer::Plan {
  Route route;
  Buffer<CellBox> outgoing = for_kernels(route.outgoing);
  Buffer<CellBox> incoming = for_kernels(route.incoming);
  Buffer<CellBox> local = for_kernels(route.local);
};

Transfer::Transfer(Route route) : plan_(std::make_shared<Plan>(Plan{std::move(route)})) {}

void Transfer::start(RawField const& from, RawField const& to) const {
  Route const& route = plan_->route;
  if (route.outgoing.cells + route.incoming.cells > 0) {
    auto& shared = while_kokkos_runs<Shared>();
    std::byte* const out = shared.outbox.room_for(route.outgoing.cells * cell_bytes(to));
    std::byte* const in = shared.inbox.room_for(route.incoming.cells * cell_bytes(to));
    copy(plan_->outgoing, from, in_mail(to), out);
    fence();
    post(messages(route.outgoing, out, cell_bytes(to)),
         messages(route.incoming, in, cell_bytes(to)));
  }
  copy(plan_->local, from, to);
}

void Transfer::finish(RawField const& to) const {
  if (rank_count() == 1) return;
  {
    KernelScope const scope("messages");
    deliver();
  }
  copy(plan_->incoming, in_mail(to), to, while_kokkos_runs<Shared>().inbox.room_for(0));
}

void Transfer::operator()(RawField const& from, RawField const& to) const {
  start(from, to);
  finish(to);
}

void Transfer::during(RawField const& field,
                      std::function<void(Region<3> const&)> const& work) const {
  Region<3> const& inner = plan_->route.interior;
  Region<3> rest = plan_->route.part;
  bool const overlaps = inner.size() >= least_to_overlap;
  start(field, field);
  if (overlaps) work(inner);
  finish(field);
  if (!overlaps) return work(rest);
  for (int j = 2; j >= 0; --j) {
    for (Region<3> const& box : {rest.along(j, rest.lower[j], inner.lower[j]),
                                 rest.along(j, inner.upper[j], rest.upper[j])}) {
      if (box.size() > 0) work(box);
    }
    rest = rest.along(j, inner.lower[j], inner.upper[j]);
  }
}

Transfer const& halo_of(Grid<3> const& grid, int dimensions, HaloDepth reach) {
  auto& halos = while_kokkos_runs<Shared>().halos;
  int const wraps = sum<3>([&](auto j) { return int{grid.periodic[j]} << j; });
  std::array const key{grid.size[0], grid.size[1], grid.size[2], dimensions,
                       wraps,        reach.below,  reach.above,  int{reach.corners}};
  if (auto const known = halos.find(key); known != halos.end()) return known->second;
  return halos.emplace(key, Route(partition_of(grid), nullptr, grid.periodic, dimensions, reach))
      .first->second;
}

}  // namespace nuphar::detail
