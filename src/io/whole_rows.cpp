#include "io/whole_rows.hpp"

#include <algorithm>

#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {
namespace {

struct Member {
  int rank;
  Region<3> box;
};

/// The ranks whose boxes differ from this one only along x, itself included.
std::vector<Member> row_of_ranks(Region<3> const& own) {
  std::vector<Vec<Index<3>, 2>> corners(rank_count());
  corners[this_rank()] = {own.lower, own.upper};
  merge_over_ranks(std::as_writable_bytes(std::span(corners)));
  std::vector<Member> row;
  for (int rank = 0; rank < rank_count(); ++rank) {
    Region<3> const box{corners[rank][0], corners[rank][1]};
    Region<3> const moved = box.along(0, own.lower[0], own.upper[0]);
    if (box.size() > 0 && moved.lower == own.lower && moved.upper == own.upper)
      row.push_back({rank, box});
  }
  return row;
}

/// Copies the values of a box into those of a slab that holds it.
void insert(Region<3> const& box, std::span<std::byte const> values, Region<3> const& slab,
            std::vector<std::byte>& slab_values) {
  std::int64_t const cell_bytes = std::ssize(values) / box.size();
  for (std::int64_t n = 0; n < box.size(); n += box.extent(0)) {
    std::ranges::copy(values.subspan(n * cell_bytes, box.extent(0) * cell_bytes),
                      slab_values.begin() + slab.rank(box.cell(n)) * cell_bytes);
  }
}

}  // namespace

void gather_rows(Region<3> const& own,
                 std::function<std::vector<std::byte>(Region<3> const&)> const& read,
                 std::function<void(Region<3> const&, std::vector<std::byte>)> const& write) {
  auto const row = row_of_ranks(own);
  if (row.size() <= 1) return each_slab(own, [&](Region<3> const& box) { write(box, read(box)); });
  Region<3> rows{};
  for (Member const& member : row) rows = hull(rows, member.box);
  std::vector<Region<3>> slabs;
  each_slab(rows, [&](Region<3> const& slab) { slabs.push_back(slab); });
  std::size_t const self = std::ranges::find(row, this_rank(), &Member::rank) - row.begin();

  // In each round, member k of the row gets slab `first + k`.
  for (std::size_t first = 0; first < slabs.size(); first += row.size()) {
    std::vector<std::vector<std::byte>> sent(min(row.size(), slabs.size() - first));
    std::vector<Message> outgoing;
    for (std::size_t k = 0; k < sent.size(); ++k) {
      sent[k] = read(overlap(slabs[first + k], own));
      if (k != self) outgoing.push_back({row[k].rank, sent[k]});
    }
    if (self >= sent.size()) {
      post(outgoing, {});
      deliver();
      continue;
    }
    Region<3> const& slab = slabs[first + self];
    std::size_t const cell_bytes = sent[self].size() / overlap(slab, own).size();
    std::vector<std::vector<std::byte>> parts(row.size());
    parts[self] = std::move(sent[self]);
    std::vector<Message> incoming;
    for (std::size_t k = 0; k < row.size(); ++k) {
      parts[k].resize(overlap(slab, row[k].box).size() * cell_bytes);
      if (k != self) incoming.push_back({row[k].rank, parts[k]});
    }
    post(outgoing, incoming);
    deliver();
    std::vector<std::byte> values(slab.size() * cell_bytes);
    for (std::size_t k = 0; k < row.size(); ++k)
      insert(overlap(slab, row[k].box), parts[k], slab, values);
    write(slab, std::move(values));
  }
}

}  // namespace nuphar::detail
