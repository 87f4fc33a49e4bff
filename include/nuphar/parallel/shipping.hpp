// Sends lists of items to ranks that do not know in advance what they will get.
#pragma once

#include <map>

#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {

/// Gives the number of items that each rank has for this one, from those that this one has for
/// each.
std::vector<std::int64_t> exchange_counts(std::vector<std::int64_t> outgoing);

/// Sends each list to the rank that is its key, and gives all that arrives. All ranks call this
/// together, and none sends to itself.
template <class Item>
std::vector<Item> ship(std::map<int, std::vector<Item>> lists) {
  std::vector<std::int64_t> counts(rank_count());
  std::vector<Message> outgoing;
  for (auto& [rank, items] : lists) {
    counts[rank] = std::ssize(items);
    outgoing.push_back({rank, std::as_writable_bytes(std::span(items))});
  }
  counts = exchange_counts(counts);
  std::int64_t total = 0;
  for (std::int64_t const count : counts) total += count;
  std::vector<Item> arrived(total);
  std::span<Item> rest(arrived);
  std::vector<Message> incoming;
  for (int rank = 0; rank < rank_count(); ++rank) {
    if (counts[rank] > 0)
      incoming.push_back({rank, std::as_writable_bytes(rest.first(counts[rank]))});
    rest = rest.subspan(counts[rank]);
  }
  post(outgoing, incoming);
  deliver();
  return arrived;
}

/// Gives the first and the end of this rank's share of so many items.
inline std::pair<std::int64_t, std::int64_t> own_range(std::int64_t count) {
  return {count * this_rank() / rank_count(), count * (this_rank() + 1) / rank_count()};
}

/// An entry of a map, in a form that can be sent as bytes.
template <class Value>
struct Keyed {
  std::int64_t key;
  Value value;
};

/// Gives every rank the lists of all ranks, one after the other.
template <class Item>
std::vector<Item> from_all_ranks(std::vector<Item> own) {
  if (rank_count() == 1) return own;
  auto const counts = exchange_counts(std::vector<std::int64_t>(rank_count(), std::ssize(own)));
  std::vector<Item> all;
  for (int rank = 0; rank < rank_count(); ++rank) {
    std::size_t const first = all.size();
    if (rank == this_rank()) all.insert(all.end(), own.begin(), own.end());
    all.resize(first + counts[rank]);
    if (rank == this_rank()) continue;
    for (std::byte& byte : std::as_writable_bytes(std::span(all).subspan(first))) byte = {};
  }
  merge_over_ranks(std::as_writable_bytes(std::span(all)));
  return all;
}

}  // namespace nuphar::detail
